"""A folder of text files: each file is a document."""

import mimetypes
from collections.abc import Iterator
from pathlib import Path

from hintner.errors import HintnerError
from hintner.formats.files import InputFile
from hintner.text.document import Document

# brat's own files, and what Windows leaves behind.
_COMPANIONS = (".ann", ".conf", ".ini", ".db")
_NOT_PROSE = (".jsonl", ".ndjson", ".conll", ".spacy", ".docx", ".xlsx", ".odt", ".parquet")


def read_texts(folder: InputFile) -> Iterator[Document]:
    """The text files at any depth, in order of name."""
    kinds = mimetypes.MimeTypes()
    for path in files_in(folder.path):
        file = InputFile(path, folder.reading)
        kind = kinds.guess_type(f"file{file.suffix}")[0] or "text/plain"
        if file.suffix in _COMPANIONS:
            continue
        if file.suffix in _NOT_PROSE or kind not in ("text/plain", "text/markdown", "text/x-rst"):
            advice = "To read a table or a file of records, name it directly."
            folder.notes.count("files left out because they are not plain text", file.name, advice)
        else:
            yield Document(file.text(), fields={"file": file.name}, origin=file.name)


def files_in(folder: Path) -> Iterator[Path]:
    """The files that are not hidden. Links to folders are not followed."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise HintnerError(f"{folder}: cannot be read ({error.strerror}).") from None
    for path in paths:
        if path.name.startswith((".", "__MACOSX")):
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink():
            yield from files_in(path)
