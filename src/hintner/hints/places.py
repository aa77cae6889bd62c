"""Sentences, and where a quoted one stands in the documents, however its spacing has changed."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
import sentencex

from hintner.arrays import Ints, offsets_of
from hintner.text.document import Document
from hintner.text.layout import Layout, lay_out
from hintner.text.words import encodable

# A shorter quotation can be part of another sentence by chance.
_DISTINCTIVE_CHARACTERS = 25
_LONGEST_SENTENCE = 120


def sentence_offsets(layout: Layout) -> Ints:
    """The offsets, in words, of a text's sentences. One too long to read at a glance is cut."""
    text = layout.text
    found = sentencex.get_sentence_boundaries("en", encodable(text))
    starts = [each["start_index"] for each in found]
    if not text.islower():
        starts = [start for start in starts if not text[start : start + 1].islower()]
    whole = np.union1d(layout.passages, layout.starts.searchsorted(starts)).tolist()
    parts = [np.arange(first, end, _LONGEST_SENTENCE) for first, end in pairwise(whole)]
    edges = np.flatnonzero(np.append(layout.may_start, True))
    return np.unique(edges[edges.searchsorted(np.concatenate([*parts, [len(layout)]]))])


def bare(text: str) -> str:
    """The text without its white space."""
    return "".join(text.split())


class Places:
    """Finds quotations in documents."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        texts = [bare(document.text) for document in documents]
        self._all = "\n".join(texts)
        self._offsets = offsets_of(len(text) + 1 for text in texts)
        self._visible = cache(self._visible_in)
        self._edges = cache(self._sentence_edges_in)

    def find(self, quotation: str) -> Iterator[tuple[int, Ints]]:
        """The number of each document that has it, and where each visible character is there.

        A short quotation counts only as whole sentences.
        """
        key = bare(quotation)
        at = self._all.find(key)
        while at >= 0:
            number = int(self._offsets.searchsorted(at, "right")) - 1
            characters = self._visible(number)[at - self._offsets[number] :][: len(key)]
            edges = {characters[0], characters[-1] + 1}
            if len(key) >= _DISTINCTIVE_CHARACTERS or edges <= self._edges(number):
                yield number, characters
            at = self._all.find(key, at + 1)

    def __contains__(self, quotation: str) -> bool:
        return next(self.find(quotation), None) is not None

    def _visible_in(self, number: int) -> Ints:
        return np.flatnonzero([not each.isspace() for each in self._documents[number].text])

    def _sentence_edges_in(self, number: int) -> set[int]:
        layout = lay_out(self._documents[number])
        offsets, visible = sentence_offsets(layout), self._visible(number)
        starts, ends = layout.starts[offsets[:-1]], layout.ends[offsets[1:] - 1]
        return {visible[0], visible[-1] + 1, *starts.tolist(), *ends.tolist()}
