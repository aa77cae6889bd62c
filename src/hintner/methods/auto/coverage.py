"""How many of a label's mentions the hints mark, and which words they may have missed."""

from collections.abc import Mapping

import numpy as np

from hintner.arrays import Bools, Floats
from hintner.hints.evidence import Evidence
from hintner.methods.auto.likeness import Likeness
from hintner.progress import log

_LOWEST, _HIGHEST = 0.02, 0.95
# Even among the surest words, some are no mentions.
_TRUE_OF_SUREST = 0.92
# The median match of a sound list is well above the mean word, by this many deviations or more.
_LEAST_LIKENESS = 0.2
_MODEL_WEIGHT = 0.25


class Coverage:
    """`shares` [labels] is the share of matched words among those that surely are mentions.

    Those are the words that are more like the label than its median match is. Since no word is
    judged by itself, a missed mention gets there as easily as a listed one.
    """

    def __init__(
        self, evidence: Evidence, likeness: Likeness, matched: Bools, given: Mapping[str, float]
    ) -> None:
        self._matched = matched
        self._alike = likeness.by_vector(matched)
        self._open = evidence.classes[:, 1:] & evidence.classes[:, :1]
        self.shares = np.ones(matched.shape[1])
        for index in np.flatnonzero(matched.any(axis=0)):
            label = evidence.scheme.labels[index]
            alike, is_match = self._alike[:, index], matched[:, index]
            median = np.median(alike[is_match])
            surest = (alike >= median) & (self._open[:, index] | is_match)
            estimate = np.clip(is_match[surest].mean() / _TRUE_OF_SUREST, _LOWEST, _HIGHEST)
            self.shares[index] = given.get(label, estimate)
            if median < _LEAST_LIKENESS:
                log.warning(
                    "The list for %r looks wrong: its matches have little in common. It may hold "
                    "ordinary words, or too few terms. `hintner check` shows which match most.",
                    label,
                )
            else:
                used = f" Going by your {given[label]:.0%}." if label in given else ""
                log.info(
                    "The hints mark about %.0f%% of %s mentions.%s", 100 * estimate, label, used
                )

    def missed(self, probabilities: Floats) -> Bools:
        """[words, labels]: the likeliest unmatched words, as many as the hints have missed.

        A model's `probabilities` [words, 1 + labels] help to rank them.
        """
        logs = np.log(probabilities + 1e-9)
        scores = self._alike + _MODEL_WEIGHT * (logs[:, 1:] - logs[:, :1])
        missed = np.zeros_like(self._matched)
        unmatched = ~self._matched.any(axis=1)
        for label, share in enumerate(self.shares):
            words = np.flatnonzero(self._open[:, label] & unmatched)
            count = round(min(self._matched[:, label].sum() * (1 - share) / share, len(words) / 2))
            missed[words[np.argsort(-scores[words, label], kind="stable")[:count]], label] = True
        return missed
