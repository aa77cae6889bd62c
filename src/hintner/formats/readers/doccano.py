"""doccano's records, and the lists of [start, end, label] that many scripts write."""

from collections.abc import Mapping
from dataclasses import replace

from hintner.formats.marks import fits, from_utf16, note_utf16
from hintner.formats.readers.span_record import (
    Dialect,
    Record,
    bare_document,
    read_span,
    with_spans,
)
from hintner.formats.sources import Input
from hintner.text.document import Document, Span
from hintner.text.words import split_words

_SPAN_KEYS = ("entities", "label", "labels")


def _span_key(record: Record) -> str | None:
    """The key with a list of spans, or failing that with an empty list."""
    lists = [key for key in _SPAN_KEYS if isinstance(record.get(key), list | tuple)]
    for key in lists:
        match record[key]:
            case [[_, _, _] | {"start": _} | {"start_offset": _}, *_]:
                return key
    return next((key for key in lists if not record[key]), None)


def _recognises(record: Record) -> bool:
    return "spans" not in record and _span_key(record) is not None


def marks_nothing(record: Mapping[str, object]) -> bool:
    """Whether the list is empty, so that it could as well be a list of types."""
    return not record[_span_key(record) or ""]


def _with_text(record: Record) -> Record:
    """Older exports have the text under `data`."""
    if "text" in record or not isinstance(record.get("data"), str):
        return record
    return {"text" if key == "data" else key: value for key, value in record.items()}


def _read_text(record: Record, place: str, source: Input) -> Document:
    drop = () if marks_nothing(record) else (_span_key(record) or "", "relations")
    return bare_document(_with_text(record), place, source, drop)


def _read_spans(record: Record, place: str, source: Input) -> Document:
    key = _span_key(record) or ""
    document = bare_document(_with_text(record), place, source, drop=(key, "relations"))
    # An entity's id is doccano's row number, not the id of a concept.
    spans = [replace(read_span(item, place), id=None) for item in record[key]]
    if not spans:
        advice = "doccano exports unvisited records this way too, unless only confirmed ones go."
        source.notes.count("records with an empty list, read as having no entities", place, advice)
    if record.get("relations"):
        source.notes.count("records whose relations were not used", place)
    converted = None if document.text.isascii() else from_utf16(document.text, spans)
    if converted is not None and converted != spans:
        if _counts_utf16(document.text, spans, converted, "Comments" in record):
            note_utf16(source.notes, place)
            spans = converted
        else:
            source.notes.count("records with emoji whose offsets were read as characters", place)
    return with_spans(document, spans, source)


def _counts_utf16(text: str, spans: list[Span], converted: list[Span], exported: bool) -> bool:
    """doccano counts UTF-16 units and scripts count characters. Word edges tell which this is."""
    if not all(fits(text, span) for span in spans):
        return True
    words = split_words(text)
    starts, ends = {start for start, _ in words}, {end for _, end in words}
    plain, wide = (
        sum((span.start in starts) + (span.end in ends) for span in reading)
        for reading in (spans, converted)
    )
    return wide > plain or (wide == plain and exported and not any(span.text for span in spans))


DIALECT = Dialect("offset lists as in doccano", _recognises, _read_text, _read_spans)
