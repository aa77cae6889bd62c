"""Names for the array types in use, and the layout of ragged data.

Sequences of different lengths are stored end to end with no padding. Their `offsets` array has one
more entry than there are sequences: sequence `i` is `offsets[i]:offsets[i + 1]`.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Halves = NDArray[np.float16]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


def offsets_of(lengths: Iterable[int]) -> Ints:
    """The offsets of sequences with these lengths."""
    return np.cumsum([0, *lengths], dtype=np.int64)


def indices_of(firsts: Ints, ends: Ints) -> Ints:
    """All indices of the ranges `firsts[i]:ends[i]`, end to end."""
    lengths = ends - firsts
    indices: Ints = np.repeat(ends - lengths.cumsum(), lengths) + np.arange(lengths.sum())
    return indices


def maximum_over(values: Floats, ranges: Ints) -> Floats:
    """For each of `ranges` [spans, 2], none empty, the largest of `values` [words, …] in it."""
    firsts, ends = ranges.T
    return np.maximum.reduceat(values[indices_of(firsts, ends)], offsets_of(ends - firsts)[:-1])


def numbered(items: Iterable[_Key]) -> tuple[list[_Key], Ints]:
    """The distinct items in the order in which they come, and the place of each among them."""
    places: dict[_Key, int] = {}
    numbers = np.fromiter((places.setdefault(item, len(places)) for item in items), np.int64)
    return list(places), numbers


def chunks(
    items: Iterable[_Item], size: int, size_of: Callable[[_Item], int] = lambda _: 1
) -> Iterator[list[_Item]]:
    """Consecutive items, cut off as soon as they reach `size`."""
    chunk, total = [], 0
    for item in items:
        chunk.append(item)
        total += size_of(item)
        if total >= size:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk
