"""Questions and figures as the page takes them, and its replies. Offsets stay on this side.

A browser counts characters differently, so it is sent pieces of text and replies in words.
"""

import hashlib
from itertools import pairwise
from typing import Any

from hintner.errors import HintnerError
from hintner.formats import Answer, Question
from hintner.formats.notes import counted, shown
from hintner.formats.readers.answers import answer_line
from hintner.review.audit import FEWEST_SENTENCES, Accuracy, Found, found_in
from hintner.text.document import Extent, Span
from hintner.text.layout import Layout

_CONTEXT_CHARACTERS = 90


def name_of(question: Question) -> str:
    """What the page calls a question by."""
    return hashlib.sha256(answer_line(question, None)).hexdigest()[:16]


def teaching(question: Question, places: int) -> dict[str, Any]:
    """A yes/no question."""
    return {
        "id": name_of(question),
        "kind": question.kind,
        "label": question.labels[0],
        "before": question.text[: question.start],
        "subject": question.subject,
        "after": question.text[question.end :],
        "places": places,
    }


def auditing(question: Question, layout: Layout, found: Found) -> dict[str, Any]:
    """A sentence as its words and the gaps before them, with the model's spans and some context."""
    text, tokens = question.text, _tokens(question, layout)
    firsts = {start: number for number, (start, _) in enumerate(tokens)}
    ends = {end: number for number, (_, end) in enumerate(tokens, 1)}
    before, after = text[: question.start], text[question.end :]
    most = _CONTEXT_CHARACTERS
    return {
        "id": name_of(question),
        "before": before if len(before) <= most else f"…{before[-most:]}",
        "after": after if len(after) <= most else f"{after[:most]}…",
        "words": [text[start:end] for start, end in tokens],
        "gaps": ["", *(text[left[1] : right[0]] for left, right in pairwise(tokens))],
        "spans": [
            {"first": firsts[span.start], "end": ends[span.end], "label": span.label}
            for span in found_in(question, found)
            if span.end in ends
        ],
    }


def marked_spans(reply: object, question: Question, layout: Layout) -> tuple[Span, ...]:
    """The spans of a reply, which has them in the form that `auditing` gives."""
    tokens, spans = _tokens(question, layout), []
    for item in reply if isinstance(reply, list) else [reply]:
        match item:
            case {"first": int(first), "end": int(end), "label": str(label)} if (
                0 <= first < end <= len(tokens) and label in question.labels
            ):
                start, stop = tokens[first][0], tokens[end - 1][1]
                spans.append(Span(start, stop, label, question.text[start:stop]))
            case _:
                raise HintnerError(f"{shown(item)} is no span of this sentence.")
    spans.sort(key=lambda span: span.start)
    if any(left.end > right.start for left, right in pairwise(spans)):
        raise HintnerError("The spans overlap. Mark each word once.")
    return tuple(spans)


def answered(question: Question, answer: Answer) -> dict[str, Any]:
    """An answer that can be undone."""
    return {
        "id": name_of(question),
        "label": question.labels[0],
        "subject": question.subject,
        "answer": answer if isinstance(answer, str) else counted(len(answer), "mention"),
    }


def accuracy(measured: Accuracy) -> dict[str, Any]:
    """What the audit shows."""
    return {
        "sentences": measured.sentences,
        "fewest": FEWEST_SENTENCES,
        "precision": measured.precision and measured.precision._asdict(),
        "recall": measured.recall and measured.recall._asdict(),
    }


def _tokens(question: Question, layout: Layout) -> list[Extent]:
    words = slice(*layout.words_touching(question.start, question.end))
    starts = layout.starts[words][layout.may_start[words]].tolist()
    return list(zip(starts, layout.ends[words][layout.may_end[words]].tolist(), strict=True))
