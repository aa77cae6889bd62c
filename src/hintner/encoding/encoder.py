"""The frozen encoder: passages in, one vector a word out."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel

from hintner.arrays import Halves, Ints, chunks
from hintner.encoding.cache import Cache
from hintner.encoding.runtime import open_session, thread_count
from hintner.encoding.subwords import Subwords, open_tokenizer, split_subwords, windows_over

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# Enough to fill batches of equal length and keep every core busy, yet little memory.
_CHUNK_SUBWORDS = 16_384
_BATCH_SUBWORDS = 256
_CASES = 4


class EncoderInfo(BaseModel, frozen=True):
    """What an encoder's graph was made from, and how to feed it.

    A window holds up to `window` subwords, between the ids `opening` and `closing`.
    """

    name: str
    revision: str
    layers: tuple[int, ...]
    precision: str
    width: int
    window: int
    opening: int
    closing: int
    unknown: int | None


class Encoder:
    """Runs an encoder's graph.

    Only windows of equal length share a batch. With no padding, and an int8 scale for each subword,
    a passage's vectors are the same to the bit whatever else is encoded with it.
    """

    def __init__(self, info: EncoderInfo, graph: bytes, tokenizer: str) -> None:
        self.info = info
        self.graph = graph
        self.tokenizer = tokenizer
        self._tokenizer = open_tokenizer(tokenizer)

    @property
    def width(self) -> int:
        """The size of a word's vector: the graph's, and four values for the word's case."""
        return self.info.width + _CASES

    def split(self, words: Sequence[str]) -> Subwords:
        """The subwords of a passage."""
        return split_subwords(self._tokenizer, words)

    def encode(
        self, passages: Iterable[Sequence[str]], cache: Cache | None = None
    ) -> Iterator[Halves]:
        """The vectors [words, width] of each passage, in order."""
        split = ((words, self.split(words)) for words in passages)
        for chunk in chunks(split, _CHUNK_SUBWORDS, lambda passage: len(passage[1].ids) + 2):
            windows = [windows_over(len(subwords.ids), self.info.window) for _, subwords in chunk]
            ids = (
                subwords.ids[window.read]
                for (_, subwords), its_windows in zip(chunk, windows, strict=True)
                for window in its_windows
            )
            read = self.read(ids, cache)
            for (words, subwords), its_windows in zip(chunk, windows, strict=True):
                kept = [next(read)[1:-1][window.kept] for window in its_windows]
                yield np.hstack([subwords.pool(np.concatenate(kept)), _cases(words)])

    def read(self, windows: Iterable[Ints], cache: Cache | None = None) -> Iterator[Halves]:
        """The vectors of each window's subwords, and of the opening and closing ones."""
        for chunk in chunks(windows, 2 * _CHUNK_SUBWORDS, lambda ids: len(ids) + 2):
            salt = self._fingerprint if cache else b""
            keys = [hashlib.sha256(salt + ids.tobytes()).digest() for ids in chunk]
            found = cache.get(keys) if cache else {}
            computed = self._run({k: v for k, v in zip(keys, chunk, strict=True) if k not in found})
            if cache:
                cache.put(computed)
            found |= computed
            for key in keys:
                yield np.frombuffer(found[key], np.float16).reshape(-1, self.info.width)

    @cached_property
    def _session(self) -> "InferenceSession":
        return open_session(self.graph)

    @cached_property
    def _fingerprint(self) -> bytes:
        """Covers the weights, the layers and the precision."""
        return hashlib.sha256(self.graph).digest()

    def _run(self, windows: dict[bytes, Ints]) -> dict[bytes, bytes]:
        if not windows:
            return {}
        by_length: dict[int, list[bytes]] = defaultdict(list)
        for key, ids in windows.items():
            by_length[len(ids) + 2].append(key)
        batches = [
            batch
            for length in sorted(by_length, reverse=True)
            for batch in chunks(by_length[length], _BATCH_SUBWORDS // length)
        ]

        session = self._session

        def run(batch: list[bytes]) -> list[tuple[bytes, bytes]]:
            ids = np.array([[self.info.opening, *windows[k], self.info.closing] for k in batch])
            vectors = session.run(None, {"ids": ids})[0].astype(np.float16)
            return [(key, rows.tobytes()) for key, rows in zip(batch, vectors, strict=True)]

        with ThreadPoolExecutor(thread_count()) as pool:
            return dict(pair for pairs in pool.map(run, batches) for pair in pairs)


def _cases(words: Sequence[str]) -> Halves:
    """[words, 4]: what an uncased encoder cannot see. As in "Paris", "NATO", "city" and "pH"."""
    bare = (word.lstrip(" ") for word in words)
    rows = [
        (
            word[:1].isupper(),
            word.isupper() and len(word) > 1,
            word.islower(),
            not word.isupper() and word[1:] != word[1:].lower(),
        )
        for word in bare
    ]
    return np.array(rows, dtype=np.float16).reshape(-1, _CASES)
