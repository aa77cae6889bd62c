"""What a retraining has changed in the training text."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from hintner.text.document import Span

_SHOWN = 5


def changes(before: list[list[Span]], after: list[list[Span]]) -> dict[str, Any]:
    """The mentions gained and lost, from the spans of each document."""
    return {"gained": _summary(_only_in(after, before)), "lost": _summary(_only_in(before, after))}


def _only_in(these: list[list[Span]], those: list[list[Span]]) -> Iterator[Span]:
    for own, others in zip(these, map(set, those), strict=True):
        yield from (span for span in own if span not in others)


def _summary(spans: Iterator[Span]) -> dict[str, Any]:
    counts = Counter((span.text, span.label) for span in spans)
    commonest = [
        {"text": text, "label": label, "count": count}
        for (text, label), count in counts.most_common(_SHOWN)
    ]
    return {"total": counts.total(), "commonest": commonest}
