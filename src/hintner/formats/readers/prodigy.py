"""Prodigy's records. Only those that a person accepted are annotations."""

from hintner.formats.readers.span_record import (
    Dialect,
    Record,
    bare_document,
    list_in,
    read_span,
    with_spans,
)
from hintner.formats.sources import Input
from hintner.text.document import Document

_ANSWERS = ("accept", "reject", "ignore")
_CLASSIFYING_VIEWS = ("classification", "choice", "text")
# If these passed through, a model's spans would look as though a person had accepted them.
_VERDICT_KEYS = ("answer", "_is_binary", "_view_id", "_input_hash", "_task_hash")


def _recognises(record: Record) -> bool:
    return "_task_hash" in record or "_view_id" in record or _answer(record) in _ANSWERS


def _answer(record: Record) -> str:
    return str(record.get("answer")).strip().lower()


def _read_text(record: Record, place: str, source: Input) -> Document:
    return bare_document(record, place, source, drop=_VERDICT_KEYS)


def _read_spans(record: Record, place: str, source: Input) -> Document | None:
    if cause := _why_left_out(record):
        source.notes.count(cause, place)
        return None
    document = _read_text(record, place, source)
    spans = [read_span(item, place) for item in list_in(record, "spans", place)]
    # A yes/no question about one span says nothing of the other words.
    binary = record.get("_is_binary", record.get("_view_id") == "ner")
    return with_spans(document, spans, source, [(0, len(document.text))] if binary else [])


def _why_left_out(record: Record) -> str | None:
    answer = _answer(record)
    if answer == "ignore":
        return "ignored records left out"
    if answer == "reject":
        return "rejected records left out"
    if answer != "accept":
        return "records left out because nobody accepted them"
    if record.get("_view_id") in _CLASSIFYING_VIEWS:
        return "records left out because they classify the text and mark no spans"
    return None


DIALECT = Dialect("Prodigy", _recognises, _read_text, _read_spans)
