"""The answers that `hintner review` saves: JSON Lines that are only ever added to.

Every line stands alone, with its version and its text. A later line about the same question
replaces an earlier one, and the answer `null` takes one back.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from hintner.errors import HintnerError
from hintner.formats.files import InputFile
from hintner.formats.labels import label_name
from hintner.formats.notes import counted, shown
from hintner.formats.reading import Reading
from hintner.formats.sources import Source, open_inputs
from hintner.progress import log
from hintner.text.document import Span

ANSWERS_VERSION = 1
_FIX = "Mend or delete this line."


@dataclass(frozen=True)
class Question:
    """What is asked about `text[start:end]`.

    "span": is it a mention of the one label? "sentence": does it hold any? "audit": which are its
    mentions of all these labels?
    """

    kind: Literal["span", "sentence", "audit"]
    text: str
    start: int
    end: int
    labels: tuple[str, ...]
    origin: str = field(default="", compare=False)

    @property
    def subject(self) -> str:
        """The part of the text that is asked about."""
        return self.text[self.start : self.end]


Answer = Literal["yes", "no", "skip"] | tuple[Span, ...]
"""An audit is answered with spans, or skipped."""

Answers = dict[Question, Answer]


def read_answers(source: Source) -> Answers:
    """The answers that stand, in the order in which they were given. A later file wins."""
    answers: Answers = {}
    for each in open_inputs(source, Reading(), strings_are_paths=True):
        standing: Answers = {}
        for place, record in _records(each) if isinstance(each, InputFile) else each.items:
            question, answer = _parsed(record, place)
            standing.pop(question, None)
            if answer is not None:
                standing[question] = answer
        for question, answer in standing.items():
            if answers.pop(question, answer) != answer:
                each.notes.count("answers that replace those of an earlier file", question.origin)
        answers |= standing
        log.info("%s: %s from hintner review.", each.name, counted(len(standing), "answer"))
        each.notes.report()
    return answers


def answer_line(question: Question, answer: Answer | None) -> bytes:
    """One line of the file, with its line end."""
    record: dict[str, Any] = {"version": ANSWERS_VERSION, "question": question.kind}
    if question.kind == "audit":
        record["labels"] = question.labels
    else:
        record["label"] = question.labels[0]
    record["answer"] = (
        [{"start": span.start, "end": span.end, "label": span.label} for span in answer]
        if isinstance(answer, tuple)
        else answer
    )
    record |= {"about": question.subject, "start": question.start, "end": question.end}
    line = json.dumps(record | {"text": question.text}, ensure_ascii=False)
    # Half a character comes out as the escape that JSON has for it.
    return f"{line}\n".encode(errors="backslashreplace")


def is_cut_short(line: bytes) -> bool:
    """Whether this is what a crash leaves of a line that was being written."""
    if line.endswith(b"\n") or not line.startswith((b'{"version"'[: len(line)], b"\0")):
        return False
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return True
    return False


def _records(file: InputFile) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(file.data().splitlines(keepends=True), 1):
        if is_cut_short(line):
            file.notes.count("unfinished last lines left out", file.at(number))
        elif line.strip():
            try:
                yield file.at(number), json.loads(line.decode("utf-8-sig"))
            except (ValueError, RecursionError):
                raise HintnerError(
                    f"{file.at(number)}: {shown(line.decode(errors='replace').strip())} is not a "
                    "JSON record in UTF-8. Mend the line, or give a yes/no table as --presence."
                ) from None


def _parsed(record: Any, place: str) -> tuple[Question, Answer | None]:
    if not isinstance(record, Mapping) or not {"version", "question", "answer"} <= record.keys():
        raise HintnerError(
            f"{place}: {shown(record)} is no answer that hintner review saved. Give marked spans "
            "as --gold or --partial, and a yes/no table as --presence."
        )
    if (version := record["version"]) != ANSWERS_VERSION:
        is_newer = isinstance(version, int) and version > ANSWERS_VERSION
        raise HintnerError(
            f"{place}: this answer has version {shown(version)}, and this hintner reads version "
            f"{ANSWERS_VERSION}. {'Upgrade hintner.' if is_newer else _FIX}"
        )
    kind, text, answer = record["question"], record.get("text"), record["answer"]
    if kind not in ("span", "sentence", "audit"):
        raise HintnerError(f"{place}: {shown(kind)} is not span, sentence or audit. {_FIX}")
    if not isinstance(text, str):
        raise HintnerError(f"{place}: the text is {shown(text)}, and not a string. {_FIX}")
    labels = _labels(record.get("labels") if kind == "audit" else [record.get("label")], place)
    question = Question(kind, text, *_extent(record, text, 0, len(text), place), labels, place)
    if record.get("about", question.subject) != question.subject:
        raise HintnerError(
            f"{place}: the answer is about {shown(record['about'])}, but its offsets point at "
            f"{shown(question.subject)}. {_FIX}"
        )
    if kind == "audit" and isinstance(answer, list):
        return question, _spans(answer, question)
    if answer not in ((None, "skip") if kind == "audit" else (None, "skip", "yes", "no")):
        right = "a list of spans" if kind == "audit" else '"yes", "no"'
        raise HintnerError(f'{place}: the answer is {shown(answer)}. Give {right} or "skip".')
    return question, answer


def _labels(labels: Any, place: str) -> tuple[str, ...]:
    if not (
        isinstance(labels, list)
        and labels
        and all(isinstance(label, str) and label.strip() for label in labels)
    ):
        raise HintnerError(f"{place}: a label is missing, or is not a string. {_FIX}")
    return tuple(map(label_name, labels))


def _extent(record: Any, text: str, low: int, high: int, place: str) -> tuple[int, int]:
    start, end = map((record if isinstance(record, Mapping) else {}).get, ("start", "end"))
    if not (type(start) is type(end) is int and low <= start < end <= high):
        raise HintnerError(
            f"{place}: the offsets {shown(start)} and {shown(end)} are no range of characters "
            f"between {low} and {high}. {_FIX}"
        )
    if text[start:end].isspace():
        raise HintnerError(f"{place}: the offsets {start} and {end} hold no word. {_FIX}")
    return start, end


def _spans(records: list[Any], question: Question) -> tuple[Span, ...]:
    spans: list[Span] = []
    for record in records:
        low = spans[-1].end if spans else question.start
        start, end = _extent(record, question.text, low, question.end, question.origin)
        (label,) = _labels([record.get("label")], question.origin)
        if label not in question.labels:
            raise HintnerError(f"{question.origin}: {label!r} is not among its labels. {_FIX}")
        spans.append(Span(start, end, label, question.text[start:end]))
    return tuple(spans)
