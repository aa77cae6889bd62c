"""How many of a label's mentions the hints mark, and which words they may have missed."""

from collections.abc import Mapping

import numpy as np

from hintner.arrays import Bools, Floats, Ints
from hintner.hints.evidence import UNANSWERED, YES, Evidence
from hintner.methods.auto.beliefs import sum_over
from hintner.methods.auto.likeness import Likeness
from hintner.methods.auto.strays import warn_of_wrong_list
from hintner.progress import log

_LOWEST, _HIGHEST = 0.02, 0.95
# Even among the surest words, some are no mentions.
_TRUE_OF_SUREST = 0.92
# A label stands apart if, down to this quantile of its matches, they thin out no more than this.
_TAIL, _STILL_DENSE = 0.05, 0.85
# The median match of a sound list is well above the mean word, by this many deviations or more.
_LEAST_LIKENESS = 0.2
_MODEL_WEIGHT = 0.25
# The estimate from likeness is as good as one from this many counted mentions.
_WORTH_OF_LIKENESS = 50


class Coverage:
    """`shares` [labels] is the share of matched words among those that surely are mentions.

    Those are the words that are more like the label than its median match is. Since no word is
    judged by itself, a missed mention gets there as easily as a listed one. Gold and
    yes/no answers measure the share directly, and outweigh that estimate as they grow.
    """

    def __init__(
        self, evidence: Evidence, likeness: Likeness, matched: Bools, given: Mapping[str, float]
    ) -> None:
        self._matched = matched
        self.alike = likeness.by_vector(matched)
        self._open = evidence.classes[:, 1:] & evidence.classes[:, :1]
        self.shares = np.ones(matched.shape[1])
        self.estimates: dict[str, float] = {}
        for index in np.flatnonzero(matched.any(axis=0)).tolist():
            label = evidence.scheme.labels[index]
            alike, is_match = self.alike[:, index], matched[:, index]
            possible = self._open[:, index] | is_match
            shares, weights = zip(
                (_share_by_likeness(alike[possible], is_match[possible]), _WORTH_OF_LIKENESS),
                _share_by_gold(evidence, is_match, index),
                _share_by_answers(evidence, is_match, index),
                strict=True,
            )
            estimate = np.average(np.clip(shares, _LOWEST, _HIGHEST), weights=weights)
            self.shares[index] = given.get(label, estimate)
            if np.median(alike[is_match]) < _LEAST_LIKENESS:
                warn_of_wrong_list(label, "its matches have little in common")
            else:
                self.estimates[label] = float(estimate)
                used = f" Going by your {given[label]:.0%}." if label in given else ""
                log.info(
                    "The hints mark about %.0f%% of %s mentions.%s", 100 * estimate, label, used
                )

    def missed(self, probabilities: Floats) -> Bools:
        """[words, labels]: the likeliest unmatched words, as many as the hints have missed.

        A model's `probabilities` [words, 1 + labels] help to rank them.
        """
        logs = np.log(probabilities + 1e-9)
        scores = self.alike + _MODEL_WEIGHT * (logs[:, 1:] - logs[:, :1])
        missed = np.zeros_like(self._matched)
        unmatched = ~self._matched.any(axis=1)
        for label, share in enumerate(self.shares):
            words = np.flatnonzero(self._open[:, label] & unmatched)
            count = round(min(self._matched[:, label].sum() * (1 - share) / share, len(words) / 2))
            missed[words[np.argsort(-scores[words, label], kind="stable")[:count]], label] = True
        return missed


def _share_by_likeness(alike: Floats, is_match: Bools) -> float:
    """The share of matches among the words that are as like the label as its median match.

    If matches stay dense down to the last of them, the label stands apart from other words. All of
    that stretch is then counted, which takes in mentions of a kind that the list lacks.
    """
    bars = np.quantile(alike[is_match], [0.5, _TAIL])
    surest, nearly_all = (float(is_match[alike >= bar].mean()) for bar in bars)
    return nearly_all if nearly_all >= _STILL_DENSE * surest else surest / _TRUE_OF_SUREST


def _share_by_gold(evidence: Evidence, is_match: Bools, label: int) -> tuple[float, int]:
    """How dense matches are in other text against mentions in the gold, and how many those are."""
    may_be, outside = evidence.classes[:, 1 + label], evidence.classes[:, 0]
    marked = may_be & ~outside
    judged = evidence.gold & ~(may_be & outside)
    if not marked.any() or judged.all():
        return 0, 0
    mentions = marked & evidence.allowed[:, evidence.scheme.may_open].any(axis=1)
    return is_match[~judged].mean() / marked[judged].mean(), int(mentions.sum())


def _share_by_answers(evidence: Evidence, is_match: Bools, label: int) -> tuple[float, int]:
    """The same from the answered rows, if they have a "no". A "yes" may stand for many mentions."""
    rows = np.column_stack([evidence.documents[:-1], evidence.documents[1:]])
    answers = evidence.answers[:, label]
    used = (
        (answers != UNANSWERED) & (sum_over(evidence.gold, rows) == 0) & (rows[:, 1] > rows[:, 0])
    )
    yes, lengths = answers[used] == YES, np.diff(rows[used])[:, 0]
    if yes.all() or not yes.any():
        return 0, 0
    share = _density(sum_over(is_match, rows[used]) > 0, lengths) / _density(yes, lengths)
    return share, min(yes.sum(), (~yes).sum())


def _density(has_any: Bools, lengths: Ints) -> float:
    """The mentions a word that, strewn at random, would land in as many rows as have any."""
    densities = np.geomspace(1e-7, 10, 200)
    rows_with_any = [-np.expm1(-density * lengths).sum() for density in densities]
    return float(np.interp(has_any.sum(), rows_with_any, densities))
