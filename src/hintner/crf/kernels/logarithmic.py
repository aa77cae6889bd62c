"""Forward-backward on logarithms: slower than `scaled`, but safe for any finite scores."""

import math

import numpy as np

from hintner.arrays import Bools, Doubles, Floats, Ints
from hintner.crf.kernels.compiling import kernel
from hintner.crf.lattice import Indices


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
    """Finish what `scaled` left: the sequences whose `log_partition` is NaN.

    Their rows of `forward` get logarithms. One with no path gets a `log_partition` of -inf.
    """
    for sequence in range(len(offsets) - 1):
        words = slice(offsets[sequence], offsets[sequence + 1])
        if not math.isnan(log_partition[sequence]):
            continue
        log_scale = _forward(
            scores[words], allowed[words], order, band_starts, band_ends, steps, forward[words]
        )
        if log_scale == -math.inf:
            log_partition[sequence] = -math.inf
            continue
        marginal = np.empty(len(order))
        log_partition[sequence] = log_scale + _close(forward[words.stop - 1], closings, marginal)
        if log_partition[sequence] > -math.inf:
            _backward(
                forward[words], marginal, order, band_starts, band_ends, steps,
                weights[sequence], marginals[words], counts,
            )  # fmt: skip


@kernel
def _forward(
    scores: Floats,
    allowed: Bools,
    order: Indices,
    band_starts: Indices,
    band_ends: Indices,
    steps: Doubles,
    forward: Doubles,
) -> float:
    """Fill in `forward`, each row less its maximum, and return the sum of those maxima."""
    length, tags = scores.shape
    peaks, totals = steps[tags].copy(), np.ones(tags)
    log_scale = 0.0
    for word in range(length):
        if word > 0:
            _gather(forward[word - 1], band_starts, band_ends, steps, peaks, totals)
        best = -math.inf
        for place in range(tags):
            tag = order[place]
            forward[word, tag] = -math.inf
            if allowed[word, tag] and peaks[place] > -math.inf:
                forward[word, tag] = peaks[place] + math.log(totals[place]) + scores[word, tag]
                best = max(best, forward[word, tag])
        if best == -math.inf:
            return -math.inf
        for tag in range(tags):
            forward[word, tag] -= best
        log_scale += best
    return log_scale


@kernel
def _gather(
    previous: Doubles,
    band_starts: Indices,
    band_ends: Indices,
    steps: Doubles,
    peaks: Doubles,
    totals: Doubles,
) -> None:
    """The mass that reaches each place, as `exp(peaks) * totals`, both [places]."""
    peaks[:] = -math.inf
    totals[:] = 0.0
    for tag in range(len(previous)):
        for place in range(band_starts[tag], band_ends[tag]):
            peaks[place] = max(peaks[place], previous[tag] + steps[tag, place])
    for tag in range(len(previous)):
        for place in range(band_starts[tag], band_ends[tag]):
            sent = previous[tag] + steps[tag, place]
            if sent > -math.inf:
                totals[place] += math.exp(sent - peaks[place])


@kernel
def _close(last: Doubles, closings: Doubles, marginal: Doubles) -> float:
    """The log of the mass that reaches the end. `marginal`, [tags], gets each tag's share."""
    peak = -math.inf
    for tag in range(len(last)):
        peak = max(peak, last[tag] + closings[tag])
    if peak == -math.inf:
        return -math.inf
    total = 0.0
    for tag in range(len(last)):
        marginal[tag] = math.exp(last[tag] + closings[tag] - peak)
        total += marginal[tag]
    for tag in range(len(last)):
        marginal[tag] /= total
    return peak + math.log(total)


@kernel
def _backward(
    forward: Doubles,
    marginal: Doubles,
    order: Indices,
    band_starts: Indices,
    band_ends: Indices,
    steps: Doubles,
    weight: float,
    marginals: Floats,
    counts: Doubles,
) -> None:
    """Hand the last word's `marginal` back through the sequence, as `scaled` does."""
    length, tags = forward.shape
    peaks, totals, gain = np.empty(tags), np.empty(tags), np.empty(tags)  # [places]
    for tag in range(tags):
        marginals[length - 1, tag] = marginal[tag]
        counts[tag, tags] += weight * marginal[tag]

    for word in range(length - 2, -1, -1):
        _gather(forward[word], band_starts, band_ends, steps, peaks, totals)
        for place in range(tags):
            probability = marginal[order[place]]
            gain[place] = probability / totals[place] if probability > 0.0 else 0.0
        for tag in range(tags):
            marginal[tag] = 0.0
            for place in range(band_starts[tag], band_ends[tag]):
                if gain[place] > 0.0:
                    sent = forward[word, tag] + steps[tag, place]
                    share = math.exp(sent - peaks[place]) * gain[place]
                    marginal[tag] += share
                    counts[tag, place] += weight * share
            marginals[word, tag] = marginal[tag]

    for place in range(tags):
        counts[tags, place] += weight * marginal[order[place]]
