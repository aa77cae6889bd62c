"""Turning hints into evidence, and settling where they contradict each other.

Gold comes first, then yes/no answers, excluded strings, partial marks and term matches.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from hintner.arrays import Bools, offsets_of
from hintner.crf.scheme import OUTSIDE, ROLES, TagScheme
from hintner.errors import HintnerError
from hintner.formats.notes import shown
from hintner.hints.evidence import NO, UNANSWERED, YES, Evidence
from hintner.hints.gathering import Example, Hints
from hintner.hints.matching import TermMatcher
from hintner.hints.phrases import mine_phrases
from hintner.hints.verdicts import Placer
from hintner.progress import log
from hintner.text.document import Document, Extent, Span
from hintner.text.layout import lay_out
from hintner.text.terms import Term, TermList

MOST_LABELS = 200


def settle(hints: Hints) -> Evidence:
    """The evidence of a run's hints."""
    if len(hints.labels) > MOST_LABELS:
        raise HintnerError(
            f"The hints have {len(hints.labels):,} labels, such as {hints.labels[-1]!r}, and a "
            f"model takes up to {MOST_LABELS}. Check which column holds the label, or merge some."
        )
    evidence = _evidence(hints.examples, TagScheme(hints.labels), hints.matcher)
    if hints.answers:
        evidence = Placer(hints, evidence).with_verdicts(hints.answers)
    if not (hints.phrases or hints.mines_phrases):
        return evidence
    listed = _covered_by_phrases(hints, evidence)
    return replace(
        evidence, phrases=listed | mine_phrases(evidence) if hints.mines_phrases else listed
    )


def without_hints(
    documents: Sequence[Document],
    scheme: TagScheme,
    answers: Sequence[dict[str, bool]] | None = None,
) -> Evidence:
    """The words of text that is only to be tagged, and the answers that judge it, if any."""
    examples = [Example(document) for document in documents]
    for example, row in zip(examples, answers or (), strict=False):
        example.answers.append(row)
    return _evidence(examples, scheme, TermMatcher([]))


def _covered_by_phrases(hints: Hints, evidence: Evidence) -> Bools:
    covered = np.zeros(len(evidence), dtype=bool)
    if not hints.phrases:
        return covered
    matcher = TermMatcher([TermList("--phrases", [Term(text, "") for text in hints.phrases])])
    texts = zip(hints.examples, evidence.layouts, evidence.documents.tolist(), strict=False)
    for example, layout, offset in texts:
        for span in matcher.find(example.document):
            first, end = layout.words_touching(span.start, span.end)
            covered[offset + first : offset + end] = True
            evidence.counts["phrase matches"] += 1
    if not covered.any():
        log.warning("No phrase of --phrases occurs in the text, so unmatched words are outside.")
    return covered


def _evidence(examples: Sequence[Example], scheme: TagScheme, matcher: TermMatcher) -> Evidence:
    counts: Counter[str] = Counter()
    conflicts: dict[str, list[str]] = defaultdict(list)
    texts = [_Settled(example, scheme, matcher, counts, conflicts) for example in examples]
    lengths = [len(text.layout) for text in texts]
    if not any(lengths):
        raise HintnerError("The text has no words. Check that these are the right files.")
    matches = [
        (first + offset, end + offset, labels)
        for text, offset in zip(texts, offsets_of(lengths).tolist(), strict=False)
        for (first, end), labels in sorted(text.matches.items())
    ]
    return Evidence(
        scheme,
        layouts=[text.layout for text in texts],
        allowed=np.concatenate([text.allowed for text in texts]),
        gold=np.repeat([example.gold_labels is not None for example in examples], lengths),
        matches=np.array([match[:2] for match in matches], np.int64).reshape(-1, 2),
        match_labels=np.array([m[2] for m in matches], bool).reshape(-1, len(scheme.labels)),
        answers=np.array([text.answers for text in texts], np.int64),
        counts=counts,
        conflicts=dict(conflicts),
    )


class _Settled:
    """The evidence about one text."""

    def __init__(
        self,
        example: Example,
        scheme: TagScheme,
        matcher: TermMatcher,
        counts: Counter[str],
        conflicts: dict[str, list[str]],
    ) -> None:
        self.layout = lay_out(example.document)
        self.allowed = np.ones((len(self.layout), scheme.size), dtype=bool)
        self.answers = np.full(len(scheme.labels), UNANSWERED)
        self.matches: dict[tuple[int, int], Bools] = {}
        self._scheme, self._counts, self._conflicts = scheme, counts, conflicts
        self._origin = example.document.origin
        self._taken = np.zeros(len(self.layout), dtype=bool)
        if example.gold_labels is not None:
            self._add_gold(example.document, example.gold_labels)
        self._add_answers(example.answers)
        matches, excluded = matcher.scan(example.document)
        self._exclude(excluded)
        for span in example.marks:
            self._add_match(span, "marked spans")
        for span in matches:
            self._add_match(span, "term matches")
        self.allowed &= scheme.keeping_tokens(self.layout.may_start)

    def _add_gold(self, document: Document, complete_for: frozenset[str]) -> None:
        self.allowed[:, 1:] = ~np.repeat(self._among(complete_for), ROLES)
        placed = [(span, self.layout.words_of(span.start, span.end)) for span in document.spans]
        misplaced = [(span.start, span.end) for span, words in placed if words is None]
        for extent in misplaced:
            self._note("gold spans off word boundaries, taken as unknown", extent)
        for extent in document.unknown + misplaced:
            self.allowed[self._tokens_touching(extent)] = True
        for span, words in placed:
            if words is not None:
                self._counts["gold spans"] += 1
                labels = self._among(span.labels or [span.label])
                self._scheme.mark(self.allowed, np.array([words]), labels[None])
                self._taken[slice(*words)] = True

    def _add_answers(self, rows: list[dict[str, bool]]) -> None:
        for index, label in enumerate(self._scheme.labels if rows else ()):
            given = {row[label] for row in rows if label in row}
            tags = self.allowed[:, self._scheme.tags_of(index)]
            if len(given) > 1:
                self._note("answers that are both yes and no for one text", label)
            elif (given == {True} and not tags.any()) or (
                given == {False} and tags[self._taken].any()
            ):
                self._note("answers overruled by gold", label)
            elif given:
                self._counts["yes/no answers"] += 1
                self.answers[index] = YES if given == {True} else NO
                tags &= given == {True}

    def _exclude(self, extents: list[Extent]) -> None:
        for extent in extents:
            words = self._tokens_touching(extent)
            if self._taken[words].any():
                self._note("excluded strings overruled by gold", extent)
            else:
                self.allowed[words, OUTSIDE + 1 :] = False

    def _add_match(self, span: Span, kind: str) -> None:
        extent = span.start, span.end
        words = self.layout.words_of(*extent)
        if words is None:
            self._note(f"{kind} off word boundaries", extent)
            return
        first, end = words
        wanted = self._among(span.labels or [span.label])
        tags = self._scheme.span_tags(0, end - first) + ROLES * np.arange(len(wanted))[:, None]
        possible = wanted & self.allowed[np.arange(first, end), tags].all(axis=1)
        if not possible.any():
            answered = (self.answers[wanted] == NO).all()
            self._note(f"{kind} overruled by {'a no' if answered else 'firmer hints'}", extent)
        elif not self._taken[first:end].any():
            self._counts[kind] += 1
            self.matches[words] = possible
            self._taken[first:end] = True
        elif self.allowed[first, OUTSIDE] and not (possible & self.matches.get(words, False)).any():
            self._note(f"{kind} overruled by marked spans", extent)

    def _note(self, cause: str, what: Extent | str) -> None:
        value = what if isinstance(what, str) else self.layout.text[slice(*what)]
        self._conflicts[cause].append(f"{shown(value)} in {self._origin}")

    def _among(self, labels: Iterable[str]) -> Bools:
        chosen = set(labels)
        return np.array([label in chosen for label in self._scheme.labels])

    def _tokens_touching(self, extent: Extent) -> slice:
        first, end = self.layout.words_touching(*extent)
        while first < end and not self.layout.may_start[first]:
            first -= 1
        while first < end and not self.layout.may_end[end - 1]:
            end += 1
        return slice(first, end)
