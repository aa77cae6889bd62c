"""The sheets of an Excel workbook as rows of strings."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from hintner.errors import HintnerError
from hintner.formats import limits
from hintner.formats.files import InputFile, too_big
from hintner.formats.notes import shown

SUFFIXES = (".xlsx", ".xlsm")

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d{1,10})["'][^<>/]*>""")
_CHUNK = 1 << 20


def read_sheets(file: InputFile) -> dict[str, list[list[Any]]]:
    """The cells of each visible sheet, by name, from row 1 on."""
    import python_calamine as calamine

    data = file.data()
    sheets = {}
    try:
        _check_size(data, file.name)
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.visible != calamine.SheetVisibleEnum.Visible:
                file.notes.count("hidden sheets not used", shown(sheet.name))
            elif sheet.typ == calamine.SheetTypeEnum.WorkSheet:
                cells = workbook.get_sheet_by_name(sheet.name)
                sheets[sheet.name] = cells.to_python(skip_empty_area=False)
    except (HintnerError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in calamine's Rust code is not an Exception.
        raise HintnerError(
            f"{file.name}: this cannot be opened as an Excel workbook ({error}). "
            "Save it again as .xlsx without a password, or as CSV."
        ) from None
    return sheets


def is_date(value: object) -> bool:
    """Whether the cell is one that Excel holds as a date, as it does with "SEPT2" and "3-4"."""
    return isinstance(value, datetime.date | datetime.time | datetime.timedelta)


def _check_size(data: bytes, name: str) -> None:
    """calamine allocates a sheet's whole rectangle, and aborts the process if that fails."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
            raise too_big(name)
        for member in archive.infolist():
            with archive.open(member) as stream:
                _check_part(stream, name)


def _check_part(stream: IO[bytes], name: str) -> None:
    rows = columns = 0
    for chunk in _overlapping_chunks(stream):
        if b"<!ENTITY" in chunk:
            raise HintnerError(f"{name}: it declares XML entities. Save it again from Excel.")
        if cells := _FILLED_CELL.findall(chunk):
            rows = max(rows, *(int(row) for _, row in cells))
            columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
        if rows * columns > limits.SHEET_CELLS:
            raise HintnerError(
                f"{name}: a sheet spans {rows:,} rows and {columns:,} columns, which is more than "
                f"{limits.SHEET_CELLS:,} cells. Delete stray cells, or save the sheet as CSV."
            )


def _overlapping_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    tail = b""
    while chunk := stream.read(_CHUNK):
        yield tail + chunk
        tail = chunk[-200:]


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:8].upper():
        number = 26 * number + letter - ord("A") + 1
    return number
