"""Pre-annotations that Label Studio imports, for its named-entity template."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

from hintner.formats.notes import Notes
from hintner.formats.output import open_text
from hintner.formats.writers.fitting import note_lost_unknown
from hintner.formats.writers.jsonl import to_json
from hintner.text.document import Document, Span


def write(documents: Iterable[Document], out: Path | None, notes: Notes) -> None:
    """One JSON array of tasks, each with one prediction."""
    with open_text(out) as stream:
        stream.write("[")
        for number, document in enumerate(documents):
            note_lost_unknown(document, notes)
            stream.write((",\n" if number else "\n") + to_json(_task(document)))
        stream.write("\n]\n")


def _task(document: Document) -> dict[str, Any]:
    results = [_result(span, document.text) for span in document.spans]
    prediction: dict[str, Any] = {"model_version": "hintner", "result": results}
    if scores := [span.score for span in document.spans if span.score is not None]:
        prediction["score"] = fmean(scores)
    return {"data": {**document.fields, "text": document.text}, "predictions": [prediction]}


def _result(span: Span, text: str) -> dict[str, Any]:
    value: dict[str, Any] = {
        "start": int(span.start),
        "end": int(span.end),
        "text": text[span.start : span.end],
        "labels": list(span.labels or [span.label]),
    }
    if span.score is not None:
        value["score"] = float(span.score)
    names = {"from_name": "label", "to_name": "text", "type": "labels"}
    return {"id": f"{span.start}-{span.end}", **names, "value": value}
