"""A head with its CRF on frozen vectors: teaching it a lattice, and asking what it finds."""

from collections.abc import Iterator
from copy import deepcopy

import numpy as np
import torch
from torch import nn

from hintner.arrays import Bools, Floats, Ints
from hintner.crf import TagScheme, forward_backward, viterbi
from hintner.crf.scheme import ROLES
from hintner.hints.evidence import Evidence
from hintner.methods.loop import Batch, in_order
from hintner.methods.vectors import WordVectors
from hintner.networks.crf import Crf
from hintner.networks.head import Head
from hintner.tagger.decoders import CrfDecoder


class CrfModel(nn.Module):
    """Word vectors in, tag paths out."""

    def __init__(self, scheme: TagScheme, vectors: WordVectors) -> None:
        super().__init__()
        self.head = Head(vectors.mean, vectors.spread, scheme.size)
        self.crf = Crf(scheme)

    def loss(self, vectors: WordVectors, batch: Batch, allowed: Bools) -> torch.Tensor:
        """The negative log probability of the paths in `allowed` [all words, tags], by word."""
        scores = self.head(vectors.of(batch), batch.offsets)
        return self.crf.loss(scores, batch.offsets, allowed[batch.words]) / len(scores)

    def scores(self, vectors: WordVectors, evidence: Evidence) -> Floats:
        """[words, tags] for all the evidence."""
        with torch.no_grad():
            return np.concatenate(
                [
                    self.head(vectors.of(batch), batch.offsets).numpy()
                    for batch in in_order(evidence.sequences, 1024)
                ]
            )

    def spans(self, scores: Floats, evidence: Evidence, allowed: Bools) -> Ints:
        """[spans, 3]: those of the best allowed path."""
        paths = [viterbi(*lattice) for lattice in self._lattices(scores, evidence, allowed)]
        return evidence.scheme.spans(np.concatenate(paths))

    def class_probabilities(self, scores: Floats, evidence: Evidence, allowed: Bools) -> Floats:
        """[words, 1 + labels]: each word's probability of being outside, and in each label."""
        edges = [0, *range(1, evidence.scheme.size, ROLES)]
        return np.concatenate(
            [
                np.add.reduceat(forward_backward(*lattice).marginals, edges, axis=1)
                for lattice in self._lattices(scores, evidence, allowed)
            ]
        )

    def tempered(self, temperature: float) -> "CrfModel":
        """A copy in which the score of every path is divided by the temperature."""
        copy = deepcopy(self)
        for weights in (*copy.head.score.parameters(), copy.crf.weights):
            weights.data /= temperature
        return copy

    def decoder(self) -> CrfDecoder:
        """The transitions, as a model folder stores them."""
        return CrfDecoder(transitions=self.crf.weights.tolist())

    def _lattices(
        self, scores: Floats, evidence: Evidence, allowed: Bools
    ) -> Iterator[tuple[Floats, Floats, Ints, Bools]]:
        transitions = self.crf.transitions()
        for batch in in_order(evidence.sequences, 16_384):
            yield scores[batch.words], transitions, batch.offsets, allowed[batch.words]
