"""The audit: random sentences of withheld text, and the precision and recall that they show."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from hintner.formats import Answers, Question, Reading
from hintner.hints.gathering import Hints
from hintner.hints.places import Places, bare, sentence_offsets
from hintner.hints.verdicts import quoted_document
from hintner.hints.withholding import lot
from hintner.review.intervals import Estimate, estimate
from hintner.text.document import Span
from hintner.text.layout import lay_out

FEWEST_SENTENCES = 10
"""No accuracy is shown before this many have been audited."""

Found = Mapping[str, list[Span]]
"""A model's spans in each withheld text."""


class Accuracy(NamedTuple):
    """What the audited sentences say of a model."""

    sentences: int
    precision: Estimate | None
    recall: Estimate | None


class Audit:
    """`documents` are the withheld texts, and those of earlier audits that the files have lost."""

    def __init__(self, hints: Hints, reading: Reading) -> None:
        self.labels = hints.labels
        texts = {q.text: quoted_document(q, reading) for q in hints.answers if q.kind == "audit"}
        texts |= {document.text: document for document in hints.withheld}
        self.documents = list(texts.values())
        self.layouts = {text: lay_out(document) for text, document in texts.items()}
        trained_on = Places([example.document for example in hints.examples])
        sentences = (
            (layout.text, layout.span(first, end, ""))
            for layout in (self.layouts[document.text] for document in hints.withheld)
            for first, end in pairwise(sentence_offsets(layout).tolist())
        )
        questions = {
            bare(sentence.text): Question("audit", text, sentence.start, sentence.end, self.labels)
            for text, sentence in sentences
            if sentence.text not in trained_on
        }
        self._questions = {key: questions[key] for key in sorted(questions, key=lot)}

    def next(self, answers: Answers) -> Question | None:
        """A random sentence that is not yet audited, and that the training text does not repeat."""
        done = {bare(question.subject) for question in answers if question.kind == "audit"}
        return next((self._questions[key] for key in self._questions if key not in done), None)


def found_in(question: Question, found: Found) -> list[Span]:
    """The spans that a question is about."""
    return [
        span
        for span in found[question.text]
        if question.start <= span.start < question.end and span.label in question.labels
    ]


def accuracy_of(answers: Answers, found: Found) -> Accuracy:
    """Score a model's spans by the audited sentences. Those of one text are one cluster."""
    right: dict[str, int] = defaultdict(int)
    predicted, marked = right.copy(), right.copy()
    audited = {q: answer for q, answer in answers.items() if isinstance(answer, tuple)}
    for question, spans in audited.items():
        truths = {(span.start, span.end, span.label) for span in spans}
        guesses = {(span.start, span.end, span.label) for span in found_in(question, found)}
        right[question.text] += len(truths & guesses)
        predicted[question.text] += len(guesses)
        marked[question.text] += len(truths)
    if len(audited) < FEWEST_SENTENCES:
        return Accuracy(len(audited), None, None)
    precision, recall = (
        estimate([(right[text], totals[text]) for text in right]) for totals in (predicted, marked)
    )
    return Accuracy(len(audited), precision, recall)
