"""The F1 whose change rewards the agent: on `--dev`, on held-out gold, or on held-out matches."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from hintner.arrays import Bools, Ints, indices_of
from hintner.crf.scheme import OUTSIDE, TagScheme
from hintner.methods.partial_training import Learner, Trainer

_FEWEST_GOLD_SEQUENCES = 5


class Yardstick(NamedTuple):
    """What is measured, the [words] that must not be taught meanwhile, and the measurement."""

    name: str
    held_out: Bools
    measure: Callable[[Learner], float]
    is_gold: bool = True


def yardstick_of(trainer: Trainer) -> Yardstick:
    """The best that the hints afford."""
    evidence, dev = trainer.run.evidence, trainer.run.dev
    held_out = np.zeros(len(evidence), dtype=bool)
    if dev is not None:
        return Yardstick("F1 on --dev", held_out, lambda learner: learner.f1_on(dev))
    with_spans = trainer.sequences_with(evidence.gold & ~evidence.allowed[:, OUTSIDE])
    is_gold = len(with_spans) >= _FEWEST_GOLD_SEQUENCES
    if is_gold:
        name, judged = "F1 on held-out gold", evidence.gold
        groups = [with_spans, np.setdiff1d(trainer.sequences_with(judged), with_spans)]
    else:
        name, judged = "agreement with held-out matches", trainer.distant.words_of()
        groups = [trainer.sequences_with(judged)]
    random = np.random.default_rng(trainer.seed)
    share = trainer.run.settings.partial_rl.held_out_share
    numbers = np.concatenate([random.permutation(g)[: math.ceil(share * len(g))] for g in groups])
    held_out[indices_of(evidence.sequences[numbers], evidence.sequences[numbers + 1])] = True
    allowed = trainer.distant.allowed | ~judged[:, None]
    return Yardstick(name, held_out, partial(_f1_on_lattice, trainer, numbers, allowed), is_gold)


def _f1_on_lattice(trainer: Trainer, numbers: Ints, allowed: Bools, learner: Learner) -> float:
    evidence = trainer.run.evidence
    counts = np.zeros(2)
    for batch, scored in learner.read(evidence, numbers):
        path = learner.path(batch, scored.scores.numpy(), evidence.on_token_edges)
        counts += count_right_and_wrong(evidence.scheme, path, allowed[batch.words])
    right, wrong = counts
    return float(2 * right / max(2 * right + wrong, 1))


def count_right_and_wrong(scheme: TagScheme, path: Ints, allowed: Bools) -> tuple[int, int]:
    """The known spans that a path has; and those that it misses, plus its forbidden ones.

    A span in a stretch that is unknown counts as neither.
    """
    firsts, ends, _ = scheme.spans(path).T
    faults = np.append(0, np.cumsum(~allowed[np.arange(len(path)), path]))
    possible = faults[ends] == faults[firsts]
    known = ~allowed[:, OUTSIDE]
    right = int((possible & known[firsts]).sum())
    missed = int((known & allowed[:, scheme.may_open].any(axis=1)).sum()) - right
    return right, missed + int((~possible).sum())
