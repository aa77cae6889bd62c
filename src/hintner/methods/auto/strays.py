"""Setting aside the terms that the text shows to be something other than their label."""

import numpy as np

from hintner.arrays import maximum_over, numbered
from hintner.methods.auto.beliefs import Beliefs
from hintner.methods.auto.likeness import Likeness
from hintner.progress import log

# A label's terms can judge each other only if there are enough, with enough in common. The second
# is the median term's distance from the mean word, in standard deviations.
_FEWEST_TERMS, _LEAST_TYPICAL = 10, 1.0
# As shares of that distance: too little like its own label, and so little that another label's
# lead counts.
_UNLIKE, _DOUBTFUL, _LEAD = 0.12, 0.5, 0.6
_SHOWN = 8
_STRAYS_OF_A_WRONG_LIST = 1 / 3


def without_strays(beliefs: Beliefs, likeness: Likeness) -> Beliefs:
    """Without the strings that are unlike their label's others, or far more like another's.

    A network would learn them by heart, and one ordinary word can outnumber all real matches.
    """
    if not len(beliefs.ranges):
        return beliefs
    _, places = beliefs.evidence.spellings
    words = (tuple(places[first:end].tolist()) for first, end in beliefs.ranges.tolist())
    _, term_of = numbered(words)
    counts = np.bincount(term_of)
    # A term is as good as its most telling word: "of" says nothing of "loss of appetite".
    best = maximum_over(likeness.by_vector(beliefs.words()), beliefs.ranges)
    means = np.column_stack([np.bincount(term_of, column) / counts for column in best.T])
    typical = np.full(means.shape[1], np.inf)
    for label, has_it in enumerate(beliefs.labels.T):
        if len(terms := np.unique(term_of[has_it])) >= _FEWEST_TERMS:
            typical[label] = np.quantile(
                means[terms, label], 0.5, weights=counts[terms] ** 0.5, method="inverted_cdf"
            )
    typical[typical < _LEAST_TYPICAL] = np.inf
    shares = (means / typical)[term_of]
    own = np.where(beliefs.labels, np.where(np.isinf(typical), 1, shares), -np.inf).max(axis=1)
    other = np.where(beliefs.labels, -np.inf, shares).max(axis=1)
    stray = (own < _UNLIKE) | (own < _DOUBTFUL) & (other > own + _LEAD)
    if stray.any():
        strays = np.bincount(term_of[stray])
        commonest = np.argsort(-strays, kind="stable")[: min(_SHOWN, np.count_nonzero(strays))]
        examples = beliefs.ranges[[np.argmax(term_of == term) for term in commonest]].tolist()
        log.warning(
            "Matches set aside as unlike the others of their label (%s), such as: %s",
            f"{stray.sum():,}",
            ", ".join(beliefs.evidence.text_of(first, end) for first, end in examples),
        )
    for name, has_it in zip(beliefs.evidence.scheme.labels, beliefs.labels.T, strict=True):
        if has_it.any() and (share := stray[has_it].mean()) > _STRAYS_OF_A_WRONG_LIST:
            warn_of_wrong_list(name, f"{share:.0%} of its matches are unlike the others")
    return beliefs.keeping(~stray)


def warn_of_wrong_list(label: str, reason: str) -> None:
    """Say why, and where to look."""
    log.warning(
        "The list for %r looks wrong: %s. It may hold ordinary words, or too few terms. "
        "`hintner check` shows which match most.",
        label,
        reason,
    )
