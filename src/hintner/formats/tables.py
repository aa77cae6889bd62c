"""Rows of cells from CSV, TSV, a workbook or records, and the header among them."""

import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from hintner.errors import HintnerError
from hintner.formats import limits, workbooks
from hintner.formats.delimited import SEPARATORS, Row, delimited_rows, find_separator
from hintner.formats.files import InputFile
from hintner.formats.notes import counted, listed, shown
from hintner.formats.sources import Input

TEXT_NAMES = (
    *("text", "sentence", "texts", "sentences", "content", "body", "document", "passage"),
    *("utterance", "query", "review", "message", "abstract", "文本", "句子", "内容"),
)
NOTE_NAMES = ("note", "notes", "comment", "comments", "remark", "remarks", "备注")

_HEAD_ROWS = 20


class Table:
    """The rows that are not empty. `head` has the first few, among which a header may be.

    `title` is the name of the file or sheet, which labels terms that have no other label.
    """

    def __init__(self, source: Input, rows: Iterable[Row], at: Callable[[int], str]) -> None:
        self.source = source
        self.at = at
        self.name = source.name
        self.title = source.stem if isinstance(source, InputFile) else None
        self._rows = (row for row in rows if "".join(row[1]).strip())
        self.head = list(itertools.islice(self._rows, _HEAD_ROWS))
        for number, cells in self.head:
            if len(cells) > limits.COLUMNS and "".join(cells[limits.COLUMNS :]).strip():
                raise HintnerError(
                    f"{at(number)}: more than {limits.COLUMNS:,} columns. Give a row for each item."
                )
            del cells[limits.COLUMNS :]

    def skip_titles(self, count: int) -> None:
        """Leave out the rows above the table proper."""
        for number, cells in self.head[:count]:
            title = " ".join(filter(None, cells))
            self.source.notes.count("title rows not used", f"{self.at(number)}, {shown(title)}")
        del self.head[:count]

    def take_header(self, index: int) -> list[str]:
        """The names in this row of the head. The rows above it are titles."""
        self.skip_titles(index)
        return [cell.strip() for cell in self.head.pop(0)[1]]

    def rows(self, header: Sequence[str], *, named: bool = True) -> Iterator[Row]:
        """The remaining rows, each as wide as the header. Repeats of the header are skipped."""
        width = len(header)
        # Files that were joined end to end repeat the header, byte-order mark and all.
        firsts = (header[0], f"\ufeff{header[0]}") if named else ()
        for row in itertools.chain(self.head, self._rows):
            number, cells = row
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    raise self._too_wide(row, width, "the header" if named else "the first row")
                cells[:] = (cells + [""] * width)[:width]
            if cells[0].strip() in firsts and [cell.strip() for cell in cells[1:]] == header[1:]:
                self.source.notes.count("repeats of the header skipped", self.at(number))
            else:
                yield row

    def note_unused(self, names: Iterable[str], advice: str = "") -> None:
        """Say that these columns were not used."""
        for name in names:
            self.source.notes.count("columns not used", shown(name), advice)

    def _too_wide(self, row: Row, width: int, model: str) -> HintnerError:
        number, cells = row
        return HintnerError(
            f"{self.at(number)}: {counted(len(cells), 'cell')} ({listed(cells, 6)}) where {model} "
            f"has {width}. A cell that holds a comma or other separator needs quotation marks."
        )


def file_tables(file: InputFile, is_name: Callable[[str], bool]) -> Iterator[Table]:
    """The table of a CSV or TSV file, or those of a workbook.

    Of several sheets, those with a known column name are read; if there are none, the first.
    """
    if file.suffix not in workbooks.SUFFIXES:
        yield delimited_table(file, find_separator(file, is_name))
        return
    sheets = [_sheet_table(file, *sheet) for sheet in workbooks.read_sheets(file).items()]
    sheets = [sheet for sheet in sheets if sheet.head]
    named = [sheet for sheet in sheets if any(any(map(is_name, row)) for _, row in sheet.head)]
    for sheet in sheets:
        if sheet in (named or sheets[:1]):
            file.layout.append(f"sheet {shown(sheet.title)}")
            sheet.title = sheet.title if named[1:] else file.stem
            yield sheet
        else:
            file.notes.count("sheets not used, for want of a known header", shown(sheet.title))


def _sheet_table(file: InputFile, title: str, cells: list[list[Any]]) -> Table:
    def at(number: int) -> str:
        return f"{file.name}, sheet {shown(title)}, row {number}"

    def rows() -> Iterator[Row]:
        for number, row in enumerate(cells, 1):
            for date in filter(workbooks.is_date, row):
                advice = "If these were typed as words, format the cells as text and retype them."
                file.notes.count("cells that Excel holds as dates", f"{at(number)}, {date}", advice)
            yield number, [cell_text(value) for value in row]

    table = Table(file, rows(), at)
    table.title = title
    return table


def delimited_table(file: InputFile, separator: str) -> Table:
    """The table of a file whose separator is known."""
    if separator in SEPARATORS:
        file.layout.append(f"separated by {SEPARATORS[separator]}")
    return Table(file, delimited_rows(file, separator), file.at)


def record_table(source: Input, records: Iterable[tuple[str, Any]]) -> Table:
    """Records as a table, under a header of all their keys."""
    records = list(records)
    for place, record in records:
        if not isinstance(record, Mapping):
            raise HintnerError(f"{place}: {shown(record)} is not a record with named fields.")
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    if len(keys) > limits.COLUMNS:
        raise HintnerError(
            f"{source.name}: more than {limits.COLUMNS:,} different fields. "
            "Give every record the same fields."
        )
    places = [source.name, *(place for place, _ in records)]
    body = ([cell_text(record.get(key)) for key in keys] for _, record in records)
    rows = enumerate(itertools.chain([[str(key) for key in keys]], body))
    return Table(source, rows, places.__getitem__)


def cell_text(value: Any) -> str:
    """A value as a CSV file would have it: 7.0 is "7", and a missing value is blank."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    if isinstance(value, list | tuple | set):
        return json.dumps(list(value), ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def name_key(name: str) -> str:
    """A column name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name[:200]).casefold()


def find_column(header: Sequence[str], names: Iterable[str]) -> int | None:
    """The column that has the earliest of these names."""
    keys = [name_key(cell) for cell in header]
    return next((keys.index(name) for name in names if name in keys), None)


def text_names(source: Input) -> Sequence[str]:
    """The names under which the text is looked for."""
    chosen = source.reading.text_column
    return TEXT_NAMES if chosen is None else [name_key(chosen)]


def take_text_header(table: Table) -> tuple[list[str], int]:
    """The header of a table of texts, and the column that holds them."""
    if not table.head:
        raise HintnerError(f"{table.name}: there are no rows. Check that it is the right file.")
    names = text_names(table.source)
    found = [
        (index, column)
        for index, (_, cells) in enumerate(table.head)
        if (column := find_column(cells, names)) is not None
    ]
    if not found:
        widest = max((cells for _, cells in table.head), key=count_filled)
        raise no_text_column(table.name, table.source, widest)
    # A title that reads "Sentences" has fewer cells than the header below it.
    index, column = next((at for at in found if count_filled(table.head[at[0]][1]) > 1), found[0])
    if any(count_filled(cells) > 1 for _, cells in table.head[found[0][0] : index]):
        index, column = found[0]
    header = table.take_header(index)
    if table.source.reading.text_column in header:
        column = header.index(table.source.reading.text_column)
    table.source.layout.append(f"text in the column {shown(header[column])}")
    return header, column


def no_text_column(place: str, source: Input, names: Iterable[object]) -> HintnerError:
    """The error for a table or record in which the text cannot be found."""
    wanted = shown(source.reading.text_column or "text")
    return HintnerError(
        f"{place}: no column or field is named {wanted}; there are {listed(names) or 'none'}. "
        "Name the one that holds the text with --text-column NAME."
    )


def count_filled(cells: Iterable[str]) -> int:
    """How many cells are not blank."""
    return sum(1 for cell in cells if cell.strip())
