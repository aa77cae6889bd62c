"""Putting a model's doubts as questions, and choosing the next."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from hintner.formats import Answers, Question
from hintner.hints.abbreviations import defined_in
from hintner.hints.evidence import Evidence
from hintner.hints.matching import key_of
from hintner.hints.places import sentence_offsets
from hintner.methods.auto.adjusting import Opinion
from hintner.review.doubts import Doubts, doubted_sentences, doubted_strings, possible_spans

_SENTENCE_EVERY = 10
_key_of = lru_cache(maxsize=20_000)(key_of)


class Asked(NamedTuple):
    """A question, and the number of `places` where the model has the same doubt."""

    question: Question
    places: int


class Sentences:
    """The training text by the sentence, which is what a question shows.

    `abbreviated` [words] marks the abbreviations that their documents define.
    """

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        starts = zip(evidence.layouts, evidence.documents.tolist(), strict=False)
        self.offsets = np.unique(np.concatenate([sentence_offsets(x) + at for x, at in starts]))
        defined = ((layout, defined_in(layout.text)) for layout in evidence.layouts)
        self.abbreviated = np.array([w in short for x, short in defined for w in x.words()])

    def question(
        self, kind: Literal["span", "sentence"], first: int, end: int, label: int
    ) -> Question:
        """About a range of words, with the sentences that it is in."""
        evidence, offsets = self.evidence, self.offsets
        layout, offset = evidence.layout_at(first)
        low, high = (
            offsets[offsets.searchsorted(first, "right") - 1],
            offsets[offsets.searchsorted(end)],
        )
        around = layout.span(low - offset, high - offset, "")
        subject = layout.span(first - offset, end - offset, "")
        start, stop = subject.start - around.start, subject.end - around.start
        return Question(kind, around.text, start, stop, (evidence.scheme.labels[label],))


class Questions:
    """What to ask of a model with this `opinion`, which has learned from the `known` answers."""

    def __init__(self, sentences: Sentences, opinion: Opinion, known: Answers) -> None:
        evidence = sentences.evidence
        self._sentences, self._known = sentences, known
        spans, chances = possible_spans(evidence, *opinion)
        # An abbreviation is tagged as its long form is, so an answer about it would change nothing.
        free = ~sentences.abbreviated[spans[:, 0]] | (spans[:, 1] - spans[:, 0] > 1)
        doubts = spans[free], chances[free]
        self._strings = doubted_strings(evidence, *doubts)
        self._rows = doubted_sentences(sentences.offsets, *doubts, len(evidence.scheme.labels))

    def next(self, answers: Answers) -> Asked | None:
        """The most useful question whose string and label have not come up yet."""
        taught = [question for question in answers if question.kind != "audit"]
        done = set(map(_topic, taught))
        # Until the model has learned an answer, it still has the doubts that this one settles.
        waiting = {word for q in taught if q not in self._known for word in _words(q)}
        streams = [self._asked("span", self._strings), self._asked("sentence", self._rows)]
        if (len(taught) + 1) % _SENTENCE_EVERY == 0:
            streams.reverse()
        fallback = None
        for stream in streams:
            for asked in stream:
                if _topic(asked.question) not in done:
                    if waiting.isdisjoint(_words(asked.question)):
                        return asked
                    fallback = fallback or asked
        return fallback

    def _asked(self, kind: Literal["span", "sentence"], doubts: Doubts) -> Iterator[Asked]:
        for (first, end, label), places in zip(doubts.ranges, doubts.places, strict=True):
            yield Asked(self._sentences.question(kind, first, end, label), int(places))


def _topic(question: Question) -> tuple[str, str, tuple[str, ...]]:
    return question.kind, _key_of(question.subject), question.labels


def _words(question: Question) -> list[str]:
    return _key_of(question.subject).split() if question.kind == "span" else []
