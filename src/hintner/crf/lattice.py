"""The CRF's input, checked and laid out for the kernels, which check no bounds themselves."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hintner.arrays import Bools, Doubles, Floats, Ints

# Unsigned, so that numba adds no test for negative indices, which would stop loops vectorising.
Indices = NDArray[np.uint64]


class Lattice(NamedTuple):
    """Sequences to be tagged, and the transitions between tags, in bands.

    The next tags are put in `order`, which makes each tag's legal successors neighbours: the
    places `band_starts[tag]:band_ends[tag]`. Under IOBES the bands hold no forbidden transition
    and cover about a quarter of the matrix. Any other matrix works too, with wider bands.
    """

    scores: Floats  # [words, tags]
    allowed: Bools  # [words, tags]
    offsets: Ints  # [sequences + 1]
    order: Indices  # [places]: the tag at each place
    band_starts: Indices  # [tags]
    band_ends: Indices  # [tags]
    steps: Doubles  # [tags + 1, places]: the transitions to a tag, the last row from the start
    closings: Doubles  # [tags]: the transitions to the end


def build_lattice(
    scores: Floats, transitions: Floats, offsets: Ints, allowed: Bools | None
) -> Lattice:
    """The lattice of these arrays, or a `ValueError` if they do not fit together."""
    scores = _plain(scores, np.float32)
    offsets = _plain(offsets, np.int64)
    allowed = np.ones(scores.shape, np.bool_) if allowed is None else _plain(allowed, np.bool_)
    _check(scores, transitions, offsets, allowed)
    tags = scores.shape[1]
    legal = transitions[:tags, :tags] > -np.inf
    order, band_starts, band_ends = _bands(legal.tobytes(), tags)
    steps = transitions.take(order.view(np.int64), axis=1).astype(np.float64)
    closings = transitions[:tags, tags].astype(np.float64)
    return Lattice(scores, allowed, offsets, order, band_starts, band_ends, steps, closings)


def _plain(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """One layout for every input: numba would compile anew for a strided or read-only one."""
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.writeable else array.copy()


def _check(scores: Floats, transitions: Floats, offsets: Ints, allowed: Bools) -> None:
    if scores.ndim != 2 or scores.shape[1] == 0:
        raise ValueError(f"Expected scores of shape [words, tags], got {scores.shape}.")
    words, tags = scores.shape
    if transitions.shape != (tags + 1, tags + 1):
        raise ValueError(
            f"Expected transitions of shape {(tags + 1, tags + 1)}, got {transitions.shape}."
        )
    if allowed.shape != scores.shape:
        raise ValueError(f"Expected a mask of shape {scores.shape}, got {allowed.shape}.")
    rising = offsets.ndim == 1 and offsets.size > 0 and (offsets[:-1] <= offsets[1:]).all()
    if not rising or offsets[0] != 0 or offsets[-1] != words:
        raise ValueError(f"Expected offsets that rise from 0 to {words}, got {offsets}.")
    if not (scores.max(initial=0) < np.inf and transitions.max() < np.inf):
        raise ValueError("The scores or the transitions hold NaN or +inf.")


@lru_cache(maxsize=8)
def _bands(legal_bytes: bytes, tags: int) -> tuple[Indices, Indices, Indices]:
    """The order of the next tags, and each tag's band in it, for a [tags, tags] pattern."""
    legal = np.frombuffer(legal_bytes, np.bool_).reshape(tags, tags)
    order = np.argsort(legal.argmax(axis=0), kind="stable")  # by first legal predecessor
    legal = legal[:, order]
    starts = legal.argmax(axis=1)
    ends = tags - legal[:, ::-1].argmax(axis=1)
    return order.astype(np.uint64), starts.astype(np.uint64), ends.astype(np.uint64)
