"""Spans from what is believed of single words.

`classes` [words] is 0 for a word outside, and one more than its label's index for any other.
"""

import numpy as np

from hintner.arrays import Floats, Ints, indices_of
from hintner.hints.evidence import Evidence

_LONGEST_GROWTH = 3
# The cosine of neighbouring words' vectors: usual within a name, and too low for one.
_USUAL_TIE = 0.3
_BROKEN_TIE = 0.05
_BRIDGING_TIES = 0.5
_TIE_WEIGHT = 4.0


def classes_of(spans: Ints, words: int) -> Ints:
    """The classes under `spans` [spans, 3]."""
    classes = np.zeros(words, dtype=np.int64)
    classes[indices_of(spans[:, 0], spans[:, 1])] = 1 + spans[:, 2].repeat(
        spans[:, 1] - spans[:, 0]
    )
    return classes


def token_maximum(values: np.ndarray, evidence: Evidence) -> np.ndarray:
    """Each word's value replaced by the largest in its token."""
    firsts = np.flatnonzero(evidence.may_start)
    lengths = np.diff(firsts, append=len(values))
    return np.maximum.reduceat(values, firsts).repeat(lengths, axis=0)


def grow(classes: Ints, margins: Floats, ties: Floats, evidence: Evidence) -> Ints:
    """Extend runs over neighbours whose `margins` [words, labels] are above zero.

    A close tie to the run makes up for a margin that falls short, and a loose one takes it away.
    """
    bonus = _TIE_WEIGHT * (ties - _USUAL_TIE)
    bonus[evidence.sequences[:-1]] = -np.inf
    words = np.arange(len(classes))
    for _ in range(_LONGEST_GROWTH):
        for shift, link in ((-1, np.roll(bonus, -1)), (1, bonus)):
            beside = np.roll(classes, shift)
            joins = (beside > 0) & (margins[words, beside - 1] + link > 0)
            joining = token_maximum(np.where(joins, beside, 0), evidence)
            classes = np.where(classes > 0, classes, joining)
    return classes


def bridge(classes: Ints, margins: Floats, ties: Floats, evidence: Evidence) -> Ints:
    """Join runs across one word that is closely tied to both sides, as in "Bank of England".

    One side may be no run yet, if it comes close to growing into one.
    """
    links = ties.copy()
    links[evidence.sequences[:-1]] = -np.inf
    words = np.arange(len(classes))
    glued = ~evidence.spaced & ~np.roll(evidence.spaced, -1)
    close = links + np.roll(links, -1) > np.where(glued, _USUAL_TIE, _BRIDGING_TIES)
    for shift in (1, -1):
        label, far = np.roll(classes, shift), np.roll(words, -shift)
        willing = (classes[far] == 0) & (margins[far, label - 1] > 0)
        gaps = close & (classes == 0) & (label > 0) & ((classes[far] == label) | willing)
        joining = np.zeros_like(classes)
        joining[far[gaps]] = joining[gaps] = label[gaps]
        classes = np.where(classes > 0, classes, token_maximum(joining, evidence))
    return classes


def spans_of(classes: Ints, ties: Floats, evidence: Evidence) -> Ints:
    """[spans, 3]: the runs of one class, cut where a tie is broken, that firm hints leave open."""
    cuts = (np.diff(classes, prepend=-1) != 0) | (ties < _BROKEN_TIE) & evidence.may_start
    cuts[evidence.sequences[:-1]] = True
    firsts = np.flatnonzero(cuts)
    open_words = evidence.classes[np.arange(len(classes)), classes] & evidence.classes[:, 0]
    runs = np.column_stack([firsts, np.append(firsts[1:], len(classes)), classes[firsts] - 1])
    return runs[(classes[firsts] > 0) & np.logical_and.reduceat(open_words, firsts)]
