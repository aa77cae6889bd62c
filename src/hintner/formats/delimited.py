"""Cut CSV and TSV into rows, with whichever separator the file uses."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from hintner.errors import HintnerError
from hintner.formats import limits
from hintner.formats.files import InputFile

Row = tuple[int, list[str]]
"""The number of the line on which a row begins, and its cells."""

# Ties go to the earlier: a comma is the likeliest to be part of a cell.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "vertical bars", ",": "commas"}
ONE_COLUMN = "\x1f"

_EXCEL_HINT = re.compile(r'"?sep=([\t;|,])"?\s*', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"(?=\t|[\r\n]*\Z)')
_OPEN_CELL = re.compile(r'(?:^|\t)"(?:[^"\t]|"")*+\Z')
_INSIDE_CELL = re.compile(r'(?:[^"\t]|"")*+')
_TYPE_NAME = re.compile(r"[^\W\da-z][\w -]+")
_HEADER_ROWS = 20
_CELL_LINES = 10_000


def find_separator(file: InputFile, is_name: Callable[[str], bool]) -> str:
    """The separator that sets a known column name apart, else the one that cuts most evenly."""
    if hint := _EXCEL_HINT.fullmatch(next(file.head(), "")):
        return hint[1]
    scores = {}
    for separator in SEPARATORS:
        rows = head_rows(file, separator)
        named = any(len(row) > 1 and any(map(is_name, row)) for row in rows[:_HEADER_ROWS])
        widths = Counter(len(row) for row in rows if len(row) > 1)
        evenness = max(widths.values(), default=0) / max(len(rows), 1)
        scores[separator] = (named and evenness > 0, evenness)
    best = max(scores, key=scores.__getitem__)
    named, evenness = scores[best]
    if named:
        return best
    rows = head_rows(file, best)
    if not evenness or (
        len(rows[0]) == 1 and is_name(rows[0][0]) and not has_label_column(rows[1:])
    ):
        return ONE_COLUMN
    # Columns of unequal length may leave most rows with one cell, under a row of type names.
    heads_columns = rows[0][1:] and all(_TYPE_NAME.fullmatch(cell.strip()) for cell in rows[0])
    return best if evenness >= 0.5 or heads_columns else ONE_COLUMN


def has_label_column(rows: list[list[str]]) -> bool:
    """Whether all rows have several cells, and begin or end with words that look like labels."""
    if not rows or any(len(row) < 2 for row in rows):
        return False
    for edge in (0, -1):
        cells = [row[edge].strip() for row in rows]
        wordy = all(len(cell) > 1 and cell[0].isalpha() for cell in cells)
        if wordy and (len(set(cells)) < len(cells) or all(map(str.isupper, cells))):
            return True
    return False


def head_rows(file: InputFile, separator: str) -> list[list[str]]:
    """The first rows that are not empty, cut leniently, to judge a separator by."""
    _allow_long_cells()
    if separator == "\t":
        rows: Iterable[list[str]] = (cells for _, cells in _tab_rows(file.head()))
    else:
        rows = csv.reader(file.head(), delimiter=separator, skipinitialspace=True)
    return [row[: limits.COLUMNS] for row in rows if "".join(row).strip()]


def delimited_rows(file: InputFile, separator: str) -> Iterator[Row]:
    """Every row, empty ones included."""
    lines = file.lines_with_ends()
    if _EXCEL_HINT.fullmatch(next(file.head(), "")):
        lines = itertools.chain(["\n"], itertools.islice(lines, 1, None))
    if separator in ("\t", ONE_COLUMN):
        return _tab_rows(lines)
    return _csv_rows(file, lines, separator)


def _csv_rows(file: InputFile, lines: Iterator[str], separator: str) -> Iterator[Row]:
    _allow_long_cells()
    # Spaces that open a text are part of it, unless the file puts one after each separator.
    header = next((line for line in file.head() if separator in line.strip(f"{separator}\r\n")), "")
    spaced = header.count(separator) == header.count(f"{separator} ")
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=spaced)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise HintnerError(
            f"{file.at(number)}: a quotation mark is out of place or never closed ({error}). "
            'Put the whole cell in quotation marks, and double those inside it: "27"" monitor".'
        ) from None


def _tab_rows(lines: Iterable[str]) -> Iterator[Row]:
    """Spreadsheets quote TSV and scripts do not, so quotes count only around a whole cell."""
    numbered = enumerate(lines, 1)
    returned: list[tuple[int, str]] = []
    while item := returned.pop() if returned else next(numbered, None):
        number, line = item
        if '"' not in line:
            yield number, line.rstrip("\r\n").split("\t")
            continue
        while _OPEN_CELL.search(line) and (rest := _rest_of_cell(numbered, returned)):
            line += rest
        yield number, _tab_cells(line)


def _rest_of_cell(numbered: Iterator[tuple[int, str]], returned: list[tuple[int, str]]) -> str:
    """The lines up to the quote that closes a cell. If none does, they are put back."""
    taken: list[tuple[int, str]] = []
    size = 0
    while len(taken) < _CELL_LINES and size < limits.RECORD_CHARACTERS:
        if not (item := returned.pop() if returned else next(numbered, None)):
            break
        taken.append(item)
        size += len(item[1])
        if after := _INSIDE_CELL.sub("", item[1], count=1):
            if after.rstrip("\r\n")[:2] in ('"', '"\t'):
                return "".join(line for _, line in taken)
            break
    returned.extend(reversed(taken))
    return ""


def _tab_cells(line: str) -> list[str]:
    line = line.rstrip("\r\n")
    cells = []
    position = 0
    while position <= len(line):
        if quoted := _QUOTED_CELL.match(line, position):
            cells.append(quoted[1].replace('""', '"'))
            end = quoted.end()
        else:
            end = line.find("\t", position)
            end = len(line) if end < 0 else end
            cells.append(line[position:end])
        position = end + 1
    return cells


def _allow_long_cells() -> None:
    # The csv module has only this process-wide setting, so it is raised and never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.RECORD_CHARACTERS))
