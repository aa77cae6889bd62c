"""hintner's own record, `text` with `spans`, and the parts that other dialects share with it."""

import itertools
import numbers
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from hintner.errors import HintnerError
from hintner.formats.marks import offset, settle_spans, stated_span, unknown_outside
from hintner.formats.notes import listed, shown
from hintner.formats.sources import Input
from hintner.formats.tables import cell_text, find_column, no_text_column, text_names
from hintner.text.document import Document, Extent, Span

Record = Mapping[str, Any]

_OWN_KEYS = ("spans", "unknown")


class Dialect(NamedTuple):
    """One shape of record. `spans` gives None for a record that is not to be trusted."""

    title: str
    recognises: Callable[[Record], bool]
    text: Callable[[Record, str, Input], Document]
    spans: Callable[[Record, str, Input], Document | None]


def bare_document(
    record: Record, place: str, source: Input, drop: Collection[str] = ()
) -> Document:
    """The text and tokens, with every key that is not an annotation as a field."""
    key = text_key(record, source)
    if key is None:
        raise no_text_column(place, source, record)
    if isinstance(record[key], Mapping | list):
        raise HintnerError(f"{place}: {shown(key)} is {shown(record[key])}. It must be a string.")
    text = cell_text(record[key])
    if not text.strip():
        source.notes.count("records with no text", place)
    fields = {
        name: value
        for name, value in record.items()
        if name != key and name not in _OWN_KEYS and name not in drop
    }
    tokens = None
    if isinstance(stated := record.get("tokens"), list | tuple):
        tokens = locate_tokens(text, stated)
        if tokens is None:
            source.notes.count("records whose tokens do not fit the text and are not used", place)
        elif not any(isinstance(token, str | Mapping) for token in stated):
            del fields["tokens"]
    return Document(text, tokens=tokens, fields=fields, origin=place)


def text_key(record: Record, source: Input) -> str | None:
    """The key that holds the text."""
    if (exact := source.reading.text_column or "text") in record:
        return exact
    keys = list(record)
    column = find_column([str(key) for key in keys], text_names(source))
    return None if column is None else keys[column]


def locate_tokens(text: str, tokens: Sequence[Any]) -> list[Extent] | None:
    """Where tokens are, whether given as strings, [start, end] pairs or Prodigy's objects."""
    extents = []
    position = 0
    for token in tokens:
        match token:
            case str():
                start = text.find(token, position)
                end = start + len(token)
                if start > position and text[position:start].strip():
                    return None
            case [int(start), int(end)] | {"start": int(start), "end": int(end)}:
                pass
            case _:
                return None
        if not position <= start <= end <= len(text):
            return None
        extents.append((start, position := end))
    return extents if extents or not text.strip() else None


def list_in(record: Record, key: str, place: str) -> Sequence[Any]:
    """The list under a key. Null counts as empty."""
    value = record.get(key)
    if value is not None and not isinstance(value, list | tuple):
        raise HintnerError(f"{place}: {shown(key)} is {shown(value)}. It must be a list.")
    return value or ()


def read_span(item: Any, place: str) -> Span:
    """A span from an object, or from [start, end, label]."""
    match item:
        case Span():
            return item
        case [start, end, label]:
            return stated_span(start, end, label, None, place)
        case Mapping():
            return _span_object(item, place)
    raise HintnerError(
        f'{place}: {shown(item)} is not a span. Give {{"start": 0, "end": 7, "label": "DRUG"}}.'
    )


def with_spans(
    document: Document, stated: list[Span], source: Input, unknown: Sequence[Extent] = ()
) -> Document:
    """The document with these spans, once they are checked."""
    text, place = document.text, document.origin
    for start, end in unknown:
        if not 0 <= start <= end <= len(text):
            raise HintnerError(
                f"{place}: the unknown stretch {start}-{end} is not within the text "
                f"({len(text):,} characters). Offsets count characters from 0."
            )
    spans = settle_spans(text, stated, place, source.notes)
    return replace(document, spans=spans, unknown=unknown_outside(text, unknown, spans))


def checked(document: Document, place: str, source: Input) -> Document:
    """A `Document` that a caller built, held to the same rules as a file's."""
    document = replace(document, origin=document.origin or place)
    return with_spans(document, document.spans, source, document.unknown)


def _span_object(item: Record, place: str) -> Span:
    start, end = (item.get(key, item.get(f"{key}_offset")) for key in ("start", "end"))
    labels = list_in(item, "labels", place)
    label = item.get("label", item.get("type", next(iter(labels), None)))
    names = itertools.chain([label], labels)
    span, *others = (stated_span(start, end, name, item.get("text"), place) for name in names)
    allowed = tuple(dict.fromkeys(each.label for each in (span, *others)))
    score = item.get("score")
    if score is not None and not (isinstance(score, numbers.Real) and abs(item["score"]) < 1e300):
        raise HintnerError(f"{place}: the score {shown(score)} is not a number.")
    return replace(
        span,
        score=None if score is None else float(score),
        id=cell_text(item.get("id")) or None,
        labels=allowed if allowed[1:] else (),
    )


def _read_spans(record: Record, place: str, source: Input) -> Document:
    document = bare_document(record, place, source)
    if record.get("spans") is None:
        raise HintnerError(
            f'{place}: this record has no "spans", only {listed(record)}. Give a list of '
            '{"start", "end", "label"}, or "spans": [] for a text with no entities.'
        )
    unknown = []
    for item in list_in(record, "unknown", place):
        if not isinstance(item, list | tuple) or len(item) != 2:
            raise HintnerError(f'{place}: "unknown" holds {shown(item)}. Give [start, end].')
        unknown.append((offset(item[0], place), offset(item[1], place)))
    spans = [read_span(item, place) for item in list_in(record, "spans", place)]
    return with_spans(document, spans, source, unknown)


DIALECT = Dialect("", lambda _: True, bare_document, _read_spans)
