"""A table with a column of texts: each row is a document."""

import itertools
import re
from collections.abc import Iterator

from hintner.formats.delimited import SEPARATORS
from hintner.formats.files import InputFile
from hintner.formats.tables import file_tables, name_key, take_text_header, text_names
from hintner.text.document import Document

_NAME = r'"?([\w-]+( [\w-]+)?)?"?'


def read_texts(file: InputFile) -> Iterator[Document]:
    """The texts, with the other columns as fields."""
    names = text_names(file)
    for table in file_tables(file, lambda cell: name_key(cell) in names):
        header, text_column = take_text_header(table)
        keys = _field_names(header)
        for number, cells in table.rows(header):
            fields = {
                keys[column]: cell
                for column, cell in enumerate(cells)
                if column != text_column and (header[column] or cell)
            }
            if not cells[text_column].strip():
                file.notes.count("rows with no text", table.at(number))
            yield Document(cells[text_column], fields=fields, origin=table.at(number))


def has_header(file: InputFile) -> bool:
    """Whether a file whose name says nothing is a table of texts.

    Prose has commas too, so the first line must be short names, the text's among them, and the
    next must have the same separator.
    """
    names = text_names(file)
    chosen = file.reading.text_column is not None
    for separator in SEPARATORS:
        cells = file.first_line().split(separator)
        if not any(name_key(cell) in names for cell in cells):
            continue
        if chosen or (cells[1:] and all(re.fullmatch(_NAME, cell) for cell in cells)):
            lines = filter(str.strip, file.head())
            return chosen or separator in next(itertools.islice(lines, 1, None), "")
    return False


def _field_names(header: list[str]) -> list[str]:
    """A different name for each column, even if the header repeats or omits some."""
    return [
        name if name and name not in header[:column] else f"{name or 'column'} {column + 1}"
        for column, name in enumerate(header)
    ]
