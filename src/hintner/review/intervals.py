"""A 95% interval for a share that is counted in clusters, such as the spans of documents."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_Z = 1.96


class Estimate(NamedTuple):
    """`right` of `total` is the `share`, which lies from `low` to `high`."""

    right: int
    total: int
    share: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.share:.0%} (95% interval {self.low:.0%} to {self.high:.0%})"


def estimate(counts: Sequence[tuple[int, int]]) -> Estimate | None:
    """From the right ones and the total of each cluster. None if there is nothing to count.

    A name that is wrong once is often wrong throughout its document, so spans are worth fewer
    independent trials than they number. Wilson's interval, with the correction for continuity,
    is taken on that effective number.
    """
    right, totals = np.array([count for count in counts if count[1]]).reshape(-1, 2).T
    if not (clusters := len(totals)):
        return None
    total, share = int(totals.sum()), float(right.sum() / totals.sum())
    trials = float(clusters)
    if clusters > 1 and (squares := np.square(right - share * totals).sum()) > 1e-9:
        variance = squares / total**2 * clusters / (clusters - 1)
        trials = min(total, share * (1 - share) / variance) * (_Z / _student(clusters - 1)) ** 2
    low, high = _lower_end(share, trials), 1 - _lower_end(1 - share, trials)
    return Estimate(int(right.sum()), total, share, low, high)


def _lower_end(share: float, trials: float) -> float:
    share, weight = max(0, share - 0.5 / trials), _Z**2 / trials
    reach = math.sqrt(weight * (share * (1 - share) + weight / 4))
    return max(0, (share + weight / 2 - reach) / (1 + weight))


def _student(freedom: int) -> float:
    """Student's counterpart of `_Z`, by the first terms of its series."""
    return _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
