"""From words to subword ids, into overlapping windows, and back to one vector a word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from hintner.arrays import Halves, Ints, offsets_of
from hintner.text.words import encodable


class Subwords(NamedTuple):
    """A passage's subword ids. Word `i` has those in `firsts[i]:ends[i]`, which may be none."""

    ids: Ints
    firsts: Ints
    ends: Ints

    def pool(self, vectors: Halves) -> Halves:
        """Each word's mean of `vectors` [subwords, width], or zeros if it has no subword."""
        counts = self.ends - self.firsts
        pooled = np.zeros((len(counts), vectors.shape[1]), dtype=np.float16)
        pooled[counts == 1] = vectors[self.firsts[counts == 1]]
        for word in np.flatnonzero(counts > 1):
            pooled[word] = vectors[self.firsts[word] : self.ends[word]].astype(np.float32).mean(0)
        return pooled


class Window(NamedTuple):
    """The subwords that are read together, and the part of their vectors that is kept."""

    read: slice
    kept: slice


def open_tokenizer(definition: str) -> Tokenizer:
    """The tokenizer in the content of a `tokenizer.json`."""
    tokenizer = Tokenizer.from_str(definition)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    # A "[SEP]" in a user's text is text.
    tokenizer.encode_special_tokens = True
    return tokenizer


def split_subwords(tokenizer: Tokenizer, words: Sequence[str]) -> Subwords:
    """Tokenise a passage as running text, which is what encoders were trained on."""
    encoding = tokenizer.encode(encodable("".join(words)), add_special_tokens=False)
    starts, ends = np.array(encoding.offsets, dtype=np.int64).reshape(-1, 2).T
    edges = offsets_of(map(len, words))
    word_starts = edges[:-1] + [word.startswith(" ") for word in words]
    firsts = ends.searchsorted(word_starts, "right")
    ids = np.array(encoding.ids, dtype=np.int64)
    return Subwords(ids, firsts, np.maximum(firsts, starts.searchsorted(edges[1:])))


def windows_over(count: int, size: int, overlap: int | None = None) -> list[Window]:
    """Windows of up to `size` subwords that overlap by at least this many, or by a quarter.

    The parts that are kept meet in the middle of each overlap. They count from the window's start.
    """
    if count <= size:
        return [Window(slice(0, count), slice(0, count))]
    steps = -(-(count - size) // (size - (size // 4 if overlap is None else overlap)))
    starts = [(count - size) * step // steps for step in range(steps + 1)]
    seams = [0, *((starts[i] + size + starts[i + 1]) // 2 for i in range(steps)), count]
    return [
        Window(slice(start, start + size), slice(seams[i] - start, seams[i + 1] - start))
        for i, start in enumerate(starts)
    ]
