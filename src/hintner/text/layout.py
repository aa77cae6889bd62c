"""How a document is cut up for a network: into words, and the words into passages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import sentencex

from hintner.arrays import Bools, Ints, offsets_of
from hintner.text.document import Document, Span
from hintner.text.words import BLANK_LINE, encodable, normalise, word_edges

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
        text = self.text
        words = [text[start:stop] for start, stop in extents]
        return words if text.isascii() else list(map(normalise, words))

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


class Layouts:
    """Texts split all at once, which for short ones is many times faster than one by one.

    `whole` is the layout of the texts joined by line feeds, in which no passage holds words of
    two. `origins` are their offsets in code points, and `documents` in words.
    """

    def __init__(self, documents: Sequence[Document]) -> None:
        self._texts = [document.text for document in documents]
        self.origins = offsets_of([len(text) + 1 for text in self._texts])
        text = "\n".join(self._texts)
        starts, ends = word_edges(text)
        may_start = np.ones(len(starts), dtype=bool)
        if len(starts) and any(document.tokens for document in documents):
            starts, ends, may_start = self._within_tokens(documents, starts, ends)
        self.documents = starts.searchsorted(self.origins)
        may_end = np.append(may_start, True)[1:]
        self.whole = Layout(text, starts, ends, may_start, may_end, self._cuts(starts, may_start))

    def __getitem__(self, index: int) -> Layout:
        """The layout of one text, as if it were alone."""
        whole, origin = self.whole, self.origins[index]
        first, end = self.documents[index : index + 2].tolist()
        low, high = whole.passages.searchsorted([first, end]).tolist()
        return Layout(
            self._texts[index],
            whole.starts[first:end] - origin,
            whole.ends[first:end] - origin,
            whole.may_start[first:end],
            whole.may_end[first:end],
            whole.passages[low : high + 1] - first,
        )

    def _within_tokens(
        self, documents: Sequence[Document], starts: Ints, ends: Ints
    ) -> tuple[Ints, Ints, Bools]:
        """The words parted at the edges of tokens too, and whether a token starts at each."""
        tokens = [document.tokens or () for document in documents]
        counts = np.array(list(map(len, tokens)))
        owners = np.arange(len(tokens)).repeat(2 * counts)
        low, high = self.origins[owners], self.origins[owners + 1] - 1
        given = np.fromiter(chain.from_iterable(chain.from_iterable(tokens)), np.int64)
        edges = _distinct(np.clip(low + given, low, high), self.origins)
        around = starts.searchsorted(edges) - 1
        cuts = edges[(around >= 0) & (edges < ends[around])]
        starts, ends = _distinct(starts, cuts), _distinct(ends, cuts)
        after_edge = np.diff(edges.searchsorted(starts, "right"), prepend=-1) > 0
        untokenised = (counts == 0).repeat(np.diff(starts.searchsorted(self.origins)))
        return starts, ends, after_edge | untokenised

    def _cuts(self, starts: Ints, may_start: Bools) -> Ints:
        """The offsets of all passages."""
        cuts = self.documents.tolist()
        for index, (text, (first, end)) in enumerate(
            zip(self._texts, pairwise(cuts.copy()), strict=True)
        ):
            if end - first > PASSAGE_WORDS or not text.isprintable():
                own = _passages(text, starts[first:end] - self.origins[index], may_start[first:end])
                cuts += [first + offset for offset in own]
        return np.array(sorted(set(cuts)), dtype=np.int64)


def lay_out(document: Document) -> Layout:
    """Split a document."""
    return Layouts([document]).whole


def _distinct(first: Ints, second: Ints) -> Ints:
    """The union of two arrays that are nearly in order, for which `np.union1d` is far slower."""
    merged = np.sort(np.concatenate([first, second]), kind="stable")
    return np.asarray(merged[np.append(True, merged[1:] != merged[:-1])])


def _passages(text: str, starts: Ints, may_start: Bools) -> list[int]:
    """The first word of each passage of one text."""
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
    return offsets
