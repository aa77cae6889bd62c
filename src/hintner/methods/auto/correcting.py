"""Teaching the answers of `hintner review` to networks that have learned the other hints."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np

from hintner.arrays import Bools, Floats
from hintner.crf import viterbi
from hintner.hints.evidence import Evidence, Verdict
from hintner.methods.auto.adjusting import Adjuster
from hintner.methods.auto.beliefs import Beliefs
from hintner.methods.auto.learned import Learned
from hintner.methods.crf_model import CrfModel
from hintner.methods.loop import fit, shuffled
from hintner.methods.run import Run

_BATCH_WORDS = 384
_PASSES, _FEWEST_STEPS, _MOST_STEPS = 1.0, 150, 800
_RATE = 2e-3
_DECISIVE = 30.0


def correct(run: Run, learned: Learned) -> Learned:
    """The networks after the run's verdicts, if it has any."""
    evidence = run.evidence
    if not evidence.verdicts:
        return learned
    adjuster = Adjuster(evidence, learned)
    scores = adjuster.adjusted(evidence.verdicts)
    lattice = corrected_lattice(evidence, evidence.verdicts, scores, adjuster.transitions)
    return retaught(evidence, learned, lattice, run.random)


def corrected_lattice(
    evidence: Evidence, verdicts: Sequence[Verdict], scores: Floats, transitions: Floats
) -> Bools:
    """[words, tags]: the best path by the adjusted `scores` that goes against no verdict."""
    scheme, scores = evidence.scheme, scores.copy()
    # Scores, unlike a mask, cannot leave a passage without a path.
    for first, end, label, exact, yes in verdicts:
        if exact and yes:
            scores[np.arange(first, end), scheme.span_tags(label, end - first)] += _DECISIVE
        elif not exact and not yes:
            scores[first:end, scheme.tags_of(label)] -= _DECISIVE
    spans = scheme.spans(viterbi(scores, transitions, evidence.sequences, evidence.allowed))
    rejected = {verdict[:3] for verdict in verdicts if verdict.exact and not verdict.yes}
    kept = np.array([tuple(span) not in rejected for span in spans.tolist()], dtype=bool)
    return Beliefs.of_gold(evidence).adding(spans[kept]).with_abbreviations().lattice()


def retaught(
    evidence: Evidence, learned: Learned, lattice: Bools, random: np.random.Generator
) -> Learned:
    """Copies of the networks, after a short round on the lattice."""
    steps = int(np.clip(_PASSES * len(evidence) / _BATCH_WORDS, _FEWEST_STEPS, _MOST_STEPS))

    def taught(model: CrfModel) -> CrfModel:
        fit(
            "Learning the answers",
            model,
            shuffled(evidence.sequences, _BATCH_WORDS, random),
            lambda batch: model.loss(learned.vectors, batch, lattice),
            steps,
            _RATE,
        )
        return model

    return learned._replace(models=[taught(deepcopy(model)) for model in learned.models])
