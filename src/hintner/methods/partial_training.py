"""Training a partial CRF on gold and distant sentences, any of which can be left out."""

import math
from collections.abc import Callable, Iterator
from copy import deepcopy
from importlib.metadata import version
from statistics import fmean

import numpy as np
import torch
from torch import Tensor, nn

from hintner.arrays import Bools, Floats, Ints
from hintner.crf import TagScheme, viterbi
from hintner.hints.distant import DistantSet
from hintner.hints.evidence import Evidence
from hintner.methods.loop import (
    Batch,
    in_order,
    of_like_lengths,
    record_curve,
    repeatable,
    take_steps,
)
from hintner.methods.partial_scorers import Scored, Scorer, blueprint_of
from hintner.methods.resuming import Notebook, fingerprint, resumable
from hintner.methods.run import LstmRun, Run, Trained, Validation
from hintner.networks.crf import Crf
from hintner.progress import log
from hintner.tagger.decoders import CrfDecoder

_CLIP = 5
_MOMENTUM = 0.9
# A few sentences are gone through several times an epoch, or they would teach nothing.
_FEWEST_STEPS_AN_EPOCH = 12


class Learner(nn.Module):
    """A scorer with its CRF."""

    def __init__(self, scorer: Scorer, scheme: TagScheme) -> None:
        super().__init__()
        self.scorer = scorer
        self.crf = Crf(scheme)

    def loss(self, batch: Batch, allowed: Bools) -> Tensor:
        """Equation 4 for `allowed` [all words, tags], and the scorer's own loss, by sequence."""
        _, scores, own_loss = self.scorer.read(batch)
        loss = self.crf.loss(scores, batch.offsets, allowed[batch.words]) + own_loss
        return loss / len(batch.numbers)

    def read(
        self, evidence: Evidence, numbers: Ints, dev: bool = False
    ) -> Iterator[tuple[Batch, Scored]]:
        """The outputs for the sequences with these numbers, the shortest first."""
        by_length = numbers[np.diff(evidence.sequences)[numbers].argsort(kind="stable")]
        for batch in in_order(evidence.sequences, 1024, by_length):
            with torch.no_grad():
                scored = self.scorer.read(batch, dev)
            yield batch, scored

    def path(self, batch: Batch, scores: Floats, allowed: Bools) -> Ints:
        """[words of the batch]: the best tags among `allowed` [all words, tags]."""
        return viterbi(scores, self.crf.transitions(), batch.offsets, allowed[batch.words])

    def spans(self, evidence: Evidence, dev: bool = False) -> Ints:
        """[spans, 3]: what it finds in the training text, or in the dev text."""
        path = np.empty(len(evidence), np.int64)
        for batch, scored in self.read(evidence, np.arange(len(evidence.sequences) - 1), dev):
            path[batch.words] = self.path(batch, scored.scores.numpy(), evidence.on_token_edges)
        return evidence.scheme.spans(path)

    def f1_on(self, dev: Validation) -> float:
        """Its score on `--dev`."""
        return dev.judge(dev.evidence.spans_by_document(self.spans(dev.evidence, dev=True))).f1


class Trainer:
    """Trains learners on one run's text. `key` stands for all that they depend on."""

    def __init__(self, run: Run | LstmRun, distant: DistantSet) -> None:
        self.run, self.distant = run, distant
        self.seed = int(run.random.integers(2**62))
        self._blueprint = blueprint_of(run)
        self.recipe = self._blueprint.recipe
        self._annotated = run.evidence.gold | distant.words_of()
        self.key = fingerprint(
            (version("hintner"), version("torch"), self.seed, run.evidence.scheme.labels),
            (self._blueprint.key, self.recipe, run.settings.partial),
            [layout.text for layout in run.evidence.layouts],
            *(run.evidence.sequences, distant.allowed, self._annotated),
            run.dev and (run.dev.documents, [each.tokens for each in run.dev.documents]),
            run.dev and run.dev.evidence.answers,
        )

    def fit(self, title: str, left_out: Bools) -> Learner:
        """A new learner, taught all but the words `left_out`. With `--dev`, at its best epoch."""
        dev, epochs, decay = self.run.dev, self.recipe.epochs, self.run.settings.partial.decay
        with repeatable(self.seed):
            learner = Learner(self._blueprint.make(), self.run.evidence.scheme).eval()
        optimiser = self.optimiser(learner, self.recipe.rate)
        # The curves are in the checkpoint, so that a resumed run has them whole.
        best = Notebook(f1=-1.0, losses=[], scores=[])
        key = fingerprint(self.key, left_out)
        parts = learner, optimiser, best
        for epoch, advance in resumable(title, self.run.cache, key, epochs, *parts):
            share = 1 - (epoch - 1) / epochs if decay is None else 1 / (1 + decay * (epoch - 1))
            optimiser.param_groups[0]["lr"] = share * self.recipe.rate
            random = np.random.default_rng([self.seed, epoch])
            if losses := self.teach(learner, optimiser, left_out, random, advance, full=True):
                best["losses"].append(fmean(losses))
            if dev is not None:
                f1 = learner.f1_on(dev)
                best["scores"].append(100 * f1)
                if f1 >= best["f1"]:
                    best.update(f1=f1, epoch=epoch, weights=deepcopy(learner.state_dict()))
        record_curve(title, "loss", best["losses"])
        record_curve(title, "F1 on --dev", best["scores"])
        if dev is not None:
            learner.load_state_dict(best["weights"])
            log.info(
                "%s: F1 on --dev is %.1f, at epoch %d.", title, 100 * best["f1"], best["epoch"]
            )
        return learner

    def optimiser(self, learner: Learner, rate: float) -> torch.optim.Optimizer:
        """One of the kind that the settings name."""
        kind = self.run.settings.partial.optimiser
        if kind == "sgd":
            return torch.optim.SGD(learner.parameters(), rate, _MOMENTUM)
        if kind == "rmsprop":
            return torch.optim.RMSprop(learner.parameters(), rate)
        return torch.optim.Adam(learner.parameters(), rate, fused=True)

    def teach(
        self,
        learner: Learner,
        optimiser: torch.optim.Optimizer,
        left_out: Bools,
        random: np.random.Generator,
        advance: Callable[[float], None],
        *,
        full: bool = False,
    ) -> list[float]:
        """The losses of one pass, or of a `full` epoch, which repeats what there is little of.

        A sentence that is not taught may take any tags, and so is only context.
        """
        offsets = self.run.evidence.sequences
        taught = self._annotated & ~left_out
        numbers = self.sequences_with(taught)
        if not len(numbers):
            advance(1)
            return []
        if full:
            numbers = self._with_gold_repeated(numbers, taught)
        allowed = self.distant.allowed | ~taught[:, None]
        size = max(1, round(self.recipe.batch_words / np.diff(offsets)[numbers].mean()))
        batches = of_like_lengths(offsets, size, random, numbers)
        while full and len(batches) < _FEWEST_STEPS_AN_EPOCH:
            batches += of_like_lengths(offsets, size, random, numbers)
        with repeatable(int(random.integers(2**62))):
            return take_steps(
                learner,
                optimiser,
                batches,
                lambda batch: learner.loss(batch, allowed),
                lambda steps: advance(steps / len(batches)),
                _CLIP,
            )

    def sequences_with(self, words: Bools) -> Ints:
        """The numbers of the sequences that hold any of these [words]."""
        return np.flatnonzero(np.logical_or.reduceat(words, self.run.evidence.sequences[:-1]))

    def finish(self, learner: Learner) -> Trained:
        """The parts of the model."""
        encoder, head = learner.scorer.export()
        decoder = CrfDecoder(transitions=learner.crf.weights.tolist())
        dev = self.run.dev
        in_dev = None if dev is None else learner.spans(dev.evidence, dev=True)
        found = learner.spans(self.run.evidence)
        return Trained(encoder, head, decoder, found, found_in_dev=in_dev)

    def _with_gold_repeated(self, numbers: Ints, taught: Bools) -> Ints:
        """Only gold says what is outside. Where matches outweigh it, too much gets tagged."""
        evidence = self.run.evidence
        gold = int((taught & evidence.gold).sum())
        to_match = math.ceil((taught.sum() - gold) / max(gold, 1))
        passes = np.clip(to_match, 1, self.run.settings.partial.most_gold_passes)
        return numbers.repeat(np.where(evidence.gold[evidence.sequences[numbers]], passes, 1))
