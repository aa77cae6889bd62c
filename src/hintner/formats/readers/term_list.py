"""A plain list: one term or other string a line."""

from collections.abc import Iterator

from hintner.errors import HintnerError
from hintner.formats.delimited import SEPARATORS, has_label_column, head_rows
from hintner.formats.files import InputFile
from hintner.formats.notes import shown
from hintner.formats.readers.term_table import is_column_name, table_terms
from hintner.formats.tables import count_filled, delimited_table
from hintner.text.terms import Term


def read_strings(file: InputFile) -> Iterator[str]:
    """The lines that are not blank, stripped. Commas and quotation marks are ordinary."""
    return (text for _, line in file.lines() if (text := line.strip()))


def read_terms(file: InputFile, label: str | None) -> Iterator[Term]:
    """A term a line, unless the file is plainly a table under another name."""
    if separator := _table_separator(file, label):
        yield from table_terms(delimited_table(file, separator), label)
        return
    if label is None:
        if file.is_stdin:
            raise HintnerError(f"{file.name}: the terms have no label. Give one as LABEL=-.")
        label = file.stem
        file.layout.append(f"no labels, so they are named {shown(label)}")
    for index, text in enumerate(read_strings(file)):
        if index == 0 and text.lower() in ("term", "terms"):
            file.notes.count("headers not used", shown(text))
        else:
            yield Term(text, label)


def _table_separator(file: InputFile, label: str | None) -> str | None:
    for separator in SEPARATORS:
        rows = head_rows(file, separator)
        full = [row for row in rows if count_filled(row) > 1]
        if full and 2 * len(full) >= len(rows):
            if separator == "\t" or sum(map(is_column_name, full[0])) > 1:
                return separator
            if len(full) < len(rows) or not has_label_column(full):
                continue
            if label is None:
                raise HintnerError(
                    f"{file.name}: is {shown(file.first_line())} one term, or a term and its "
                    "label? For one term a line, give the file as LABEL=FILE. For a table, "
                    "rename it to .csv."
                )
            where = f"{file.at(1)}, {shown(file.first_line())}"
            advice = "If it is a table, rename it to .csv."
            file.notes.count("lists read as one term a line that may have columns", where, advice)
    return None
