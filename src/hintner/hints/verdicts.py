"""Placing the answers of `hintner review` among the words of the evidence."""

from collections import defaultdict
from dataclasses import replace

from hintner.formats import Answers, Question, Reading
from hintner.formats.notes import shown
from hintner.hints.evidence import Evidence, Verdict
from hintner.hints.gathering import Example, Hints
from hintner.hints.places import Places, bare
from hintner.text.document import Document
from hintner.text.words import split_at_spaces

_KIND = "review answers"


def quoted_document(question: Question, reading: Reading) -> Document:
    """The text that came with a question."""
    tokens = split_at_spaces(question.text) if reading.pretokenized else None
    return Document(question.text, tokens=tokens, origin=question.origin)


def with_answered_texts(hints: Hints, reading: Reading) -> Hints:
    """The hints with every sentence that has an answer, though the files may have lost it."""
    if not (answered := {question.text: question for question in _yes_or_no(hints.answers)}):
        return hints
    places = Places([example.document for example in hints.examples])
    lost = [quoted_document(answered[text], reading) for text in answered if text not in places]
    return replace(hints, examples=hints.examples + list(map(Example, lost)))


class Placer:
    """Turns answers into verdicts."""

    def __init__(self, hints: Hints, evidence: Evidence) -> None:
        self._evidence = evidence
        self._places = Places([example.document for example in hints.examples])

    def with_verdicts(self, answers: Answers) -> Evidence:
        """The evidence with these answers in the place of any others."""
        verdicts: list[Verdict] = []
        conflicts: dict[str, list[str]] = {}
        by_document: dict[int, list[Verdict]] = defaultdict(list)
        evidence = self._evidence
        for question in reversed(_yes_or_no(answers)):
            verdict = self._verdict(question, answers[question] == "yes")
            if isinstance(verdict, Verdict):
                later = by_document[int(evidence.documents.searchsorted(verdict.first, "right"))]
                if any(_rules_out(verdict, each) or _rules_out(each, verdict) for each in later):
                    verdict = "overruled by later ones"
            if isinstance(verdict, Verdict):
                later.append(verdict)
                verdicts.append(verdict)
            else:
                place = f"{shown(question.subject)} in {question.origin}"
                conflicts.setdefault(f"{_KIND} {verdict}", []).append(place)
        counts = evidence.counts.copy()
        counts[_KIND] = len(verdicts)
        conflicts |= {k: v for k, v in evidence.conflicts.items() if not k.startswith(_KIND)}
        return replace(evidence, verdicts=verdicts, counts=+counts, conflicts=conflicts)

    def _verdict(self, question: Question, yes: bool) -> Verdict | str:
        evidence = self._evidence
        if question.labels[0] not in evidence.scheme.labels:
            return "about a label that no hint has"
        if (found := next(self._places.find(question.text), None)) is None:
            return "about audited text"
        number, characters = found
        before, through = (len(bare(question.text[:at])) for at in (question.start, question.end))
        extent = int(characters[before]), int(characters[through - 1]) + 1
        layout, exact = evidence.layouts[number], question.kind == "span"
        words = layout.words_of(*extent) if exact else layout.words_touching(*extent)
        if words is None or words[0] >= words[1]:
            return "off word boundaries"
        first, end = (int(evidence.documents[number]) + at for at in words)
        label = evidence.scheme.labels.index(question.labels[0])
        outside, inside = evidence.classes[first:end, [0, 1 + label]].T
        possible = inside.all() if exact else inside.any()
        certain = (inside & ~outside).all() if exact else (inside & ~outside).any()
        if (yes and not possible) or (certain and not yes):
            return "overruled by firmer hints"
        return Verdict(first, end, label, exact, yes)


def _rules_out(span: Verdict, other: Verdict) -> bool:
    """Whether the first is a confirmed span, with which the other cannot be true."""
    if not (span.exact and span.yes and span.first < other.end and other.first < span.end):
        return False
    if other.exact:
        return other.yes != (span[:3] == other[:3])
    return not other.yes and span.label == other.label


def _yes_or_no(answers: Answers) -> list[Question]:
    return [question for question, answer in answers.items() if answer in ("yes", "no")]
