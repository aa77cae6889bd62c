"""Shifting a model's tag scores, in all the text, by as little as explains the review's answers.

This is a regression from a word's vector and spelling, with the model's scores as the mean of its
prior. A few hundred answers would be lost among the words that a network trains on.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from hintner.arrays import Floats, Ints
from hintner.crf.scheme import BEGIN, END, INSIDE, OUTSIDE, ROLES
from hintner.hints.evidence import Evidence, Verdict
from hintner.methods.auto.claims import Claims
from hintner.methods.auto.learned import Learned
from hintner.methods.loop import in_order

# A model that has been taught its own spans is far too sure of them. Its log odds are divided, and
# kept small enough for one answer to overturn.
_TEMPERATURE = 3.0
_LARGEST_LOG_ODDS = 8.0
# A "no" to a span that the model is sure of most often means that it is no entity at all.
_LARGEST_AGAINST_OUTSIDE = 3.5
# The deviations, in log odds, of the shifts that go with a word's vector, its spelling, and none.
_BY_VECTOR, _BY_WORD, _BY_NOTHING = 5.0, 3.0, 1.0
# The size of a shift that all labels share, against one for a single label.
_SHARED = 0.5
_ITERATIONS = 25


class Opinion(NamedTuple):
    """A CRF over the training text: `scores` [words, tags] and its transitions."""

    scores: Floats
    transitions: Floats


class Adjuster:
    """Holds the softened opinion of what the other hints have taught."""

    def __init__(self, evidence: Evidence, learned: Learned) -> None:
        self._evidence, self._vectors = evidence, learned.vectors
        scores = np.mean([model.scores(self._vectors, evidence) for model in learned.models], 0)
        transitions = np.mean([model.crf.transitions() for model in learned.models], 0)
        odds = (scores - scores.max(axis=1, keepdims=True)) / _TEMPERATURE
        softened = _LARGEST_LOG_ODDS * np.tanh(odds / _LARGEST_LOG_ODDS)
        softened[:, OUTSIDE] = softened[:, OUTSIDE].clip(min=-_LARGEST_AGAINST_OUTSIDE)
        self._prior = Opinion(softened, transitions / _TEMPERATURE)
        self._effects = _effects(len(evidence.scheme.labels))

    def adjusted(self, verdicts: Sequence[Verdict]) -> Opinion:
        """The likeliest scores, given the verdicts and a normal prior on the shifts."""
        if not verdicts:
            return self._prior
        evidence, vectors, effects = self._evidence, self._vectors, self._effects
        claims, kinds = Claims(evidence, verdicts), evidence.vocabulary[1]
        # The words that no answer is near share one weight, which stays zero.
        near = np.isin(kinds, kinds[claims.words])
        spellings, kinds = np.unique(np.where(near, kinds, -1), return_inverse=True)
        sizes = vectors.width, len(spellings), 1
        weights = [torch.zeros(size, len(effects), requires_grad=True) for size in sizes]
        by_vector, by_word, by_nothing = weights
        optimiser = torch.optim.LBFGS(weights, max_iter=_ITERATIONS, line_search_fn="strong_wolfe")

        def shifts(rows: torch.Tensor, its_kinds: Ints) -> torch.Tensor:
            amounts = rows @ by_vector + _BY_WORD * by_word[its_kinds] + _BY_NOTHING * by_nothing
            return amounts @ effects

        asked = self._scaled(vectors.read(claims.firsts, claims.ends))
        scores, transitions = self._prior

        def loss() -> float:
            optimiser.zero_grad()
            shifted = torch.from_numpy(scores[claims.words]) + shifts(asked, kinds[claims.words])
            surprise, gradient = claims.surprise(shifted.detach().numpy(), transitions)
            penalty = torch.cat(weights).square().sum() / 2
            ((shifted * torch.from_numpy(gradient)).sum() + penalty).backward()
            return surprise + penalty.item()

        optimiser.step(loss)
        with torch.no_grad():
            batches = in_order(evidence.sequences, 1024)
            parts = [shifts(self._scaled(vectors.of(b)), kinds[b.words]) for b in batches]
        return Opinion(scores + torch.cat(parts).numpy(), transitions)

    def _scaled(self, rows: torch.Tensor) -> torch.Tensor:
        vectors = self._vectors
        return rows.sub_(vectors.mean).mul_(_BY_VECTOR / vectors.width**0.5 / vectors.spread)


def _effects(labels: int) -> torch.Tensor:
    """[effects, tags]: towards each label, towards any, and towards starting and ending a span.

    With the last two, a "no" can mean that the boundary is wrong and the label right.
    """
    shared = np.ones((3, ROLES))
    # With less, what lowers a span of one word would raise the inside of a longer one.
    shared[0] = np.sqrt(2)
    shared[1, [INSIDE, END]] = shared[2, [BEGIN, INSIDE]] = -1
    effects = np.vstack([np.eye(labels).repeat(ROLES, axis=1), _SHARED * np.tile(shared, labels)])
    return torch.from_numpy(np.pad(effects, ((0, 0), (1, 0)))).float()
