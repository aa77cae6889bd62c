"""Keeping the text of an audit out of training, whichever hint it comes with."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from hintner.arrays import chunks
from hintner.formats.notes import counted
from hintner.hints.gathering import Example, Hints
from hintner.hints.places import Places, bare
from hintner.progress import log
from hintner.text.document import Document, Extent, Span
from hintner.text.layout import lay_out

_SAMPLE_SHARE = 0.1
_SAMPLE_CHARACTERS = 60_000
# A document is withheld whole, since the rest of it would give its names away. A long one is
# withheld in parts, so that the sample has many that are independent.
_PART_CHARACTERS = 3_000


def lot(text: str) -> bytes:
    """A place in a random order that is the same in every run, and after edits elsewhere."""
    return hashlib.sha256(bare(text).encode(errors="replace")).digest()


def withhold(hints: Hints, draws_sample: bool) -> Hints:
    """The hints without the texts that have been audited, nor a sample for further audits."""
    audits = [question for question in hints.answers if question.kind == "audit"]
    audited = {bare(question.text): question.text for question in audits}
    sample = _sample(hints, set(audited)) if draws_sample else []
    texts = {*audited.values(), *(document.text for document in sample)}
    quotations = texts | {question.subject for question in audits}
    if not quotations:
        return hints
    places = Places([example.document for example in hints.examples])
    extents: dict[int, list[Extent]] = defaultdict(list)
    for quotation in quotations:
        for number, characters in places.find(quotation):
            extents[number].append((int(characters[0]), int(characters[-1]) + 1))
    examples = [
        _without(example, extents[number]) if number in extents else example
        for number, example in enumerate(hints.examples)
    ]
    kept = [e for n, e in enumerate(examples) if n not in extents or e.document.text.strip()]
    log.info("Keeping %s out of training, for the audit.", counted(len(texts), "text"))
    return replace(hints, examples=kept, withheld=sample)


def _sample(hints: Hints, audited: set[str]) -> list[Document]:
    """What has been audited, and more up to a share of the text. Nothing answered is in it."""
    unmarked = (example.document for example in hints.examples if example.gold_labels is None)
    parts = {bare(part.text): part for document in unmarked for part in _parts(document)}
    room = min(_SAMPLE_CHARACTERS, _SAMPLE_SHARE * sum(map(len, parts)))
    sample = [parts.pop(key) for key in sorted(audited & parts.keys())]
    room -= sum(len(bare(part.text)) for part in sample)
    answered = {question.text for question in hints.answers if question.kind != "audit"}
    for key in sorted(filter(None, parts), key=lot):
        if len(key) > room:
            break
        places = Places([parts[key]])
        if not any(text in places for text in answered):
            sample.append(parts[key])
            room -= len(key)
    return sample


def _parts(document: Document) -> Iterator[Document]:
    if len(document.text) <= _PART_CHARACTERS:
        yield document
        return
    layout = lay_out(document)
    passages = [layout.span(first, end, "") for first, end in pairwise(layout.passages.tolist())]
    for part in chunks(passages, _PART_CHARACTERS // 2, lambda passage: len(passage.text)):
        start, end = part[0].start, part[-1].end
        inside = ((a - start, b - start) for a, b in document.tokens or () if start <= a < b <= end)
        yield Document(document.text[start:end], tokens=list(inside) or None)


def _without(example: Example, extents: list[Extent]) -> Example:
    """Blank lines take the place of the `extents`, so that all other offsets stay true."""
    document, text = example.document, example.document.text
    for start, end in extents:
        text = text[:start] + "\n" * (end - start) + text[end:]

    def untouched(spans: Iterable[Span]) -> list[Span]:
        return [s for s in spans if text[s.start : s.end] == document.text[s.start : s.end]]

    tokens = [(start, end) for start, end in document.tokens or () if text[start:end].strip()]
    return replace(
        example,
        document=replace(
            document, text=text, spans=untouched(document.spans), tokens=tokens or None
        ),
        marks=untouched(example.marks),
        # A yes may have been about the part that is gone.
        answers=[
            {label: False for label, yes in row.items() if not yes} for row in example.answers
        ],
    )
