"""JSON Lines: hintner's own record, one for each document."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hintner.formats.notes import Notes
from hintner.formats.output import open_text
from hintner.text.document import Document, Span

# Legal inside JSON strings, but many programs end a line at them.
_LINE_BREAKS = re.compile(r"[\x85\u2028\u2029]")


def to_record(document: Document) -> dict[str, Any]:
    """The document as plain data: `text`, `spans`, what else applies, then its other fields."""
    record: dict[str, Any] = {
        "text": document.text,
        "spans": [_span_record(span, document.text) for span in document.spans],
    }
    if document.unknown:
        record["unknown"] = [list(stretch) for stretch in document.unknown]
    for key, value in document.fields.items():
        if key != "unknown":
            record.setdefault(key, value)
    if document.tokens is not None:
        record.setdefault("tokens", [list(token) for token in document.tokens])
    return record


def to_json(value: object) -> str:
    """JSON on one line, with text left readable."""
    line = _ENCODER.encode(value)
    return line if line.isascii() else _LINE_BREAKS.sub(lambda c: f"\\u{ord(c[0]):04x}", line)


def write(documents: Iterable[Document], out: Path | None, notes: Notes) -> None:
    """A line for each document."""
    with open_text(out) as stream:
        for document in documents:
            if "text" in document.fields:
                notes.count("fields named 'text' replaced by the tagged text", document.origin)
            stream.write(to_json(to_record(document)) + "\n")


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays have `tolist`. Dates and the like become strings."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


# `json.dumps` would make a new one for every line.
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=_plain)


def _span_record(span: Span, text: str) -> dict[str, Any]:
    record: dict[str, Any] = {
        "start": int(span.start),
        "end": int(span.end),
        "label": span.label,
        "text": text[span.start : span.end],
    }
    if span.score is not None:
        record["score"] = float(span.score)
    if span.id is not None:
        record["id"] = span.id
    if span.labels:
        record["labels"] = list(span.labels)
    return record
