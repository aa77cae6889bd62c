"""Teaching the answers of `hintner review` to networks that have learned the other hints."""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial

import numpy as np

from hintner.arrays import Bools
from hintner.crf import OUTSIDE, viterbi
from hintner.hints.evidence import Evidence, Verdict
from hintner.methods.auto.adjusting import Adjuster, Opinion
from hintner.methods.auto.beliefs import Beliefs
from hintner.methods.auto.learned import Learned
from hintner.methods.loop import fit, one_thread, shuffled
from hintner.methods.run import Run

_BATCH_WORDS = 384
_FEWEST_STEPS, _MOST_STEPS = 150, 500
_RATE = 2e-3
# An answered passage is seen this many more times than any other.
_REPEATS = 3
# In log odds. A network that is taught the best path tags a little more than that path does.
_CAUTION = 0.4
_DECISIVE = 100.0


def correct(run: Run, learned: Learned) -> Learned:
    """The networks after the run's verdicts, if it has any."""
    evidence, verdicts = run.evidence, run.evidence.verdicts
    if not verdicts:
        return learned
    opinion = Adjuster(evidence, learned).adjusted(verdicts)
    return retaught(evidence, learned, verdicts, opinion, run.random)


def retaught(
    evidence: Evidence,
    learned: Learned,
    verdicts: Sequence[Verdict],
    opinion: Opinion,
    random: np.random.Generator,
) -> Learned:
    """Copies of the networks, after about one pass over the best path of the adjusted opinion."""
    lattice, sequences = corrected_lattice(evidence, verdicts, opinion), evidence.sequences
    answered = np.unique(sequences.searchsorted([each.first for each in verdicts], "right") - 1)
    numbers = np.append(np.arange(len(sequences) - 1), answered.repeat(_REPEATS))
    steps = int(np.clip(len(evidence) / _BATCH_WORDS, _FEWEST_STEPS, _MOST_STEPS))
    models = [deepcopy(model) for model in learned.models]
    for model in models:
        batches = shuffled(sequences, _BATCH_WORDS, random, numbers)
        loss = partial(model.loss, learned.vectors, allowed=lattice)
        with one_thread():
            fit("Learning the answers", model, batches, loss, steps, _RATE)
    return learned._replace(models=models)


def corrected_lattice(evidence: Evidence, verdicts: Sequence[Verdict], opinion: Opinion) -> Bools:
    """[words, tags]: the best path that has every confirmed span, and none that was denied."""
    scheme, scores = evidence.scheme, opinion.scores.copy()
    scores[:, OUTSIDE] += _CAUTION
    # Scores, unlike a mask, cannot leave a passage without a path.
    for first, end, label, exact, yes in verdicts:
        if exact and yes:
            scores[np.arange(first, end), scheme.span_tags(label, end - first)] += _DECISIVE
        elif not exact and not yes:
            scores[first:end, scheme.tags_of(label)] -= _DECISIVE
    spans = scheme.spans(viterbi(scores, opinion.transitions, evidence.sequences, evidence.allowed))
    rejected = {verdict[:3] for verdict in verdicts if verdict.exact and not verdict.yes}
    kept = np.array([tuple(span) not in rejected for span in spans.tolist()], dtype=bool)
    return Beliefs.of_gold(evidence).adding(spans[kept]).with_abbreviations().lattice()
