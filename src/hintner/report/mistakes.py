"""A model's errors on `--dev`, by kind."""

import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hintner.evaluation import Reference
from hintner.render.pages import Excerpt
from hintner.report.excerpts import excerpt
from hintner.scoring import Scores
from hintner.text.document import Document, Span
from hintner.text.markup import Mark

MISSED, SPURIOUS = "Missed", "Not an entity"
_BOUNDARIES, _LABEL = "Wrong boundaries", "Wrong label"
_UNFOUND_YES, _FOUND_NO = "Nothing found in a yes", "Found in a no"
_EXAMPLES = 3


class _Mistake(NamedTuple):
    kind: str
    text: str
    gold: Span | None
    found: Span | None


class Example(NamedTuple):
    """A stretch as the model tagged it, and the `gold` span or answer that it should have had."""

    excerpt: Excerpt
    gold: Span | None


class Kind(NamedTuple):
    """One kind of error, how often it is made, and a random few."""

    name: str
    total: int
    examples: list[Example]


class DevResults(NamedTuple):
    """The scores, and the kinds of error with the commonest first."""

    scores: Scores
    by_spans: bool
    documents: int
    kinds: list[Kind]


def dev_results(dev: Reference, found: list[list[Span]]) -> DevResults:
    """Judge the spans of each document. Labels that `dev` does not use are not judged."""
    found = [[span for span in spans if span.label in dev.labels] for spans in found]
    if dev.answers is None:
        by_document = map(_against_spans, dev.documents, found)
    else:
        by_document = map(_against_answers, dev.documents, dev.answers, found)
    by_kind: dict[str, list[_Mistake]] = defaultdict(list)
    for mistakes in by_document:
        for mistake in mistakes:
            by_kind[mistake.kind].append(mistake)
    draws = random.Random(0)
    kinds = [
        Kind(name, len(made), [*map(_example, draws.sample(made, min(len(made), _EXAMPLES)))])
        for name, made in sorted(by_kind.items(), key=lambda item: -len(item[1]))
    ]
    return DevResults(dev.score(found), dev.answers is None, len(dev.documents), kinds)


def overlapping(spans: list[Span], other: Span) -> list[Span]:
    """Those of `spans`, which are in order and apart, that share text with `other`."""
    first = end = bisect_right(spans, other.start, key=lambda span: span.end)
    while end < len(spans) and spans[end].start < other.end:
        end += 1
    return spans[first:end]


def _against_spans(gold: Document, found: list[Span]) -> Iterator[_Mistake]:
    """One for each wrong prediction, and for each gold span that no prediction touches."""
    unknown = [Span(start, end, "") for start, end in sorted(gold.unknown)]
    for span in found:
        near = overlapping(gold.spans, span)
        alike = [truth for truth in near if span.label in (truth.labels or [truth.label])]
        if alike and (alike[0].start, alike[0].end) == (span.start, span.end):
            continue
        if near:
            yield _Mistake(_BOUNDARIES if alike else _LABEL, gold.text, (alike or near)[0], span)
        elif not overlapping(unknown, span):
            yield _Mistake(SPURIOUS, gold.text, None, span)
    for truth in gold.spans:
        if not overlapping(found, truth):
            yield _Mistake(MISSED, gold.text, truth, None)


def _against_answers(
    row: Document, answers: dict[str, bool], found: list[Span]
) -> Iterator[_Mistake]:
    for label, present in answers.items():
        span = next((span for span in found if span.label == label), None)
        if present and span is None:
            yield _Mistake(_UNFOUND_YES, row.text, Span(0, 0, label), None)
        elif span is not None and not present:
            yield _Mistake(_FOUND_NO, row.text, None, span)


def _example(mistake: _Mistake) -> Example:
    _, text, gold, found = mistake
    spans = [span for span in (gold, found) if span is not None]
    focus = min(span.start for span in spans), max(span.end for span in spans)
    if found is not None:
        return Example(excerpt(text, focus, [Mark(found.start, found.end, found.label)]), gold)
    if mistake.kind == MISSED:
        return Example(excerpt(text, focus, [Mark(*focus, spans[0].label, "untagged")]), None)
    return Example(excerpt(text, (0, len(text))), gold)
