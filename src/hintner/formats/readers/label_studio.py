"""Label Studio's JSON and JSON-MIN exports. Predictions, drafts and skips are not annotations."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from hintner.errors import HintnerError
from hintner.formats.notes import shown
from hintner.formats.readers.span_record import (
    Dialect,
    Record,
    bare_document,
    list_in,
    read_span,
    text_key,
    with_spans,
)
from hintner.formats.sources import Input
from hintner.formats.tables import no_text_column
from hintner.text.document import Document

_ADDRESS = re.compile(r"((https?|s3|gs|azure-blob)://|/data/)\S+")
_UNANNOTATED = "tasks left out because they have no annotation, or only predictions or drafts"


def _is_task(record: Record) -> bool:
    listed = any(key in record for key in ("annotations", "completions", "predictions"))
    return isinstance(record.get("data"), Mapping) and (listed or "text" not in record)


def _objects(record: Record, key: str, place: str) -> Sequence[Record]:
    items = list_in(record, key, place)
    if not all(isinstance(item, Mapping) for item in items):
        raise HintnerError(f"{place}: {shown(key)} is {shown(items)}. Export the tasks as JSON.")
    return items


def _annotations(task: Record, place: str) -> Sequence[Record]:
    return _objects(task, "annotations" if "annotations" in task else "completions", place)


def _read_text(task: Record, place: str, source: Input) -> Document:
    place = f"{place}, task {task['id']}" if isinstance(task.get("id"), int) else place
    data = task["data"]
    key = _text_key(task, place, source)
    fields = {name: value for name, value in data.items() if name != key}
    if "id" in task:
        fields.setdefault("id", task["id"])
    name = source.reading.text_column or "text"
    return replace(bare_document({name: data[key]}, place, source), fields=fields)


def _text_key(task: Record, place: str, source: Input) -> str:
    """The project chose the key. A result's `to_name` is usually the same word."""
    data = task["data"]
    strings = [key for key, value in data.items() if isinstance(value, str)]
    guesses = [text_key(data, source)]
    if source.reading.text_column is None:
        for annotation in _annotations(task, place):
            guesses += [result.get("to_name") for result in _objects(annotation, "result", place)]
        guesses += strings if len(strings) == 1 else []
    for guess in guesses:
        if guess in strings:
            return str(guess)
    raise no_text_column(place, source, data)


def _read_spans(task: Record, place: str, source: Input) -> Document | None:
    where = f"{place}, task {task['id']}" if isinstance(task.get("id"), int) else place
    annotation = _chosen(_annotations(task, where), where, source)
    if annotation is None:
        return None
    document = _read_text(task, place, source)
    if _ADDRESS.fullmatch(document.text):
        raise HintnerError(
            f"{where}: the task holds the address {shown(document.text)} in place of its text. "
            "Put the text itself in the task's data."
        )
    spans = []
    for result in _objects(annotation, "result", where):
        if result.get("type") in ("labels", "hypertextlabels"):
            spans.append(read_span(result.get("value"), where))
        else:
            source.notes.count("results that are not spans left out", where)
    return with_spans(document, spans, source)


def _chosen(annotations: Sequence[Record], place: str, source: Input) -> Record | None:
    done = [each for each in annotations if not (each.get("was_cancelled") or each.get("skipped"))]
    if not done:
        source.notes.count("skipped tasks left out" if annotations else _UNANNOTATED, place)
        return None
    if len(done) > 1:
        advice = "The one marked as ground truth was used, or else the latest."
        source.notes.count("tasks with several annotations", place, advice)
    return max(
        reversed(done),
        key=lambda each: (bool(each.get("ground_truth")), str(each.get("updated_at") or "")),
    )


def _holds_spans(value: Any) -> bool:
    match value:
        case [{"start": _, "labels": _}, *_]:
            return True
    return False


def _read_flat_text(record: Record, place: str, source: Input) -> Document:
    drop = [key for key, value in record.items() if _holds_spans(value)]
    return bare_document(record, place, source, drop=[*drop, "annotation_id", "annotator"])


def _read_flat_spans(record: Record, place: str, source: Input) -> Document | None:
    if record["annotation_id"] in (None, ""):
        source.notes.count(_UNANNOTATED, place)
        return None
    items = [item for value in record.values() if _holds_spans(value) for item in value]
    spans = [read_span(item, place) for item in items]
    return with_spans(_read_flat_text(record, place, source), spans, source)


DIALECT = Dialect("Label Studio", _is_task, _read_text, _read_spans)
FLAT_DIALECT = Dialect(
    "Label Studio JSON-MIN",
    lambda record: "annotation_id" in record and "annotator" in record and "spans" not in record,
    _read_flat_text,
    _read_flat_spans,
)
