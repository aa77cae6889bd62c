"""Plain text: each line that is not blank is a document."""

from collections.abc import Iterator

from hintner.formats.files import InputFile
from hintner.text.document import Document


def read_texts(file: InputFile) -> Iterator[Document]:
    """The lines, each with its file and number as fields."""
    for number, line in file.lines():
        if line.strip():
            yield Document(
                line, fields={"file": str(file.path), "line": number}, origin=file.at(number)
            )
