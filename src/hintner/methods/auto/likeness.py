"""How much each word is like the known mentions of each label, by its vector and by its shape."""

from enum import IntEnum

import numpy as np
import torch
from torch.nn import functional

from hintner.arrays import Bools, Floats, Ints
from hintner.hints.evidence import Evidence
from hintner.methods.loop import Batch, in_order
from hintner.methods.vectors import WordVectors

_FOLDS = 10
_SHRINKAGE = 2.0
_WORDS_FOR_COVARIANCE = 40_000
_PRIOR_WORDS = 10


class Shape(IntEnum):
    """How a word is written. An ordinary word is one that the text often has in small letters."""

    CASELESS = 0
    SMALL = 1
    PROPER = 2
    ORDINARY_WITH_CAPITAL = 3
    OPENING_OR_SHOUTED = 4
    NUMBER = 5
    SYMBOL = 6


class Likeness:
    """Linear discriminants on the word vectors. They need no words that are known to be outside.

    `ties` [words] is the cosine of each word's vector to the one before, which is high within a
    name. `shapes` [words] holds each word's `Shape`.
    """

    def __init__(self, evidence: Evidence, vectors: WordVectors) -> None:
        self._evidence, self._vectors = evidence, vectors
        self._kinds = evidence.vocabulary[1]
        self._folds = self._kinds % _FOLDS
        self.shapes = _shapes(evidence)
        self.ties = np.zeros(len(evidence), dtype=np.float32)
        step = 1 + len(evidence) // _WORDS_FOR_COVARIANCE
        products, count = torch.zeros(vectors.width, vectors.width), 0
        for batch in in_order(evidence.sequences, 1024):
            rows = self._standardised(batch)
            units = functional.normalize(rows)
            self.ties[batch.words[1:]] = (units[1:] * units[:-1]).sum(dim=1).numpy()
            products.addmm_(rows[::step].T, rows[::step])
            count += len(rows[::step])
        self._covariance = products / count

    def by_vector(self, known: Bools) -> Floats:
        """[words, labels], in standard deviations above the mean word, from `known` of that shape.

        A word is judged without any occurrence of itself, so that a listed word scores as it would
        if the list lacked it.
        """
        labels = known.shape[1]
        weights = np.zeros(known.shape, dtype=np.float32)
        for label in range(labels):
            # A frequent term counts for more than a rare one, but not in proportion.
            kinds = self._kinds[known[:, label]]
            weights[known[:, label], label] = np.bincount(kinds)[kinds] ** -0.5
        sums = torch.zeros(_FOLDS * labels, self._vectors.width)
        for batch in in_order(self._evidence.sequences, 1024):
            places, of_label = weights[batch.words].nonzero()
            words = batch.words[places]
            rows = self._standardised(batch, places) * torch.from_numpy(
                weights[words, of_label, None]
            )
            sums.index_add_(0, torch.from_numpy(self._folds[words] * labels + of_label), rows)
        by_fold = sums.unflatten(0, (_FOLDS, labels))
        others = (by_fold.sum(dim=0) - by_fold).flatten(0, 1).T
        shrunk = self._covariance + _SHRINKAGE * torch.eye(self._vectors.width)
        directions = torch.linalg.solve(shrunk, others)
        directions /= (directions * (self._covariance @ directions)).sum(0).sqrt().clamp(min=1e-6)
        scores = np.empty(known.shape, dtype=np.float32)
        for batch in in_order(self._evidence.sequences, 1024):
            every = (self._standardised(batch) @ directions).unflatten(1, (_FOLDS, labels)).numpy()
            scores[batch.words] = every[np.arange(len(every)), self._folds[batch.words]]
        return scores

    def by_shape(self, known: Bools) -> Floats:
        """[shapes, labels]: the log of how much commoner a shape is in a label than in the text.

        It is near zero where capitals say nothing, as with diseases or in Chinese.
        """
        usual = (np.bincount(self.shapes, minlength=len(Shape)) + 1e-3) / len(self.shapes)
        counts = np.stack([np.bincount(self.shapes[k], minlength=len(Shape)) for k in known.T], 1)
        shares = (counts + _PRIOR_WORDS * usual[:, None]) / (counts.sum(axis=0) + _PRIOR_WORDS)
        return np.asarray(np.log(shares / usual[:, None]), dtype=np.float32)

    def _standardised(self, batch: Batch, places: Ints | slice = slice(None)) -> torch.Tensor:
        return self._vectors.of(batch)[places].sub_(self._vectors.mean).div_(self._vectors.spread)


def _shapes(evidence: Evidence) -> Ints:
    spellings, places = evidence.spellings
    initials = np.array([word[:1] for word in spellings], "U1")[places]
    capital, small = np.strings.isupper(initials), np.strings.islower(initials)
    kinds = evidence.vocabulary[1]
    ordinary = (np.bincount(kinds, small) > 0.3 * np.bincount(kinds))[kinds]
    firsts = evidence.sequences[:-1]
    in_running_text = np.logical_or.reduceat(small, firsts).repeat(np.diff(evidence.sequences))
    opening = np.roll(np.isin(initials, list('.!?"“')), 1)
    opening[firsts] = True
    cases = {
        Shape.SMALL: small,
        Shape.PROPER: capital & ~ordinary,
        Shape.ORDINARY_WITH_CAPITAL: capital & in_running_text & ~opening,
        Shape.OPENING_OR_SHOUTED: capital,
        Shape.NUMBER: np.strings.isdigit(initials),
        Shape.SYMBOL: ~np.strings.isalnum(initials),
    }
    return np.select(list(cases.values()), list(cases), Shape.CASELESS)
