"""What a model is unsure of in its training text, with the doubts that matter most first."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hintner.arrays import Bools, Doubles, Floats, Ints, indices_of, offsets_of
from hintner.crf import BEGIN, END, INSIDE, SINGLE, forward_backward, span_probabilities
from hintner.crf.scheme import ROLES
from hintner.hints.evidence import Evidence
from hintner.methods.loop import in_order

_LEAST_PROBABILITY = 0.02
_LONGEST_SPAN = 8
# An answer also teaches about similar strings, so its worth grows more slowly than its places.
_COMMONNESS = 0.7
# The user has vouched for a match already. On little text a model is unsure even of those.
_WORTH_OF_MATCHES = 0.3


class Doubts(NamedTuple):
    """`ranges` [doubts, 3] of words with a label, and how many `places` each stands for."""

    ranges: Ints
    places: Ints


def possible_spans(evidence: Evidence, scores: Floats, transitions: Floats) -> tuple[Ints, Doubles]:
    """All spans [spans, 3] with a chance, which may overlap, and their probabilities."""
    found, chances = [], []
    for batch in in_order(evidence.sequences, 16_384):
        given = scores[batch.words], transitions, batch.offsets
        allowed = evidence.allowed[batch.words]
        spans = np.concatenate(list(_walks(forward_backward(*given, allowed).marginals)))
        chances.append(span_probabilities(*given, spans, allowed))
        found.append(spans + [batch.firsts[0], batch.firsts[0], 0])  # noqa: RUF005
    probabilities = np.concatenate(chances)
    kept = probabilities > _LEAST_PROBABILITY
    return np.concatenate(found)[kept], probabilities[kept]


def doubted_strings(evidence: Evidence, spans: Ints, probabilities: Doubles) -> Doubts:
    """One typical place for each string and label, by how common and how uncertain they are.

    A "no" to a span beside a likely entity may only mean that it is cut short, which says little
    of its other places. Places that stand clear are therefore counted, and chosen, first.
    """
    groups = _same_words_and_label(evidence, spans)
    places = np.bincount(groups)
    clear = _clearness(len(evidence), spans, probabilities)
    counts = np.bincount(groups, clear)
    means = np.bincount(groups, clear * probabilities) / counts
    by_typicality = np.lexsort([np.abs(probabilities - means[groups]) - clear, groups])
    typical = by_typicality[offsets_of(places)[:-1]]
    worth = counts**_COMMONNESS * means * (1 - means)
    worth[_are_matches(evidence, spans[typical])] *= _WORTH_OF_MATCHES
    order = np.argsort(-worth, kind="stable")
    return Doubts(spans[typical[order]], places[order])


def doubted_sentences(sentences: Ints, spans: Ints, probabilities: Doubles, labels: int) -> Doubts:
    """The sentences that may hold a label, where no one span stands out to be asked about."""
    cells = (sentences.searchsorted(spans[:, 0], "right") - 1) * labels + spans[:, 2]
    cells, places = np.unique(cells, return_inverse=True)
    best = np.zeros(len(cells))
    np.maximum.at(best, places, probabilities)
    present = np.bincount(places, probabilities).clip(max=1)
    worth = np.minimum(present - best, 1 - present)
    order = np.argsort(-worth, kind="stable")
    numbers, its_labels = np.divmod(cells[order[worth[order] > 0]], labels)
    ranges = np.column_stack([sentences[numbers], sentences[numbers + 1], its_labels])
    return Doubts(ranges, np.ones(len(ranges), dtype=np.int64))


def _walks(marginals: Floats) -> Iterator[Ints]:
    """For each length, the spans [spans, 3] whose tags all have a chance."""
    likely = marginals[:, 1:].reshape(len(marginals), -1, ROLES) > _LEAST_PROBABILITY
    firsts, labels = likely[:, :, SINGLE].nonzero()
    yield np.column_stack([firsts, firsts + 1, labels])
    # A span that is open cannot be at the end of its passage, so the next word exists.
    open_spans = np.argwhere(likely[:, :, BEGIN])
    for length in range(2, _LONGEST_SPAN + 1):
        firsts, labels = open_spans.T
        roles = likely[firsts + length - 1, labels]
        yield np.column_stack([firsts, firsts + length, labels])[roles[:, END]]
        open_spans = open_spans[roles[:, INSIDE]]


def _are_matches(evidence: Evidence, spans: Ints) -> Bools:
    matches, labels = evidence.match_labels.nonzero()
    matched = set(map(tuple, np.column_stack([evidence.matches[matches], labels]).tolist()))
    return np.array([tuple(span) in matched for span in spans.tolist()], dtype=bool)


def _clearness(words: int, spans: Ints, probabilities: Doubles) -> Doubles:
    """[spans]: about the chance that neither neighbouring word is in an entity. Never quite 0."""
    firsts, ends, _ = spans.T
    inside = np.bincount(indices_of(firsts, ends), probabilities.repeat(ends - firsts), words + 1)
    return np.asarray(1 - np.maximum(inside[firsts - 1], inside[ends]).clip(max=0.999))


def _same_words_and_label(evidence: Evidence, spans: Ints) -> Ints:
    """[spans]: a number that is the same for those with the same words and label."""
    firsts, ends, labels = spans.T
    words, lengths = indices_of(firsts, ends), ends - firsts
    rows = np.full((len(spans), 1 + _LONGEST_SPAN), -1)
    rows[:, -1] = labels
    kinds = evidence.vocabulary[1][words]
    rows[np.arange(len(spans)).repeat(lengths), words - firsts.repeat(lengths)] = kinds
    return np.unique(rows, axis=0, return_inverse=True)[1].ravel()
