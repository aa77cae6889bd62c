"""Mining quality phrases: strings of the user's text that may be entities of some type.

As in AutoPhrase (Shang et al., 2018), frequent n-grams are ranked by a classifier whose positives
come from a list and whose negatives are all the rest. Here the positives are the mentions that the
hints mark, and no part-of-speech tagger or stop-word list ties it to a language.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hintner.arrays import Bools, Doubles, Ints, indices_of, numbered
from hintner.crf.scheme import OUTSIDE
from hintner.hints.evidence import Evidence
from hintner.progress import log

_LONGEST = 6
_FEWEST_OCCURRENCES = 3
# Phrases are taken from the best down, until they would have found this share of the known ones…
_RECALL = 0.9
# …or until they cover this share of the unmarked words, since the rest must teach what is outside.
_LARGEST_SHARE = 0.3
_SMOOTHING = 5
_SHOWN = 8


class _Candidates(NamedTuple):
    """Each occurrence's range of words and candidate `number`, and each candidate's statistics."""

    firsts: Ints
    ends: Ints
    numbers: Ints
    examples: Ints  # One occurrence.
    counts: Ints
    cohesion: Doubles  # Pointwise mutual information at the weakest joint.

    def mean(self, values: Doubles | Bools) -> Doubles:
        """[occurrences] to [candidates]."""
        return np.bincount(self.numbers, values, len(self.counts)) / self.counts


def mine_phrases(evidence: Evidence) -> Bools:
    """[words]: whether a quality phrase covers the word."""
    marked = ~evidence.allowed[:, OUTSIDE]
    marked[indices_of(*evidence.matches.T)] = True
    found = _candidates(evidence)
    running = np.append(0, marked.cumsum())
    known = found.mean(running[found.ends] - running[found.firsts] == found.ends - found.firsts)
    positive = known >= 0.5
    if not positive.any():
        positive = known > 0
    covered = np.zeros(len(evidence), dtype=bool)
    if not positive.any() or positive.all():
        return covered
    quality = _fitted(np.column_stack(list(_features(evidence, found, positive))), positive)

    best = np.full(len(evidence), -np.inf)  # [words]: the quality of the best phrase over each
    lengths = found.ends - found.firsts
    np.maximum.at(
        best, indices_of(found.firsts, found.ends), quality[found.numbers].repeat(lengths)
    )
    too_low = np.quantile(best[~marked], 1 - _LARGEST_SHARE, method="higher")
    # Where known mentions stand far apart, what is likelier than not must still get in.
    enough = min(float(np.quantile(quality[positive], 1 - _RECALL)), 0)
    lowest = max(enough, np.nextafter(too_low, np.inf))
    covered = best >= lowest
    new = np.flatnonzero(~positive & (quality >= lowest))
    shown = found.examples[new[np.argsort(-quality[new], kind="stable")[:_SHOWN]]]
    examples = map(evidence.text_of, found.firsts[shown], found.ends[shown])
    log.info(
        "Mined %s new phrases, which cover %.0f%% of the unmarked words%s",
        f"{len(new):,}",
        100 * covered[~marked].mean(),
        f", such as: {', '.join(examples)}" if len(new) else ".",
    )
    return covered


def _candidates(evidence: Evidence) -> _Candidates:
    """Every word, and every frequent n-gram within a sequence. Neither starts or ends in a mark."""
    vocabulary, kinds = evidence.vocabulary
    total = len(kinds)
    wordlike = np.array([any(map(str.isalnum, word)) for word in vocabulary])[kinds]
    limits = evidence.sequences[1:].repeat(np.diff(evidence.sequences))
    starts, grams = np.arange(total), np.zeros(total, np.int64)
    frequencies: list[Ints] = []  # For each length, [words]: the count of the n-gram from there.
    parts, taken = [], 0
    for length in range(1, _LONGEST + 1):
        fits = starts + length <= limits[starts]
        starts = starts[fits]
        longer = grams[fits] * len(vocabulary) + kinds[starts + length - 1]
        _, grams, counts = np.unique(longer, return_inverse=True, return_counts=True)
        frequencies.append(np.zeros(total, np.int64))
        frequencies[-1][starts] = counts[grams]
        frequent = counts[grams] >= _FEWEST_OCCURRENCES
        kept = (frequent | (length == 1)) & wordlike[starts] & wordlike[starts + length - 1]
        firsts = starts[kept]
        chance = [
            frequencies[cut - 1][firsts] * frequencies[length - cut - 1][firsts + cut] / total
            for cut in range(1, length)
        ]
        seen = frequencies[-1][firsts]
        cohesion = np.log(seen / np.max(chance or [seen], axis=0))
        parts.append((firsts, firsts + length, taken + grams[kept], cohesion))
        taken += len(counts)
        starts, grams = starts[frequent], grams[frequent]
    firsts, ends, ids, cohesion = map(np.concatenate, zip(*parts, strict=True))
    _, examples, numbers, counts = np.unique(ids, True, True, True)
    return _Candidates(firsts, ends, numbers, examples, counts, cohesion[examples])


def _features(evidence: Evidence, found: _Candidates, positive: Bools) -> Iterator[Doubles]:
    """[candidates] each: how much a trait speaks for a mention, going by the other candidates."""
    vocabulary, kinds = evidence.vocabulary
    first, last = kinds[found.firsts], kinds[found.ends - 1]
    lengths = found.ends - found.firsts
    before, after = np.roll(kinds, 1) + 1, np.roll(kinds, -1) + 1
    before[evidence.sequences[:-1]] = after[evidence.sequences[1:] - 1] = 0
    _, shapes = numbered(_shape(word) for layout in evidence.layouts for word in layout.words())
    commonness = np.log2(np.bincount(kinds)).astype(np.int64)
    traits = [
        before[found.firsts],
        after[found.ends - 1],
        first,
        last,
        numbered(word[:3] for word in vocabulary)[1][first],
        numbered(word[-3:] for word in vocabulary)[1][last],
        shapes[found.firsts],
        commonness[first] * 2 + (lengths > 1),
        commonness[last] * 2 + (lengths > 1),
        np.rint(found.cohesion).astype(np.int64)[found.numbers] * (_LONGEST + 1) + lengths,
    ]
    prior = positive.mean()
    for trait in traits:
        values = np.unique(trait, return_inverse=True)[1]
        # Each candidate has one vote, spread over its occurrences, and none on itself.
        votes = 1 / found.counts[found.numbers]
        pairs = np.unique(found.numbers * len(values) + values, return_inverse=True)[1]
        ayes, everyone = (
            np.bincount(values, weights)[values] - np.bincount(pairs, weights)[pairs]
            for weights in (votes * positive[found.numbers], votes)
        )
        yield found.mean(np.log((ayes / prior + _SMOOTHING) / (everyone + _SMOOTHING)))


def _fitted(features: Doubles, positive: Bools) -> Doubles:
    """[candidates]: the logits of a ridge logistic regression, found by Newton's method."""
    inputs = np.column_stack([features, np.ones(len(features))])
    weights = np.zeros(inputs.shape[1])
    for _ in range(12):
        chances = (1 + np.tanh(inputs @ weights / 2)) / 2
        curvature = (inputs.T * chances * (1 - chances)) @ inputs + np.eye(len(weights))
        weights += np.linalg.solve(curvature, inputs.T @ (positive - chances) - weights)
    logits: Doubles = inputs @ weights
    return logits


def _shape(word: str) -> str:
    kinds = word.istitle(), word.isupper(), word.isdigit(), word.isalpha(), word.isascii()
    return f"{kinds}{min(len(word) // 3, 4)}"
