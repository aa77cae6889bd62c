"""Strings with no label in a table: AutoPhrase's scored phrases, or a column of a spreadsheet."""

import re
from collections.abc import Iterator

from hintner.errors import HintnerError
from hintner.formats.files import InputFile
from hintner.formats.notes import shown
from hintner.formats.readers import term_list
from hintner.formats.readers.term_table import is_column_name, table_terms
from hintner.formats.tables import Table, count_filled, file_tables

CUT_OFF = 0.5
"""AutoPhrase lists every candidate, down to "of the". Those that score less are left out."""

_SCORED_LINE = re.compile(r"[01](\.\d+[\t;,]|,\d+[\t;])\s*\S")
_SCORE = re.compile(r"[01]([.,]\d+)?|\d([.,]\d+)?[eE]-\d{1,3}")


def looks_like_autophrase(file: InputFile) -> bool:
    """Whether most of the first lines are a score and a phrase."""
    # Prose must fail on its first line, or text on a pipe would wait for more.
    if not _SCORED_LINE.match(file.first_line()):
        return False
    lines = [line for line in file.head() if line.strip()]
    return 2 * sum(bool(_SCORED_LINE.match(line)) for line in lines) > len(lines)


def read_listed_phrases(file: InputFile) -> Iterator[str]:
    """A phrase a line, unless there are scores under a title or header."""
    lines = [line for line in file.head() if line.strip()]
    scored = 2 * sum(bool(_SCORED_LINE.match(line)) or "\t" in line.strip() for line in lines)
    return read_phrases(file) if scored > len(lines) else term_list.read_strings(file)


def read_strings(file: InputFile) -> Iterator[str]:
    """The column of terms, whatever their labels."""
    for table in file_tables(file, is_column_name):
        yield from _strings(table)


def read_phrases(file: InputFile) -> Iterator[str]:
    """The phrases, less those with a low score if the table has scores."""
    for table in file_tables(file, is_column_name):
        column = _score_column(table)
        yield from _strings(table) if column is None else _good_phrases(table, column)


def _strings(table: Table) -> Iterator[str]:
    return (term.text for term in table_terms(table, "any"))


def _score_column(table: Table) -> int | None:
    rows = [cells for _, cells in table.head if count_filled(cells) == 2]
    for column in (0, 1):
        if 2 * sum(bool(_SCORE.fullmatch(cells[column].strip())) for cells in rows) > len(rows):
            return column
    return None


def _good_phrases(table: Table, column: int) -> Iterator[str]:
    starts = (cells[column:][:1] or [""] for _, cells in table.head)
    table.skip_titles([bool(_SCORE.fullmatch(cell.strip())) for [cell] in starts].index(True))
    for number, cells in table.rows(["score", "phrase"], named=False):
        score, phrase = cells[column].strip(), cells[1 - column].strip()
        if not _SCORE.fullmatch(score):
            raise HintnerError(
                f"{table.at(number)}: {shown(score)} is not a score from 0 to 1. "
                "Give a score and a phrase on every line, or phrases alone."
            )
        if float(score.replace(",", ".")) < CUT_OFF:
            table.source.notes.count(f"phrases left out for a score below {CUT_OFF}", shown(phrase))
        elif phrase:
            yield phrase
