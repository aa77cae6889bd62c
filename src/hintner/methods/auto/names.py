"""Using capitals, for the labels whose matches show that they are written with one."""

import numpy as np

from hintner.methods.auto import runs
from hintner.methods.auto.beliefs import Beliefs, sum_over
from hintner.methods.auto.likeness import Likeness, Shape

# In log odds: how much rarer small letters, and commoner proper names, must be than in the text.
_TELLING = 1.0


def with_whole_names(beliefs: Beliefs, likeness: Likeness) -> Beliefs:
    """For such labels, drop matches in small letters, and extend the others over proper names.

    A listed first name thus takes in the surname. Any other word with a capital is unknown.
    """
    evidence, shapes = beliefs.evidence, likeness.shapes
    by_shape = likeness.by_shape(beliefs.words())
    named = (by_shape[Shape.SMALL] < -_TELLING) & (by_shape[Shape.PROPER] > _TELLING)
    if not named.any():
        return beliefs
    all_small = sum_over(shapes != Shape.SMALL, beliefs.ranges) == 0
    beliefs = beliefs.keeping(~all_small | (beliefs.labels & ~named).any(axis=1))
    proper = runs.token_maximum(shapes == Shape.PROPER, evidence)
    before = runs.classes_of(beliefs.spans(), len(evidence))
    margins = np.where(np.outer(proper, named), 0, -np.inf).astype(np.float32)
    after = runs.grow(before, margins, likeness.ties, evidence)
    spans = runs.spans_of(after, likeness.ties, evidence)
    grown = spans[sum_over(before == 0, spans[:, :2]) > 0]
    capital = proper | (shapes == Shape.ORDINARY_WITH_CAPITAL)
    return beliefs.widened(grown).allowing(np.outer(capital, named))
