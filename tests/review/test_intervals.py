import numpy as np
import pytest

from hintner.review.intervals import estimate


def test_single_trials_give_about_wilsons_interval():
    measured = estimate([(1, 1)] * 80 + [(0, 1)] * 20)
    assert measured[:3] == (80, 100, 0.8)
    assert (measured.low, measured.high) == pytest.approx((0.706, 0.871), abs=0.003)


def test_no_mistake_yet_is_no_certainty():
    measured = estimate([(2, 2)] * 10)
    assert measured.low < 0.8
    assert measured.high == pytest.approx(1)


def test_nothing_to_count_gives_no_estimate():
    assert estimate([]) is None
    assert estimate([(0, 0)]) is None


@pytest.mark.parametrize("share", [0.5, 0.9])
def test_intervals_hold_when_mistakes_come_in_clusters(share):
    random, held = np.random.default_rng(0), []
    for _ in range(500):
        totals = random.poisson(5, 30)
        right = random.binomial(totals, random.beta(share, 1 - share, 30))
        measured = estimate(list(zip(right, totals, strict=True)))
        held.append(measured.low <= share <= measured.high)
    assert 0.91 < np.mean(held) < 0.995
