"""CSV for spreadsheets: a row for each span."""

import csv
import itertools
import re
from collections.abc import Iterable
from pathlib import Path

from hintner.formats.notes import Notes, shown
from hintner.formats.output import open_text
from hintner.formats.writers.fitting import note_lost_unknown
from hintner.formats.writers.jsonl import to_json
from hintner.text.document import Document

_COLUMNS = ("document", "start", "end", "label", "text", "score", "id")
# A spreadsheet that expects another separator starts a cell after it, quotation marks or not.
_FORMULA = re.compile(r"""(\A|[,;\t\r\n])(?=[ \xa0\u3000"\0]*+[=+\-@＝＋－＠])|\A(?=[\t\r\n])""")


def spreadsheet_text(text: str) -> str:
    """The text with an apostrophe wherever a spreadsheet could start a formula."""
    return _FORMULA.sub(r"\1'", text)


def write(documents: Iterable[Document], out: Path | None, notes: Notes) -> None:
    """The fields of the first document become further columns."""
    documents = iter(documents)
    first = list(itertools.islice(documents, 1))
    names = [name for document in first for name in document.fields if name != "tokens"]
    with open_text(out) as stream:
        if out is not None:
            stream.write("\ufeff")  # Without it, Excel assumes a legacy encoding.
        table = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
        header = [*_COLUMNS, *(f"document {name}" if name in _COLUMNS else name for name in names)]
        table.writerow([_cell(name, notes) for name in header])
        for number, document in enumerate(itertools.chain(first, documents), 1):
            note_lost_unknown(document, notes)
            if not document.spans:
                notes.count("documents with no spans, and so no row", document.origin)
                continue
            if document.fields.keys() - {*names, "tokens"}:
                notes.count("documents with fields that have no column", document.origin)
            fields = [_cell(document.fields.get(name), notes) for name in names]
            for span in document.spans:
                score = None if span.score is None else float(span.score)
                label = ",".join(span.labels) or span.label
                cells = (label, document.text[span.start : span.end], score, span.id)
                place = (number, int(span.start), int(span.end))
                table.writerow([*place, *(_cell(cell, notes) for cell in cells), *fields])


def _cell(value: object, notes: Notes) -> object:
    if value is None or isinstance(value, int | float):
        return value
    text = to_json(value) if isinstance(value, list | dict) else str(value)
    if (safe := spreadsheet_text(text)) != text:
        notes.count("cells given an apostrophe so that they start no formula", shown(text))
    return safe
