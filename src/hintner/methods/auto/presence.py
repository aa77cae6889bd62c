"""Guessing spans from yes/no answers.

A classifier of single words learns to explain the answers. It also picks words that only go with
entities, such as "President" and "induced". Those turn up in rows answered "no", which is counted
against them, so no list of stop words is needed.
"""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from hintner.arrays import Bools, Floats, Ints
from hintner.hints.evidence import NO, UNANSWERED, YES, Evidence
from hintner.methods.auto import runs
from hintner.methods.auto.beliefs import Beliefs, sum_over
from hintner.methods.auto.likeness import Likeness, Shape
from hintner.methods.loop import Batch, fit, in_order, shuffled
from hintner.methods.vectors import WordVectors
from hintner.networks.head import Dropout, Standardiser

_STEPS = 300
_BATCH_WORDS = 512
_BATCH_ROWS = 16
_PURE = 0.85
# The log odds that the classifier must make up for a word of no purity.
_HANDICAP = 4.0
# The weights of the four signs of an entity.
_VECTOR, _SHAPE, _PURITY, _CLASSIFIER = 2.5, 0.8, 1.5, 0.4
# What their sum must reach to start a span, to leave a word unknown, and to extend a span.
_STARTS, _POSSIBLE, _EXTENDS = 2.3, 1.5, 1.1
# How far, in standard deviations, the words of a label lie from the mean word.
_FAINT, _CLEAR = 1.2, 2.7


def with_guesses(
    beliefs: Beliefs, vectors: WordVectors, likeness: Likeness, random: np.random.Generator
) -> Beliefs:
    """Add spans where a "yes" has none yet, and everywhere for a label with no other hint."""
    evidence = beliefs.evidence
    spans, possible = _guess(evidence, vectors, likeness, random)
    known = beliefs.words()
    rows = np.column_stack([evidence.documents[:-1], evidence.documents[1:]])
    unexplained = (evidence.answers == YES) & (sum_over(known, rows) == 0)
    unhinted = ~known.any(axis=0)
    row_of_span = evidence.documents.searchsorted(spans[:, 0], "right") - 1
    needed = (unexplained | unhinted)[row_of_span, spans[:, 2]]
    return beliefs.adding(spans[needed]).allowing(possible & unhinted)


def _guess(
    evidence: Evidence, vectors: WordVectors, likeness: Likeness, random: np.random.Generator
) -> tuple[Ints, Bools]:
    """Spans [spans, 3] in all the text, and what else [words, labels] may be an entity."""
    answers = evidence.answers.repeat(np.diff(evidence.documents), axis=0)
    purity = _purity(evidence, likeness, answers)
    log_odds = _classify(evidence, vectors, _HANDICAP * (purity - 1), random)
    seeds = (log_odds > 0) & (purity > _PURE) & (answers == YES) & (answers == NO).any(axis=0)
    alike = likeness.by_vector(seeds)
    typical = np.maximum((alike * seeds).sum(axis=0) / np.maximum(seeds.sum(axis=0), 1), 0.5)
    scores = (
        _VECTOR * alike / typical
        + _SHAPE * likeness.by_shape(seeds)[likeness.shapes]
        + _PURITY * (purity - 1)
        + _CLASSIFIER * log_odds.clip(-3, 2)
    )
    # Where most words are entities, as in search queries, their vectors stand out little from
    # the mean word, and the classifier is the better guide.
    trust = ((typical - _FAINT) / (_CLEAR - _FAINT)).clip(0, 1)
    scores = trust * scores + (1 - trust) * (_STARTS + log_odds)
    scores[~(evidence.classes[:, 1:] & seeds.any(axis=0))] = -np.inf
    scores = runs.token_maximum(scores.astype(np.float32), evidence)
    classes = np.where(scores.max(axis=1) > _STARTS, scores.argmax(axis=1) + 1, 0)
    margins = scores - _EXTENDS
    classes = runs.grow(classes, margins, likeness.ties, evidence)
    classes = runs.bridge(classes, margins, likeness.ties, evidence)
    return runs.spans_of(classes, likeness.ties, evidence), scores > _POSSIBLE


def _classify(
    evidence: Evidence, vectors: WordVectors, handicaps: Floats, random: np.random.Generator
) -> Floats:
    """[words, labels]: log odds from a linear classifier, trained through each row's Σp² / Σp."""
    layer = nn.Linear(vectors.width, 1 + len(evidence.scheme.labels))
    with torch.no_grad():
        layer.weight *= 0.1
        layer.bias[1:] = -3
    network = nn.Sequential(
        Standardiser(vectors.mean, vectors.spread), Dropout(0.2, vectors.width), layer
    )

    yes = (evidence.answers == YES).sum(axis=0) + 1
    no = (evidence.answers == NO).sum(axis=0) + 1
    weight_of_no = torch.from_numpy(np.maximum(1, yes / no)).float()

    def probabilities(batch: Batch) -> torch.Tensor:
        shifts = functional.pad(torch.from_numpy(handicaps[batch.words]), (1, 0))
        return torch.softmax(network(vectors.of(batch)) + shifts, dim=1)[:, 1:]

    def loss(batch: Batch) -> torch.Tensor:
        words = probabilities(batch)
        rows = torch.arange(len(batch.numbers)).repeat_interleave(
            torch.tensor(batch.ends - batch.firsts)
        )
        zeros = words.new_zeros(len(batch.numbers), words.shape[1])
        pooled = zeros.index_add(0, rows, words**2) / (zeros.index_add(0, rows, words) + 1e-8)
        answers = torch.from_numpy(evidence.answers[batch.numbers])
        known = answers != UNANSWERED
        return functional.binary_cross_entropy(
            pooled[known].clamp(1e-6, 1 - 1e-6),
            answers[known].float(),
            torch.where(answers == NO, weight_of_no, 1)[known],
        )

    lengths = np.diff(evidence.documents)
    answered = np.flatnonzero((evidence.answers != UNANSWERED).any(axis=1) & (lengths > 0))
    size = max(_BATCH_WORDS, int(_BATCH_ROWS * lengths[answered].mean()))
    batches = shuffled(evidence.documents, size, random, answered)
    fit("Reading the answers", network, batches, loss, _STEPS, 1e-3)
    with torch.no_grad():
        parts = [probabilities(b) for b in in_order(evidence.sequences, 1024)]
    return torch.cat(parts).logit(1e-6).numpy()


def _purity(evidence: Evidence, likeness: Likeness, answers: Ints) -> Floats:
    """[words, labels]: 1 for a word that no "no" row has, and 0 if they have their share of it.

    In Chinese one character is part of many words, so it is judged by the pairs that it is in.
    """
    spellings, kinds = evidence.spellings
    purity = _purity_of(kinds, answers)
    caseless = likeness.shapes == Shape.CASELESS
    paired = caseless & np.roll(caseless, 1) & ~evidence.spaced
    pairs = np.unique(np.roll(kinds, 1) * len(spellings) + kinds, return_inverse=True)[1]
    with_previous = np.where(paired[:, None], _purity_of(pairs, answers), np.inf)
    of_pairs = np.minimum(with_previous, np.roll(with_previous, -1, axis=0))
    return np.where(np.isfinite(of_pairs), of_pairs, purity)


def _purity_of(kinds: Ints, answers: Ints) -> Floats:
    purity = np.ones(answers.shape, dtype=np.float32)
    for label, column in enumerate(answers.T):
        denied, answered = column == NO, column != UNANSWERED
        if denied.any():
            expected = (np.bincount(kinds, answered) + 2) * denied.sum() / answered.sum()
            purity[:, label] = (1 - np.bincount(kinds, denied) / expected).clip(0)[kinds]
    return purity
