"""From a head's outputs for one passage to spans. A decoder is data, kept in `model.json`."""

from collections.abc import Mapping
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from hintner.arrays import Bools, Doubles, Floats, Ints
from hintner.crf import TagScheme, forward_backward, span_probabilities, viterbi
from hintner.crf.scheme import ROLES


class Passage(NamedTuple):
    """A passage's words, whether a token starts at each, and the head's outputs by name."""

    words: list[str]
    may_start: Bools
    outputs: Mapping[str, Floats]


class Found(NamedTuple):
    """`spans` [spans, 3] as first word, end and label index, with the probability of each."""

    spans: Ints
    probabilities: Doubles


class Explanation(NamedTuple):
    """The probability [labels] that each label occurs, and `attention` [words, labels]."""

    presence: Doubles
    attention: Floats


class CrfDecoder(BaseModel, frozen=True):
    """Viterbi over `scores` [words, tags]. `transitions` has the start and the end last."""

    kind: Literal["crf"] = "crf"
    transitions: list[list[float]]

    def decode(self, passage: Passage, scheme: TagScheme) -> Found:
        """The spans of the best path."""
        scores, transitions, offsets, allowed = self._lattice(passage, scheme)
        spans = scheme.spans(viterbi(scores, transitions, offsets, allowed))
        return Found(spans, span_probabilities(scores, transitions, offsets, spans, allowed))

    def explain(self, passage: Passage, scheme: TagScheme) -> Explanation:
        """A word's attention is its probability of being in a span with the label."""
        scores, transitions, offsets, allowed = self._lattice(passage, scheme)
        every = forward_backward(scores, transitions, offsets, allowed)
        absent = np.empty(len(scheme.labels))
        for index in range(len(absent)):
            without = allowed.copy()
            without[:, scheme.tags_of(index)] = False
            absent[index] = forward_backward(scores, transitions, offsets, without).log_partition[0]
        attention = every.marginals[:, 1:].reshape(len(scores), -1, ROLES).sum(axis=2)
        return Explanation(np.maximum(0, 1 - np.exp(absent - every.log_partition)), attention)

    @cached_property
    def _weights(self) -> Floats:
        return np.array(self.transitions, dtype=np.float32)

    def _lattice(self, passage: Passage, scheme: TagScheme) -> tuple[Floats, Floats, Ints, Bools]:
        scores = passage.outputs["scores"]
        offsets = np.array([0, len(scores)])
        allowed = scheme.keeping_tokens(passage.may_start)
        return scores, scheme.constrain(self._weights), offsets, allowed


class AttentionDecoder(BaseModel, frozen=True):
    """The token tagger of Patra and Moniz (2019), on `attention` and `presence`."""

    kind: Literal["attention"] = "attention"
    threshold: float
    scale_by_presence: bool
    stop_words: tuple[str, ...]

    def decode(self, passage: Passage, scheme: TagScheme) -> Found:
        """Runs of tokens with one label. A span's probability is that of its label's presence."""
        presence, attention = self.explain(passage, scheme)
        weights = (presence > 0.5) * (presence if self.scale_by_presence else 1)
        edges = np.append(np.flatnonzero(passage.may_start), len(attention))
        by_token = np.add.reduceat(attention, edges[:-1]) * weights
        labels = np.where(by_token.max(axis=1) > self.threshold, by_token.argmax(axis=1), -1)
        for token in np.flatnonzero(labels >= 0):
            text = "".join(passage.words[edges[token] : edges[token + 1]]).strip()
            if text.casefold() in self.stop_words or not any(map(str.isalpha, text)):
                labels[token] = -1
        runs = [(label, list(run)) for label, run in groupby(range(len(labels)), labels.item)]
        spans = [(edges[run[0]], edges[run[-1] + 1], label) for label, run in runs if label >= 0]
        found = np.array(spans, dtype=np.int64).reshape(-1, 3)
        return Found(found, presence[found[:, 2]])

    def explain(self, passage: Passage, scheme: TagScheme) -> Explanation:
        """The network's own outputs."""
        outputs = passage.outputs
        return Explanation(outputs["presence"].astype(np.float64), outputs["attention"])


Decoder = CrfDecoder | AttentionDecoder
