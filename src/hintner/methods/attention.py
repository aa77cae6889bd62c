"""`--method attention`: Patra and Moniz (2019), "Weakly Supervised Attention Networks for Entity
Recognition". A classifier learns which labels occur in a row, and its attention gives the spans.
"""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np
import stopwordsiso
import torch
from torch import nn
from torch.nn import functional

from hintner.arrays import Floats, Ints
from hintner.errors import HintnerError
from hintner.hints.evidence import UNANSWERED, YES, Evidence
from hintner.methods.loop import Batch, in_order, of_like_lengths, record_curve, take_steps
from hintner.methods.run import Run, Trained, thirds_of
from hintner.methods.settings import AttentionSettings
from hintner.methods.tuning import TunedVectors
from hintner.methods.vectors import WordVectors
from hintner.networks.attention import AttentionClassifier
from hintner.progress import log, progress
from hintner.tagger.decoders import AttentionDecoder, Passage

_BATCH_ROWS = 32
_HELD_OUT_SHARE = 0.1
# With few rows, one pass is too little for accuracy to show whether training still helps.
_FEWEST_STEPS_AN_EPOCH = 50


class _Rows:
    """Answered rows with their vectors."""

    def __init__(self, evidence: Evidence, vectors: WordVectors | TunedVectors, numbers: Ints):
        self.evidence, self.vectors, self.numbers = evidence, vectors, numbers

    def loss(self, network: AttentionClassifier, batch: Batch) -> torch.Tensor:
        answers = torch.from_numpy(self.evidence.answers[batch.numbers])
        known = answers != UNANSWERED
        logits = network(self.vectors.of(batch), batch.offsets)[0]
        return functional.binary_cross_entropy_with_logits(logits[known], answers[known].float())

    def outputs(self, network: AttentionClassifier) -> Iterator[tuple[int, Floats, Floats]]:
        """Each row's number, presence and attention."""
        offsets = self.evidence.documents
        by_length = self.numbers[np.diff(offsets)[self.numbers].argsort()]
        for batch in in_order(offsets, 1024, by_length):
            with torch.no_grad():
                logits, attention = network(self.vectors.of(batch), batch.offsets)
            for row, (first, end) in enumerate(pairwise(batch.offsets)):
                yield (
                    batch.numbers[row],
                    logits[row].sigmoid().numpy(),
                    attention[first:end].numpy(),
                )

    def accuracy(self, network: AttentionClassifier) -> float:
        right = [
            ((presence > 0.5) == (answers == YES))[answers != UNANSWERED]
            for number, presence, _ in self.outputs(network)
            for answers in [self.evidence.answers[number]]
        ]
        return float(np.concatenate(right).mean())


def train(run: Run) -> Trained:
    """Train on the yes/no answers alone, until sentence-level accuracy stops rising."""
    evidence, settings = run.evidence, run.settings.attention
    decoder = AttentionDecoder(
        threshold=settings.threshold,
        scale_by_presence=settings.probability_scaling,
        stop_words=_stop_words(settings),
    )
    depth, tuned = run.pretrained.depth, settings.fine_tuned_layers
    if (tuned and run.settings.encoder.layers) or tuned > depth:
        raise HintnerError(
            f"attention.fine_tuned_layers = {tuned} tunes the top of the encoder's {depth} layers. "
            "Give no more than that, and leave encoder.layers out of --config."
        )
    encoder = run.encoder((depth - tuned,) if tuned else thirds_of(depth))
    top = run.pretrained.transformer.layers[depth - tuned :] if tuned else []

    def rows_of(texts: Evidence) -> _Rows:
        vectors = TunedVectors(run, encoder, top, texts) if top else run.encode(encoder, texts)
        answered = (texts.answers != UNANSWERED).any(axis=1) & (np.diff(texts.documents) > 0)
        return _Rows(texts, vectors, np.flatnonzero(answered))

    rows = training = rows_of(evidence)
    if run.dev is None:
        order = run.random.permutation(rows.numbers)
        held = max(1, round(_HELD_OUT_SHARE * len(order)))
        validation, training = (_Rows(evidence, rows.vectors, n) for n in np.split(order, [held]))
    else:
        validation = rows_of(run.dev.evidence)
    units = settings.units if settings.gru else None
    width = encoder.info.width if top else encoder.width
    network = AttentionClassifier(
        width, len(evidence.scheme.labels), units, settings.key_size, settings.dropout
    )
    _fit(run, network, nn.ModuleList(top), training, validation)
    if top:
        encoder = run.pretrained.export((depth,), run.settings.encoder.precision)
    found, attention = _found(network, decoder, rows)
    in_dev = None if run.dev is None else _found(network, decoder, validation)[0]
    head = network.export()
    return Trained(encoder, head, decoder, found, found_in_dev=in_dev, attention=attention)


def _fit(
    run: Run, network: AttentionClassifier, top: nn.ModuleList, training: _Rows, validation: _Rows
) -> None:
    settings = run.settings.attention
    whole = nn.ModuleList([network, top])
    groups: list[dict[str, Any]] = [{"params": network.parameters()}]
    groups += [{"params": top.parameters(), "lr": settings.fine_tuning_rate}] if top else []
    optimiser = torch.optim.Adam(groups, settings.rate, fused=True)
    best, best_epoch, best_state = -1.0, 0, {}
    losses, accuracies = [], []
    for epoch in range(1, settings.epochs + 1):
        batches: list[Batch] = []
        while len(batches) < _FEWEST_STEPS_AN_EPOCH:
            offsets = training.evidence.documents
            batches += of_like_lengths(offsets, _BATCH_ROWS, run.random, training.numbers)
        with progress(f"Epoch {epoch}", len(batches)) as advance:
            loss_of = partial(training.loss, network)
            losses.append(fmean(take_steps(whole, optimiser, batches, loss_of, advance, 5)))
        accuracy = validation.accuracy(network)
        accuracies.append(100 * accuracy)
        log.info("Epoch %d: sentence-level accuracy %.1f.", epoch, 100 * accuracy)
        if accuracy > best:
            best, best_epoch, best_state = accuracy, epoch, deepcopy(whole.state_dict())
        elif epoch - best_epoch >= settings.patience:
            break
    whole.load_state_dict(best_state)
    record_curve("Training", "loss", losses)
    record_curve("Held-out answers", "% predicted", accuracies)


def _found(
    network: AttentionClassifier, decoder: AttentionDecoder, rows: _Rows
) -> tuple[Ints, Floats]:
    """The spans [spans, 3] in the rows, and the attention [words, labels]."""
    evidence = rows.evidence
    spans = {}
    weights = np.zeros((len(evidence), len(evidence.scheme.labels)), dtype=np.float32)
    for number, presence, attention in rows.outputs(network):
        layout, offset = evidence.layouts[number], evidence.documents[number]
        outputs = {"presence": presence, "attention": attention}
        found = decoder.decode(Passage(layout.words(), layout.may_start, outputs), evidence.scheme)
        spans[number] = found.spans + np.array([offset, offset, 0])
        weights[offset : offset + len(layout)] = attention
    return np.concatenate([spans[number] for number in sorted(spans)]), weights


def _stop_words(settings: AttentionSettings) -> tuple[str, ...]:
    words: str | tuple[str, ...] = settings.stop_words
    if isinstance(words, str):
        if not stopwordsiso.has_lang(words):
            raise HintnerError(
                f"attention.stop_words = {words!r} is no language with a list of stop words. "
                f"Give a list of words, or one of {', '.join(sorted(stopwordsiso.langs()))}."
            )
        words = tuple(stopwordsiso.stopwords(words))
    return tuple(sorted({word.casefold() for word in words}))
