"""JSON records and Python dicts: tell each one's dialect, and hand it to that reader."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from hintner.errors import HintnerError
from hintner.formats.files import InputFile
from hintner.formats.json_values import json_values
from hintner.formats.notes import shown
from hintner.formats.readers import doccano, label_studio, prodigy, span_record, token_record
from hintner.formats.sources import Input
from hintner.text.document import Document

_DIALECTS = (
    label_studio.DIALECT,
    label_studio.FLAT_DIALECT,
    prodigy.DIALECT,
    token_record.DIALECT,
    doccano.DIALECT,
    span_record.DIALECT,
)
_RECORDS_TO_JUDGE = 1_000
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def records_of(source: Input) -> Iterable[tuple[str, Any]]:
    """The values of a JSON file or of Python data, each with its place."""
    return json_values(source) if isinstance(source, InputFile) else source.items


def read_texts(source: Input) -> Iterator[Document]:
    """Every record's text and tokens. Its annotations are dropped, and the rest is kept."""
    for place, item in records_of(source):
        if isinstance(item, str):
            document = Document(item, origin=place)
        elif item is None or (isinstance(item, float) and item != item):
            source.notes.count("records with no text", place)
            document = Document("", origin=place)
        elif isinstance(item, Document):
            document = replace(item, spans=[], unknown=[], origin=item.origin or place)
        else:
            record = _as_record(item, place)
            document = _dialect(record, source).text(record, place, source)
        yield _whole_characters(document, source)


def read_spans(source: Input) -> Iterator[Document]:
    """The records that a person annotated."""
    for place, item in records_of(source):
        if isinstance(item, Document):
            yield span_record.checked(item, place, source)
            continue
        record = _as_record(item, place)
        if document := _dialect(record, source).spans(record, place, source):
            yield _whole_characters(document, source)


def _as_record(item: Any, place: str) -> Mapping[str, Any]:
    match item:
        case Mapping():
            return item
        case [str(text), Mapping() as annotations]:
            return {"text": text, **annotations}
    raise HintnerError(f'{place}: {shown(item)} is not a record. Give {{"text": "…"}}.')


def _dialect(record: Mapping[str, Any], source: Input) -> span_record.Dialect:
    dialect = next(dialect for dialect in _DIALECTS if dialect.recognises(record))
    if dialect.title and dialect.title not in source.layout:
        source.layout.append(dialect.title)
    return dialect


def _whole_characters(document: Document, source: Input) -> Document:
    """JSON can hold half of an emoji, which no encoder or file accepts."""
    if document.text.isascii() or not _HALF_CHARACTER.search(document.text):
        return document
    source.notes.count("texts with half a character, which became U+FFFD", document.origin)
    text = _HALF_CHARACTER.sub("\ufffd", document.text)
    spans = [replace(span, text=text[span.start : span.end]) for span in document.spans]
    return replace(document, text=text, spans=spans)


def lacks_spans(source: Input) -> bool:
    """Whether the records are of no dialect that marks spans."""
    for _, item in itertools.islice(records_of(source), _RECORDS_TO_JUDGE):
        if not isinstance(item, Mapping) or "spans" in item:
            return False
        dialect = _dialect(item, source)
        if dialect is not doccano.DIALECT or not doccano.marks_nothing(item):
            return dialect is span_record.DIALECT
    return False
