"""How likely the review's answers are under a CRF."""

from collections.abc import Sequence

import numpy as np

from hintner.arrays import Bools, Floats, Ints, indices_of, offsets_of
from hintner.crf import TagScheme, forward_backward
from hintner.hints.evidence import Evidence, Verdict

# The chance of a wrong key. It bounds the loss of an answer that nothing else explains.
_SLIPS = 0.001
_WORDS_AROUND = 3
# Softened scores give every word a small chance, and those of a sentence add up to a large one.
# Each "no" to a sentence would then count against all mentions everywhere.
_SHARPNESS_OF_SENTENCES = 2


class Claims:
    """Each verdict as a window of `words`, and a set of paths through it that is right or wrong."""

    def __init__(self, evidence: Evidence, verdicts: Sequence[Verdict]) -> None:
        firsts, ends, _, exact, yes = np.array(verdicts, dtype=np.int64).T
        self.firsts, self.ends = _windows(evidence, firsts, ends)
        self.words = indices_of(self.firsts, self.ends)
        self._offsets = offsets_of(self.ends - self.firsts)
        self._all = evidence.on_token_edges[self.words]
        sharpness = np.where(exact, 1, _SHARPNESS_OF_SENTENCES).astype(np.float32)
        self._sharpness = sharpness.repeat(self.ends - self.firsts)[:, None]
        # The paths are those with the span, or those of the sentence without the label.
        self._paths, self._right = self._all.copy(), exact == yes
        for verdict, shift in zip(verdicts, self._offsets[:-1] - self.firsts, strict=True):
            own = self._paths[verdict.first + shift : verdict.end + shift]
            _restrict(own, evidence.scheme, verdict)

    def surprise(self, scores: Floats, transitions: Floats) -> tuple[float, Floats]:
        """The negative log probability of the answers, and its gradient [words, tags]."""
        scores = scores * self._sharpness
        every = forward_backward(scores, transitions, self._offsets, self._all)
        some = forward_backward(scores, transitions, self._offsets, self._paths)
        shares = np.exp(some.log_partition - every.log_partition).clip(max=1)
        chances = _SLIPS + (1 - 2 * _SLIPS) * np.where(self._right, shares, 1 - shares)
        slopes = np.where(self._right, 1, -1) * (1 - 2 * _SLIPS) * shares / chances
        by_word = slopes.repeat(np.diff(self._offsets)).astype(np.float32)[:, None]
        gradient = (every.marginals - some.marginals) * by_word * self._sharpness
        return float(-np.log(chances).sum()), gradient


def _windows(evidence: Evidence, firsts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """The ranges with a few more whole tokens of their passages."""
    sequences, edges = evidence.sequences, np.flatnonzero(np.append(evidence.may_start, True))
    openings = sequences[sequences.searchsorted(firsts, "right") - 1]
    lows = np.maximum(firsts - _WORDS_AROUND, openings)
    highs = np.minimum(ends + _WORDS_AROUND, sequences[sequences.searchsorted(ends)])
    return edges[edges.searchsorted(lows, "right") - 1], edges[edges.searchsorted(highs)]


def _restrict(allowed: Bools, scheme: TagScheme, verdict: Verdict) -> None:
    if verdict.exact:
        tags = scheme.span_tags(verdict.label, len(allowed))
        allowed &= np.equal(tags[:, None], np.arange(scheme.size))
    else:
        allowed[:, scheme.tags_of(verdict.label)] = False
