"""Checking weak hints, and filling their gaps, with a model that has learned from gold alone."""

import numpy as np

from hintner.arrays import Ints
from hintner.methods.auto.beliefs import Beliefs, sum_over
from hintner.methods.auto.teacher import Teacher
from hintner.progress import log

_LEAST_AGREEMENT = 0.3
_POSSIBLE, _SURE = 0.1, 0.9


def check(beliefs: Beliefs, teacher: Teacher) -> tuple[Beliefs, Ints]:
    """The beliefs without the labels' matches that gold belies, and the model's own sure spans."""
    evidence = beliefs.evidence
    likely = teacher.probabilities()[:, 1:]
    taught = evidence.in_gold
    matched = beliefs.words()
    agreement = (likely * matched).sum(axis=0) / np.maximum(matched.sum(axis=0), 1)
    belied = taught & matched.any(axis=0) & (agreement < _LEAST_AGREEMENT)
    for label in np.flatnonzero(belied):
        log.warning(
            "The matches for %r are not used: going by the gold, only %.0f%% of them are right.",
            evidence.scheme.labels[label],
            100 * agreement[label],
        )
    beliefs = beliefs.keeping((beliefs.labels & ~belied).any(axis=1))
    spans = teacher.spans(evidence.allowed)
    sure = sum_over(likely.max(axis=1), spans[:, :2]) > _SURE * (spans[:, 1] - spans[:, 0])
    return beliefs.allowing((likely > _POSSIBLE) & taught), spans[sure & taught[spans[:, 2]]]
