"""The table that `suggest` writes for a spreadsheet, and that `--terms` reads back."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from hintner.errors import HintnerError
from hintner.formats.output import open_text
from hintner.formats.writers.span_table import spreadsheet_text

COLUMNS = ("term", "label", "count", "score", "example")
_OTHER_FORMATS = (".json", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".xls", ".ods", ".html", ".obo")
_APOSTROPHE = re.compile(r"""(\A|[,;])'(?=[ "]*+[=+\-@＝＋－＠])""")


def check_name(out: Path | None) -> None:
    """Raise unless a table under this name would read back."""
    if out is not None and (out.is_dir() or _suffix(out) in _OTHER_FORMATS):
        raise HintnerError(f"{out}: suggestions are a table. Give -o a name such as new.csv.")


def write(rows: Iterable[Sequence[str | float]], out: Path | None) -> None:
    """CSV, or TSV if the name says so. No cell starts a formula."""
    out = None if str(out) == "-" else out
    check_name(out)
    with open_text(out) as stream:
        if out is not None:
            stream.write("\ufeff")  # Without it, Excel assumes a legacy encoding.
        table = csv.writer(stream, "excel-tab" if out and _suffix(out) == ".tsv" else "excel")
        table.writerow(COLUMNS)
        for row in rows:
            table.writerow(spreadsheet_text(c) if isinstance(c, str) else c for c in row)


def original_text(cell: str) -> str:
    """The cell without the apostrophes that kept it from being a formula."""
    return _APOSTROPHE.sub(r"\1", cell)


def _suffix(out: Path) -> str:
    return Path(out.name.lower().removesuffix(".gz")).suffix
