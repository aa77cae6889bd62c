"""The networks that `auto` has taught, and handing them over as one model."""

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import torch

from hintner.arrays import Ints
from hintner.encoding.encoder import Encoder
from hintner.hints.evidence import Evidence
from hintner.methods.auto.coverage import Coverage
from hintner.methods.crf_model import CrfModel
from hintner.methods.run import Run, Trained
from hintner.methods.vectors import WordVectors
from hintner.networks.head import export_mean

# Networks end up too sure, above all of spans that they taught themselves. Dividing all scores by
# this keeps the best path, and brings a span's probability near the share of such that are right.
_TEMPERATURE = 2.0


class Learned(NamedTuple):
    """The `models`, and the vectors on which they can learn more while the run lasts."""

    encoder: Encoder
    vectors: WordVectors
    dev_vectors: WordVectors | None
    models: Sequence[CrfModel]
    coverage: Coverage | None


def hand_over(run: Run, learned: Learned) -> Trained:
    """One CRF, with the mean scores and transitions of the models, tempered."""
    encoder, vectors, dev_vectors, models, coverage = learned
    models = [model.tempered(_TEMPERATURE) for model in models]
    joint = deepcopy(models[0])
    joint.crf.weights.data = torch.stack([model.crf.weights.data for model in models]).mean(0)

    def found(evidence: Evidence, its_vectors: WordVectors) -> Ints:
        scores = models[0].scores(its_vectors, evidence)
        for model in models[1:]:
            scores += model.scores(its_vectors, evidence)
        scores /= len(models)
        return joint.spans(scores, evidence, evidence.on_token_edges)

    return Trained(
        encoder,
        export_mean([model.head for model in models]),
        joint.decoder(),
        found(run.evidence, vectors),
        follows_abbreviations=True,
        found_in_dev=found(run.dev.evidence, dev_vectors) if run.dev and dev_vectors else None,
        likeness=coverage.alike if coverage else None,
        coverage=coverage.estimates if coverage else {},
    )
