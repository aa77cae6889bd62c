"""Names for the array types in use, and the layout of ragged data.

Sequences of different lengths are stored end to end with no padding. Their `offsets` array has one
more entry than there are sequences: sequence `i` is `offsets[i]:offsets[i + 1]`.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Halves = NDArray[np.float16]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def offsets_of(lengths: Iterable[int]) -> Ints:
    """The offsets of sequences with these lengths."""
    return np.cumsum([0, *lengths], dtype=np.int64)
