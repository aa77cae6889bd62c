"""Forward-backward on probabilities that are rescaled at each word (Rabiner, 1989).

It needs one exponential for each tag, where logarithms need one for each transition. It gives up
on a sequence as soon as a reachable tag comes near underflow, since later words could favour that
tag by as much again. So whatever it does return is exact.
"""

import math

import numpy as np

from hintner.arrays import Bools, Doubles, Floats, Ints
from hintner.crf.kernels.compiling import kernel
from hintner.crf.lattice import Indices

# The smallest mass times the factor of the lowest transition is far from float64's limits.
SMALLEST_MASS = 1e-180
LARGEST_TRANSITION = 60.0


@kernel
def forward_backward(
    scores: Floats,
    allowed: Bools,
    offsets: Ints,
    order: Indices,
    band_starts: Indices,
    band_ends: Indices,
    steps: Doubles,
    closings: Doubles,
    weights: Doubles,
    log_partition: Doubles,
    forward: Doubles,
    marginals: Floats,
    counts: Doubles,
) -> None:
    """Fill in the last four arguments, which start as zeros.

    `steps` and `closings` come exponentiated. `forward`, [words, tags], gets each tag's
    probability given the words so far. `counts` is [tags + 1, places + 1]. A sequence that was
    given up on, or has no path, gets a `log_partition` of NaN and counts nothing.
    """
    tags = scores.shape[1]
    longest = 0
    for sequence in range(len(offsets) - 1):
        longest = max(longest, offsets[sequence + 1] - offsets[sequence])
    incoming = np.empty((longest, tags))  # [word of the sequence, place]

    for sequence in range(len(offsets) - 1):
        words = slice(offsets[sequence], offsets[sequence + 1])
        if words.start == words.stop:
            continue
        log_partition[sequence] = _forward(
            scores[words], allowed[words], order, band_starts, band_ends, steps, closings,
            incoming, forward[words],
        )  # fmt: skip
        if not math.isnan(log_partition[sequence]):
            _backward(
                forward[words], incoming, order, band_starts, band_ends, steps, closings,
                weights[sequence], marginals[words], counts,
            )  # fmt: skip

    # The backward pass leaves out this factor, which is the same at every word.
    for tag in range(tags):
        for place in range(tags):
            counts[tag, place] *= steps[tag, place]


@kernel
def _forward(
    scores: Floats,
    allowed: Bools,
    order: Indices,
    band_starts: Indices,
    band_ends: Indices,
    steps: Doubles,
    closings: Doubles,
    incoming: Doubles,
    forward: Doubles,
) -> float:
    """The log partition of one sequence, or NaN. `incoming` is `forward` before a word's scores."""
    length, tags = scores.shape
    log_partition = 0.0
    for word in range(length):
        for place in range(tags):
            incoming[word, place] = steps[tags, place] if word == 0 else 0.0
        for tag in range(tags if word > 0 else 0):
            mass = forward[word - 1, tag]
            if mass > 0.0:
                for place in range(band_starts[tag], band_ends[tag]):
                    incoming[word, place] += mass * steps[tag, place]
        log_partition += _observe(scores, allowed, order, incoming, forward, word)
        if math.isnan(log_partition):
            return math.nan

    total = 0.0
    for tag in range(tags):
        total += forward[length - 1, tag] * closings[tag]
    return log_partition + math.log(total) if total > 0.0 else math.nan


@kernel
def _observe(
    scores: Floats, allowed: Bools, order: Indices, incoming: Doubles, forward: Doubles, word: int
) -> float:
    """Weigh `incoming` by one word's scores, into `forward`. Returns the log scale, or NaN."""
    tags = len(order)
    peak = -math.inf
    for place in range(tags):
        if allowed[word, order[place]] and incoming[word, place] > 0.0:
            peak = max(peak, scores[word, order[place]])
    if peak == -math.inf:
        return math.nan

    total = 0.0
    for place in range(tags):
        tag = order[place]
        if allowed[word, tag] and incoming[word, place] > 0.0:
            mass = incoming[word, place] * math.exp(scores[word, tag] - peak)
            if mass < SMALLEST_MASS:
                return math.nan
            forward[word, tag] = mass
            total += mass
    for tag in range(tags):
        forward[word, tag] *= 1.0 / total
    return peak + math.log(total)


@kernel
def _backward(
    forward: Doubles,
    incoming: Doubles,
    order: Indices,
    band_starts: Indices,
    band_ends: Indices,
    steps: Doubles,
    closings: Doubles,
    weight: float,
    marginals: Floats,
    counts: Doubles,
) -> None:
    """Hand each tag's marginal back to its predecessors, in proportion to what they sent it."""
    length, tags = forward.shape
    marginal = np.empty(tags)
    gain = np.empty(tags)  # [places]: the marginal for each unit of incoming mass

    total = 0.0
    for tag in range(tags):
        total += forward[length - 1, tag] * closings[tag]
    for tag in range(tags):
        marginal[tag] = forward[length - 1, tag] * closings[tag] / total
        counts[tag, tags] += weight * marginal[tag]

    for word in range(length - 1, -1, -1):
        for place in range(tags):
            probability = marginal[order[place]]
            marginals[word, order[place]] = probability
            gain[place] = probability / incoming[word, place] if probability > 0.0 else 0.0
        for tag in range(tags if word > 0 else 0):
            mass = forward[word - 1, tag]
            onward = 0.0
            if mass > 0.0:
                for place in range(band_starts[tag], band_ends[tag]):
                    onward += steps[tag, place] * gain[place]
                    counts[tag, place] += weight * mass * gain[place]
            marginal[tag] = mass * onward

    for place in range(tags):
        counts[tags, place] += weight * marginal[order[place]]
