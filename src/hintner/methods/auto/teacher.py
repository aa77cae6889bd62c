"""Teaching CRFs one lattice after another, and keeping the one to hand over."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np

from hintner.arrays import Bools, Floats, Ints
from hintner.hints.abbreviations import follow_abbreviations
from hintner.methods.crf_model import CrfModel
from hintner.methods.loop import fit, one_thread, shuffled
from hintner.methods.run import Run
from hintner.methods.vectors import WordVectors
from hintner.progress import log

_BATCH_WORDS = 384


class Lesson(NamedTuple):
    """Passes over the text, within the fewest and the most steps."""

    passes: float
    fewest: int
    most: int
    rate: float = 3e-3
    gold_only: bool = False


class Teacher:
    """`model` is the latest CRF, and `best` the same or, with a dev set, the best on that."""

    model: CrfModel
    best: CrfModel

    def __init__(self, run: Run, vectors: WordVectors, dev_vectors: WordVectors | None) -> None:
        self._run, self._vectors, self._dev_vectors = run, vectors, dev_vectors
        self._best_f1 = -1.0

    def teach(self, title: str, lattice: Bools, lesson: Lesson, *, afresh: bool = True) -> None:
        """Train a new model, or a copy of the latest, on the paths of `lattice` [words, tags]."""
        evidence, vectors = self._run.evidence, self._vectors
        sequences = evidence.sequences
        chosen = np.flatnonzero(evidence.gold[sequences[:-1]] | (not lesson.gold_only))
        steps = lesson.passes * np.diff(sequences)[chosen].sum() / _BATCH_WORDS
        model = CrfModel(evidence.scheme, vectors) if afresh else deepcopy(self.model)
        with one_thread():
            fit(
                title,
                model,
                shuffled(sequences, _BATCH_WORDS, self._run.random, chosen),
                lambda batch: model.loss(vectors, batch, lattice),
                int(np.clip(steps, lesson.fewest, lesson.most)),
                lesson.rate,
            )
        self.model = model
        self._keep_if_best(title)

    def spans(self, lattice: Bools) -> Ints:
        """[spans, 3]: the latest model's best path through a lattice."""
        evidence = self._run.evidence
        return self.model.spans(self.model.scores(self._vectors, evidence), evidence, lattice)

    def probabilities(self) -> Floats:
        """[words, 1 + labels]: what the latest model makes of each word, given the firm hints."""
        evidence = self._run.evidence
        scores = self.model.scores(self._vectors, evidence)
        return self.model.class_probabilities(scores, evidence, evidence.allowed)

    def _keep_if_best(self, title: str) -> None:
        dev, f1 = self._run.dev, 0.0
        if dev is not None and self._dev_vectors is not None:
            scores = self.model.scores(self._dev_vectors, dev.evidence)
            spans = self.model.spans(scores, dev.evidence, dev.evidence.on_token_edges)
            found = zip(dev.evidence.layouts, dev.evidence.spans_by_document(spans), strict=True)
            f1 = dev.judge([follow_abbreviations(layout, spans) for layout, spans in found]).f1
            log.info("%s: F1 %.1f on dev.", title, 100 * f1)
        if f1 >= self._best_f1:
            self.best, self._best_f1 = self.model, f1
