"""The Viterbi algorithm."""

import math

import numpy as np

from hintner.arrays import Bools, Doubles, Floats, Ints
from hintner.crf.kernels.compiling import kernel
from hintner.crf.lattice import Indices


@kernel
def viterbi(
    scores: Floats,
    allowed: Bools,
    offsets: Ints,
    order: Indices,
    band_starts: Indices,
    band_ends: Indices,
    steps: Doubles,
    closings: Doubles,
    path: Ints,
) -> int:
    """Fill in `path`, [words]. Returns the first sequence that has no path, or -1."""
    tags = scores.shape[1]
    longest = 0
    for sequence in range(len(offsets) - 1):
        longest = max(longest, offsets[sequence + 1] - offsets[sequence])
    best = np.empty((longest, tags))
    place_of = np.empty(tags, np.uint64)
    for place in range(tags):
        place_of[order[place]] = place

    for sequence in range(len(offsets) - 1):
        words = slice(offsets[sequence], offsets[sequence + 1])
        _forward(scores[words], allowed[words], order, band_starts, band_ends, steps, best)
        if not _trace_back(best, place_of, steps, closings, path[words]):
            return sequence
    return -1


@kernel
def _forward(
    scores: Floats,
    allowed: Bools,
    order: Indices,
    band_starts: Indices,
    band_ends: Indices,
    steps: Doubles,
    best: Doubles,
) -> None:
    """Fill in `best`, [length, tags]: the score of the best path so far to each tag."""
    length, tags = scores.shape
    incoming = steps[tags].copy()  # [places]
    for word in range(length):
        for place in range(tags):
            tag = order[place]
            score = incoming[place] + scores[word, tag]
            best[word, tag] = score if allowed[word, tag] else -math.inf
            incoming[place] = -math.inf
        for tag in range(tags):
            score = best[word, tag]
            if score > -math.inf:
                for place in range(band_starts[tag], band_ends[tag]):
                    incoming[place] = max(incoming[place], score + steps[tag, place])


@kernel
def _trace_back(
    best: Doubles, place_of: Indices, steps: Doubles, closings: Doubles, path: Ints
) -> bool:
    """Fill in one sequence's `path`, if it has one. A tie goes to the lowest tag.

    Finding the predecessors on the best path alone is cheaper than storing those of every tag.
    """
    last = len(path) - 1
    for word in range(last, -1, -1):
        peak, winner = -math.inf, 0
        for tag in range(len(closings)):
            step = closings[tag] if word == last else steps[tag, place_of[path[word + 1]]]
            if best[word, tag] + step > peak:
                peak, winner = best[word, tag] + step, tag
        if peak == -math.inf:
            return False
        path[word] = winner
    return True
