"""Shifting a model's tag scores, in all the text, by as little as explains the review's answers."""

from collections.abc import Sequence

import numpy as np
import torch

from hintner.arrays import Bools, Floats, Ints, indices_of, offsets_of
from hintner.crf import forward_backward
from hintner.crf.scheme import ROLES
from hintner.hints.evidence import Evidence, Verdict
from hintner.methods.auto.learned import Learned
from hintner.methods.loop import in_order

# A model that has been taught its own spans is far too sure of them.
_TEMPERATURE = 2.0
# The deviations, in log odds, of the shifts that go with a word's vector, its spelling, and none.
_BY_VECTOR, _BY_WORD, _BY_LABEL = 2.0, 2.0, 1.0
_SLIPS = 0.02
_WORDS_AROUND = 3
_ITERATIONS = 25


class Adjuster:
    """Holds the tempered `scores` [words, tags] and `transitions` of what the hints have taught."""

    def __init__(self, evidence: Evidence, learned: Learned) -> None:
        self._evidence, self._vectors = evidence, learned.vectors
        scale = 1 / (_TEMPERATURE * len(learned.models))
        self.scores = scale * np.sum([m.scores(self._vectors, evidence) for m in learned.models], 0)
        self.transitions = scale * np.sum([m.crf.transitions() for m in learned.models], 0)

    def adjusted(self, verdicts: Sequence[Verdict]) -> Floats:
        """[words, tags]: the likeliest scores, given the verdicts and a normal prior on shifts."""
        if not verdicts:
            return self.scores
        evidence, vectors = self._evidence, self._vectors
        claims = _Claims(evidence, verdicts)
        kinds, labels = evidence.vocabulary[1], len(evidence.scheme.labels)
        seen, places = np.unique(kinds[claims.words], return_inverse=True)
        rows = self._features(vectors.read(claims.firsts, claims.ends))
        by_vector = torch.zeros(vectors.width, labels, requires_grad=True)
        by_word = torch.zeros(len(seen), labels, requires_grad=True)
        by_label = torch.zeros(labels, requires_grad=True)
        weights = [by_vector, by_word, by_label]
        optimiser = torch.optim.LBFGS(weights, max_iter=_ITERATIONS, line_search_fn="strong_wolfe")

        def loss() -> float:
            optimiser.zero_grad()
            shifts = rows @ by_vector + _BY_WORD * by_word[places] + _BY_LABEL * by_label
            scores = self.scores[claims.words] + _by_tag(shifts.detach().numpy())
            surprise, gradient = claims.surprise(scores, self.transitions)
            to_shifts = torch.from_numpy(gradient[:, 1:].reshape(-1, labels, ROLES).sum(axis=2))
            prior = torch.stack([each.square().sum() for each in weights]).sum() / 2
            ((shifts * to_shifts).sum() + prior).backward()
            return surprise + prior.item()

        optimiser.step(loss)
        with torch.no_grad():
            batches = in_order(evidence.sequences, 1024)
            shifts = torch.cat([self._features(vectors.of(b)) @ by_vector for b in batches])
            of_kind = torch.zeros(kinds.max() + 1, labels)
            of_kind[seen] = by_word
            shifts += _BY_WORD * of_kind[kinds] + _BY_LABEL * by_label
        return self.scores + _by_tag(shifts.numpy())

    def _features(self, rows: torch.Tensor) -> torch.Tensor:
        vectors = self._vectors
        return rows.sub_(vectors.mean).mul_(_BY_VECTOR / vectors.width**0.5 / vectors.spread)


class _Claims:
    """Each verdict as a window of words, and a set of paths through it that is right or wrong."""

    def __init__(self, evidence: Evidence, verdicts: Sequence[Verdict]) -> None:
        firsts, ends, _, exact, yes = np.array(verdicts, dtype=np.int64).T
        self.firsts, self.ends = _windows(evidence, firsts, ends)
        self.words = indices_of(self.firsts, self.ends)
        self._offsets = offsets_of(self.ends - self.firsts)
        self._all = evidence.on_token_edges[self.words]
        self._paths = self._all.copy()
        # The paths are those with the span, or those of a sentence without the label.
        self._right = exact == yes
        for verdict, shift in zip(verdicts, self._offsets[:-1] - self.firsts, strict=True):
            _restrict(self._paths[verdict.first + shift : verdict.end + shift], evidence, verdict)

    def surprise(self, scores: Floats, transitions: Floats) -> tuple[float, Floats]:
        """The negative log probability of the answers, and its gradient [words, tags]."""
        every = forward_backward(scores, transitions, self._offsets, self._all)
        some = forward_backward(scores, transitions, self._offsets, self._paths)
        shares = np.exp(some.log_partition - every.log_partition).clip(max=1)
        chances = _SLIPS + (1 - 2 * _SLIPS) * np.where(self._right, shares, 1 - shares)
        slopes = np.where(self._right, 1, -1) * (1 - 2 * _SLIPS) * shares / chances
        gradient = (every.marginals - some.marginals) * slopes.repeat(np.diff(self._offsets))[
            :, None
        ]
        return float(-np.log(chances).sum()), gradient.astype(np.float32)


def _windows(evidence: Evidence, firsts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """The ranges with a few more whole tokens of their passages."""
    sequences, edges = evidence.sequences, np.flatnonzero(np.append(evidence.may_start, True))
    lows = np.maximum(
        firsts - _WORDS_AROUND, sequences[sequences.searchsorted(firsts, "right") - 1]
    )
    highs = np.minimum(ends + _WORDS_AROUND, sequences[sequences.searchsorted(ends)])
    return edges[edges.searchsorted(lows, "right") - 1], edges[edges.searchsorted(highs)]


def _restrict(allowed: Bools, evidence: Evidence, verdict: Verdict) -> None:
    scheme = evidence.scheme
    if verdict.exact:
        tags = scheme.span_tags(verdict.label, len(allowed))
        allowed &= np.equal(tags[:, None], np.arange(scheme.size))
    else:
        allowed[:, scheme.tags_of(verdict.label)] = False


def _by_tag(shifts: Floats) -> Floats:
    """[words, labels] to [words, tags]."""
    return np.pad(shifts.repeat(ROLES, axis=1), ((0, 0), (1, 0)))
