"""A student's encoder. It reads each word alone, so a word's vector is computed only once."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel
from tokenizers import Tokenizer

from hintner.arrays import Floats, Ints, chunks
from hintner.encoding.runtime import open_session
from hintner.encoding.subwords import open_tokenizer
from hintner.text.words import encodable

SLOTS = 8
HASHES = 8
_LONGEST_WORD = 48
_BATCH_WORDS = 512
# Roughly the bytes of words and vectors that are kept for reuse.
_MOST_KEPT = 30_000_000


class StudentInfo(BaseModel, frozen=True):
    """Marks an encoder as a student's. Its head sees `reach` words to either side."""

    kind: Literal["student"] = "student"
    buckets: int
    reach: int


class Spelled(NamedTuple):
    """Words as numbers.

    `ids` [words, SLOTS] has a word's subwords, from the first to the last, repeated or thinned to
    fill the row. `hashes` [words, HASHES] has its shape first, then its affixes and itself.
    """

    ids: Ints
    hashes: Ints


def spell(words: Sequence[str], tokenizer: Tokenizer, buckets: int) -> Spelled:
    """The numbers of each word. Saved students depend on every detail of this."""
    words = [encodable(_shortened(word)) for word in words]
    spaced = [f" {word}" for word in words]
    encoding = tokenizer.encode(spaced, is_pretokenized=True, add_special_tokens=False)
    counts = np.bincount(np.array(encoding.word_ids, np.int64), minlength=len(words))[:, None]
    places = counts.cumsum(axis=0) - counts + np.arange(SLOTS) * (counts - 1) // (SLOTS - 1)
    # A word without any subword gets id 0.
    ids = np.array([*encoding.ids, 0], np.int64)[np.where(counts > 0, places, -1)]
    hashes = [
        zlib.crc32(feature.encode(), kind)
        for word in words
        for kind, feature in enumerate(_features(word))
    ]
    return Spelled(ids, np.array(hashes, np.int64).reshape(-1, HASHES) % buckets)


class StudentEncoder:
    """Runs the graph on the words that it has not seen lately. Threads may share it."""

    def __init__(self, info: StudentInfo, graph: bytes, tokenizer: str) -> None:
        self.info = info
        self._tokenizer = open_tokenizer(tokenizer)
        self._session = open_session(graph)
        self._kept: dict[str, bytes] = {}
        self._size = 0

    def encode(self, words: Sequence[str]) -> Floats:
        """The vectors [words, width] of one word or more."""
        if self._size > _MOST_KEPT:
            # A new dictionary, since another thread may be reading the old one.
            self._kept, self._size = {}, 0
        kept = self._kept
        for new in chunks(set(words).difference(kept), _BATCH_WORDS):
            spelled = spell(new, self._tokenizer, self.info.buckets)
            vectors = self._session.run(None, spelled._asdict())[0]
            kept.update(zip(new, map(np.ndarray.tobytes, vectors), strict=True))
            self._size += vectors.nbytes + sum(map(len, new))
        joined = b"".join(map(kept.__getitem__, words))
        return np.frombuffer(joined, np.float32).reshape(len(words), -1)


def _shortened(word: str) -> str:
    half = _LONGEST_WORD // 2
    return word if len(word) <= _LONGEST_WORD else word[:half] + word[-half:]


def _features(word: str) -> tuple[str, ...]:
    small = word.lower()
    return _shape(word), small[:2], small[:3], small[:4], small[-2:], small[-3:], small[-4:], small


def _shape(word: str) -> str:
    """Runs of one kind of character, cut to three: "London" gives "Xxxx", and "B12" "Xdd"."""
    return _cut_runs("".join(map(_kind_of, word)))


@lru_cache(maxsize=4096)
def _kind_of(c: str) -> str:
    return "x" if c.islower() else "X" if c.isupper() else "d" if c.isdigit() else "o"


@lru_cache(maxsize=4096)
def _cut_runs(kinds: str) -> str:
    return "".join(kind * min(3, len(list(run))) for kind, run in groupby(kinds))
