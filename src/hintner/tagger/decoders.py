"""From a head's outputs for one passage to spans. A decoder is data, kept in `model.json`."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from hintner.arrays import Bools, Doubles, Floats, Ints, indices_of
from hintner.crf import TagScheme, forward_backward, span_probabilities, viterbi
from hintner.crf.scheme import OUTSIDE, ROLES


class Passage(NamedTuple):
    """A passage's words, whether a token starts at each, and the head's outputs by name.

    For a `TagDecoder` it may be several passages, with `breaks` at the first word of all but one.
    """

    words: list[str]
    may_start: Bools
    outputs: Mapping[str, Floats]
    breaks: Ints = np.empty(0, np.int64)

    def apart(self) -> Iterator["Passage"]:
        """The passages between the breaks."""
        if not len(self.breaks):
            yield self
            return
        for first, end in pairwise([0, *self.breaks.tolist(), len(self.words)]):
            outputs = {name: rows[first:end] for name, rows in self.outputs.items()}
            yield Passage(self.words[first:end], self.may_start[first:end], outputs)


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

    def marginals(self, passage: Passage, scheme: TagScheme) -> Floats:
        """[words, tags]: each tag's probability."""
        return forward_backward(*self._lattice(passage, scheme)).marginals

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


class TagDecoder(BaseModel, frozen=True):
    """Each word's likeliest tag by a softmax of its `scores`, as a student gives them."""

    kind: Literal["tags"] = "tags"

    def decode(self, passage: Passage, scheme: TagScheme) -> Found:
        """The runs of tags that make a whole span, each as probable as its least probable tag."""
        scores = self._scores(passage, scheme)
        tags = scores.argmax(axis=1)
        goes_on = np.append(~scheme.may_close[tags[:-1]] & scheme.legal[tags[:-1], tags[1:]], False)
        goes_on[passage.breaks - 1] = False
        firsts = np.flatnonzero((tags != OUTSIDE) & scheme.may_open[tags])
        stops = np.flatnonzero(~goes_on)
        lasts = stops[stops.searchsorted(firsts)]
        spans = np.column_stack([firsts, lasts + 1, (tags[firsts] - 1) // ROLES])
        spans = spans[scheme.may_close[tags[lasts]]]
        certainties = _softmax(scores[indices_of(spans[:, 0], spans[:, 1])]).max(axis=1)
        lengths = spans[:, 1] - spans[:, 0]
        return Found(spans, np.minimum.reduceat(certainties, lengths.cumsum() - lengths))

    def explain(self, passage: Passage, scheme: TagScheme) -> Explanation:
        """Attention as for a CRF. A label is as probably present as on its likeliest word."""
        tags = _softmax(self._scores(passage, scheme))[:, 1:]
        attention = tags.reshape(len(tags), -1, ROLES).sum(axis=2)
        return Explanation(attention.max(axis=0), attention.astype(np.float32))

    def _scores(self, passage: Passage, scheme: TagScheme) -> Floats:
        scores = passage.outputs["scores"]
        if passage.may_start.all():
            return scores
        return np.where(scheme.keeping_tokens(passage.may_start), scores, -np.inf)


def _softmax(scores: Floats) -> Doubles:
    masses = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
    return np.asarray(masses / masses.sum(axis=1, keepdims=True))


Decoder = CrfDecoder | AttentionDecoder | TagDecoder


def decode_all(decoder: Decoder, passages: Iterable[Passage], scheme: TagScheme) -> Found:
    """The spans of passages that lie end to end."""
    spans, probabilities, offset = [np.empty((0, 3), np.int64)], [np.empty(0)], 0
    for passage in passages:
        found = decoder.decode(passage, scheme)
        spans.append(found.spans + np.array([offset, offset, 0]))
        probabilities.append(found.probabilities)
        offset += len(passage.words)
    return Found(np.concatenate(spans), np.concatenate(probabilities))
