"""How a document is cut up for a network: into words, and the words into passages."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import sentencex

from hintner.arrays import Bools, Ints
from hintner.text.document import Document, Span
from hintner.text.words import BLANK_LINE, encodable, normalise, split_words

PASSAGE_WORDS = 96
"""A paragraph's sentences are read together up to this many words. A longer one stays whole."""


@dataclass(frozen=True, slots=True)
class Layout:
    """The words of one text.

    `starts` and `ends` are in code points, and `passages` holds offsets in words. Networks always
    see the splitter's words. Tokens that came with a text only limit the words with which a span
    `may_start` and `may_end`, so one model serves tokenised and running text.
    """

    text: str
    starts: Ints
    ends: Ints
    may_start: Bools
    may_end: Bools
    passages: Ints

    def __len__(self) -> int:
        return len(self.starts)

    def words(self, first: int = 0, end: int | None = None) -> list[str]:
        """The normalised words of a range."""
        extents = zip(self.starts[first:end].tolist(), self.ends[first:end].tolist(), strict=True)
        return [normalise(self.text[start:stop]) for start, stop in extents]

    def spaced(self) -> Bools:
        """For each word, whether anything parts it from the one before."""
        return np.asarray(self.starts != np.append(-1, self.ends)[:-1])

    def spelled_passages(self) -> Iterator[list[str]]:
        """Each passage as words that join into its text: one that follows a gap has a space."""
        spaced = self.spaced()
        for first, end in pairwise(self.passages.tolist()):
            head, *rest = self.words(first, end)
            gaps = spaced[first + 1 : end].tolist()
            yield [head, *(" " * gap + word for gap, word in zip(gaps, rest, strict=True))]

    def words_touching(self, start: int, end: int) -> tuple[int, int]:
        """The range of the words that overlap a range of code points."""
        return int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end))

    def words_of(self, start: int, end: int) -> tuple[int, int] | None:
        """The same for a span, or None if it has no word or cuts through a word or a token."""
        first, stop = self.words_touching(start, end)
        whole = first < stop and start <= self.starts[first] and self.ends[stop - 1] <= end
        return (first, stop) if whole and self.may_start[first] and self.may_end[stop - 1] else None

    def span(self, first: int, end: int, label: str, score: float | None = None) -> Span:
        """The span over a range of words."""
        start, stop = int(self.starts[first]), int(self.ends[end - 1])
        return Span(start, stop, label, self.text[start:stop], score=score)


def lay_out(document: Document) -> Layout:
    """Split a document."""
    starts, ends = np.array(split_words(document.text), dtype=np.int64).reshape(-1, 2).T
    may_start = may_end = np.ones(len(starts), dtype=bool)
    if document.tokens and len(starts):
        edges = np.unique(document.tokens)
        around = starts.searchsorted(edges) - 1
        cuts = edges[(around >= 0) & (edges < ends[around])]
        starts, ends = np.union1d(starts, cuts), np.union1d(ends, cuts)
        may_start = np.diff(edges.searchsorted(starts, "right"), prepend=-1) > 0
        may_end = np.append(may_start[1:], True)
    passages = _passages(document.text, starts, may_start)
    return Layout(document.text, starts, ends, may_start, may_end, passages)


def _passages(text: str, starts: Ints, may_start: Bools) -> Ints:
    paragraphs = starts.searchsorted([gap.end() for gap in BLANK_LINE.finditer(text)]).tolist()
    forced = {first for first in paragraphs if first < len(starts) and may_start[first]}
    cuts = set(forced)
    if len(starts) > PASSAGE_WORDS:
        sentences = sentencex.get_sentence_boundaries("en", encodable(text))
        firsts = starts.searchsorted([found["start_index"] for found in sentences])
        # A stop before a small letter more often ends an abbreviation ("E. coli") than a sentence.
        has_capitals = not text.islower()
        cuts.update(
            first
            for first in firsts[firsts < len(starts)].tolist()
            if may_start[first] and not (has_capitals and text[starts[first]].islower())
        )
    offsets = [0]
    for cut, next_cut in pairwise([*sorted(cuts), len(starts)]):
        if cut in forced or next_cut - offsets[-1] > PASSAGE_WORDS:
            offsets.append(cut)
    return np.unique(np.array([*offsets, len(starts)], dtype=np.int64))
