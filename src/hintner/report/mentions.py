"""What the model finds in its training text, beside what the hints marked there."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from hintner.arrays import Floats, Ints
from hintner.hints.abbreviations import follow_abbreviations
from hintner.hints.evidence import Evidence
from hintner.hints.gathering import Hints
from hintner.hints.matching import TermMatcher, key_of
from hintner.render.pages import Excerpt
from hintner.report.excerpts import excerpt
from hintner.tagger.overrides import Overrides
from hintner.text.document import Document, Span
from hintner.text.markup import Heat, Mark

HINTED, NEW = "hinted", "new"
_NEW_STRINGS = 15
_EXAMPLES = 10
_WORDS_AROUND = 100


class Finds(NamedTuple):
    """A label's mentions: how many were `hinted` and how many are `new`.

    `strings` are the commonest that no hint marks anywhere, with their counts.
    """

    hinted: int
    new: int
    strings: list[tuple[str, int]]


def spans_as_tagged(
    evidence: Evidence, found: Ints, abbreviations: bool, excluded: Iterable[str] = ()
) -> list[list[Span]]:
    """For each document, what a tagger makes of the spans `found` [spans, 3]."""
    by_document = evidence.spans_by_document(found)
    if abbreviations:
        by_document = list(map(follow_abbreviations, evidence.layouts, by_document))
    overrides = Overrides(TermMatcher([]), excluded)
    documents = (Document(layout.text) for layout in evidence.layouts)
    return list(map(overrides.apply, documents, by_document))


def matches_by_document(evidence: Evidence) -> Iterator[list[Span]]:
    """The term matches and partial marks that were trained on, with all their labels."""
    names = evidence.scheme.labels
    cuts = evidence.matches[:, 0].searchsorted(evidence.documents).tolist()
    labels: list[tuple[str, ...]] = [()] * len(evidence.matches)
    for match, label in zip(*(at.tolist() for at in evidence.match_labels.nonzero()), strict=True):
        labels[match] += (names[label],)
    ranges = evidence.matches.tolist()
    for number, layout in enumerate(evidence.layouts):
        offset, spans = int(evidence.documents[number]), []
        for match in range(cuts[number], cuts[number + 1]):
            first, end = ranges[match]
            start, stop = int(layout.starts[first - offset]), int(layout.ends[end - offset - 1])
            its = labels[match]
            spans.append(Span(start, stop, its[0], layout.text[start:stop], labels=its))
        yield spans


class Mentions:
    """A span is hinted if a match or a marked span has its place and label. Others are new."""

    def __init__(self, hints: Hints, evidence: Evidence, found: list[list[Span]]) -> None:
        self._evidence = evidence
        self.found = found
        self.matches = list(matches_by_document(evidence))
        self._marks: list[list[Mark]] = []
        given: set[str] = set()
        for example, matches, spans in zip(hints.examples, self.matches, found, strict=True):
            marked = matches + example.document.spans
            given.update(span.text for span in marked)
            hinted = {(s.start, s.end, label) for s in marked for label in s.labels or [s.label]}
            places = ((span.start, span.end, span.label) for span in spans)
            self._marks.append([Mark(*at, HINTED if at in hinted else NEW) for at in places])
        self._given = set(map(key_of, given))

    @cached_property
    def finds(self) -> dict[str, Finds]:
        """By label."""
        counts = Counter((mark.label, mark.kind) for marks in self._marks for mark in marks)
        written = Counter((span.label, span.text) for spans in self.found for span in spans)
        strings: dict[str, Counter[str]] = defaultdict(Counter)
        spellings: dict[str, str] = {}
        for (label, text), count in written.most_common():
            if (key := key_of(text)) not in self._given:
                strings[label][spellings.setdefault(key, " ".join(text.split()))] += count
        return {
            label: Finds(
                counts[label, HINTED], counts[label, NEW], strings[label].most_common(_NEW_STRINGS)
            )
            for label in self._evidence.scheme.labels
        }

    def examples(self, attention: Floats | None = None) -> list[Excerpt]:
        """A random few, taken in turn from each label's new and hinted spans.

        Any `attention` [words, labels] is shown as heat.
        """
        groups: dict[tuple[bool, str], list[tuple[int, Mark]]] = defaultdict(list)
        for number, marks in enumerate(self._marks):
            for mark in marks:
                groups[mark.kind == HINTED, mark.label].append((number, mark))
        draws = random.Random(0)
        samples = [
            draws.sample(group, min(len(group), _EXAMPLES)) for _, group in sorted(groups.items())
        ]
        in_turn = filter(None, chain.from_iterable(zip_longest(*samples)))
        shown: dict[str, Excerpt] = {}
        for number, mark in islice(in_turn, 4 * _EXAMPLES):
            heat = [] if attention is None else self._heat(number, mark, attention)
            text = self._evidence.layouts[number].text
            each = excerpt(text, (mark.start, mark.end), self._marks[number], heat)
            shown.setdefault(each.text, each)
        return list(shown.values())[:_EXAMPLES]

    def _heat(self, number: int, mark: Mark, attention: Floats) -> list[Heat]:
        """Only the labels that are tagged count: every label's attention has to go somewhere."""
        layout, labels = self._evidence.layouts[number], self._evidence.scheme.labels
        tagged = sorted({labels.index(each.label) for each in self._marks[number]})
        first, _ = layout.words_touching(mark.start, mark.end)
        heat = []
        for word in range(max(0, first - _WORDS_AROUND), min(len(layout), first + _WORDS_AROUND)):
            weights = attention[self._evidence.documents[number] + word, tagged]
            start, end = int(layout.starts[word]), int(layout.ends[word])
            heat.append(Heat(start, end, labels[tagged[weights.argmax()]], float(weights.max())))
        return heat
