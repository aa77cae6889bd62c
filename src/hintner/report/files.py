"""Gathering what a run learned. Nothing here runs a network or draws the run's random numbers."""

import random
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from hintner.checking import Checked
from hintner.hints.settling import without_hints
from hintner.methods.record import Record
from hintner.render.pages import Excerpt, page
from hintner.report import terms
from hintner.report.advice import next_steps
from hintner.report.doubts import doubted_terms, unlike_terms
from hintner.report.excerpts import excerpt
from hintner.report.mentions import Mentions, spans_as_tagged
from hintner.report.mistakes import DevResults, dev_results
from hintner.text.document import Document
from hintner.text.markup import Mark

if TYPE_CHECKING:
    from hintner.methods.run import Trained

_REMOVED_SHOWN = 10


def report_files(
    trained: "Trained",
    checked: Checked,
    mentions: Mentions,
    recipe: Mapping[str, Any],
    record: Record,
) -> dict[str, str]:
    """The contents of `report/`, by name."""
    hints, evidence, _, findings = checked
    unlike = set()
    if trained.likeness is not None and len(evidence.matches):
        unlike = unlike_terms(evidence, chain.from_iterable(mentions.matches), trained.likeness)
    texts = (layout.text for layout in evidence.layouts)
    doubts = doubted_terms(zip(texts, mentions.matches, mentions.found, strict=True), unlike)
    dev = _on_dev(trained, checked)
    html = page(
        "report.html",
        hints.labels,
        recipe=recipe,
        encoder=trained.encoder.info,
        findings=findings,
        used=evidence.counts,
        warnings=[*findings.warnings, *record.warnings],
        coverage=trained.coverage,
        finds=mentions.finds,
        examples=mentions.examples(trained.attention),
        has_attention=trained.attention is not None,
        doubts=doubts,
        removed=trained.removed,
        removed_examples=_some_of(trained.removed or ()),
        dev=dev,
        curves=record.curves,
        steps=next_steps(findings, mentions.finds, doubts, trained.coverage, dev),
    )
    remembered = terms.to_json(hints.term_lists, unlike)
    return {**trained.report, "index.html": html, terms.NAME: remembered}


def _on_dev(trained: "Trained", checked: Checked) -> DevResults | None:
    if checked.dev is None or trained.found_in_dev is None:
        return None
    words = without_hints(checked.dev.documents, checked.evidence.scheme)
    abbreviations, excluded = trained.follows_abbreviations, checked.hints.excluded
    found = spans_as_tagged(words, trained.found_in_dev, abbreviations, excluded)
    return dev_results(checked.dev, found)


def _some_of(sentences: Sequence[Document]) -> list[Excerpt]:
    excerpts = []
    for sentence in random.Random(0).sample(sentences, min(len(sentences), _REMOVED_SHOWN)):
        marks = [Mark(span.start, span.end, span.label, "untagged") for span in sentence.spans]
        excerpts.append(excerpt(sentence.text, (marks[0].start, marks[-1].end), marks))
    return excerpts
