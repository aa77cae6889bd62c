"""The CRF by its definition: every path, scored with plain loops."""

import itertools
from typing import NamedTuple

import numpy as np

from hintner.arrays import offsets_of
from hintner.crf import TagScheme

SCHEME = TagScheme(("DRUG", "DISEASE"))


class Case(NamedTuple):
    scores: np.ndarray
    transitions: np.ndarray
    offsets: np.ndarray
    allowed: np.ndarray


def random_case(seed, lengths=(4, 0, 1, 3, 2), spread=2.0, transition_spread=1.0, share=0.6):
    """Random scores, with about `share` of the tags allowed, one whole path among them."""
    random = np.random.default_rng(seed)
    tags = SCHEME.size
    scores = random.normal(0, spread, (sum(lengths), tags)).astype(np.float32)
    transitions = SCHEME.constrain(random.normal(0, transition_spread, (tags + 1, tags + 1)))
    allowed = random.random(scores.shape) < share
    path = []
    for length in lengths:
        while length:
            size = int(random.integers(0, length + 1))
            path.extend(SCHEME.span_tags(random.integers(2), size) if size else [0])
            length -= max(size, 1)
    allowed[np.arange(len(path)), path] = True
    return Case(scores, transitions, offsets_of(lengths), allowed)


def steps_of(path, tags):
    """The transitions that a path takes, from the start to the end."""
    return list(itertools.pairwise([tags, *path, tags])) if path else []


def paths_of(allowed, transitions):
    """Every path through the allowed tags of one sequence that takes no forbidden step."""
    tags = allowed.shape[1]
    choices = [np.flatnonzero(row).tolist() for row in allowed]
    legal = np.isfinite(transitions).tolist()
    return [
        path
        for path in itertools.product(*choices)
        if all(legal[before][after] for before, after in steps_of(path, tags))
    ]


def score_of(path, scores, transitions):
    """The score of one path, from arrays or from tensors."""
    emitted = sum(scores[word, tag] for word, tag in enumerate(path))
    return emitted + sum(transitions[step] for step in steps_of(path, scores.shape[1]))


def distributions(case):
    """For each sequence: its first word, its log partition, and each path's probability."""
    scores, transitions = case.scores.astype(float), case.transitions.astype(float)
    for first, end in itertools.pairwise(case.offsets):
        paths = paths_of(case.allowed[first:end], transitions)
        totals = np.array([score_of(path, scores[first:end], transitions) for path in paths], float)
        log_partition = np.logaddexp.reduce(totals)
        yield first, log_partition, dict(zip(paths, np.exp(totals - log_partition), strict=True))
