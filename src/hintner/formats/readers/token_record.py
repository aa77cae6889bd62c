"""Records of `tokens` and `ner_tags`, as Hugging Face data sets have them."""

from dataclasses import replace

from hintner.errors import HintnerError
from hintner.formats.notes import counted, shown
from hintner.formats.readers.span_record import Dialect, Record, list_in, locate_tokens
from hintner.formats.sources import Input
from hintner.formats.tables import cell_text
from hintner.formats.tags import (
    UNKNOWN,
    are_characters,
    join_tokens,
    not_a_tag,
    parse_tag,
    tagged_document,
)
from hintner.text.document import Document, Extent

_TOKEN_KEYS = ("tokens", "words")
_TAG_KEYS = ("ner_tags", "tags", "ner", "labels")


def _key(record: Record, keys: tuple[str, ...]) -> str:
    return next((key for key in keys if isinstance(record.get(key), list | tuple)), "")


def _recognises(record: Record) -> bool:
    key = _key(record, _TOKEN_KEYS)
    if not key or "spans" in record or not all(isinstance(word, str) for word in record[key]):
        return False
    tag_key = _key(record, _TAG_KEYS)
    if "text" not in record or tag_key == "ner_tags":
        return True
    return bool(tag_key) and len(record[tag_key]) == len(record[key])


def _text_and_extents(record: Record) -> tuple[str, list[Extent]]:
    tokens = record[_key(record, _TOKEN_KEYS)]
    if isinstance(text := record.get("text"), str) and (extents := locate_tokens(text, tokens)):
        return text, extents
    return join_tokens(tokens, "" if are_characters(tokens) else " ")


def _read_text(record: Record, place: str, source: Input) -> Document:
    text, extents = _text_and_extents(record)
    used = ("text", _key(record, _TOKEN_KEYS), _key(record, _TAG_KEYS))
    fields = {key: value for key, value in record.items() if key not in used}
    if record.get("text", text) != text:
        source.notes.count("records whose text does not fit the tokens and is not used", place)
    tokens = [(start, end) for start, end in extents if start < end]
    return Document(text, tokens=tokens, fields=fields, origin=place)


def _read_spans(record: Record, place: str, source: Input) -> Document | None:
    text, extents = _text_and_extents(record)
    key = _key(record, _TAG_KEYS) or "ner_tags"
    values = list_in(record, key, place)
    if len(values) != len(extents):
        raise HintnerError(
            f"{place}: {counted(len(extents), 'token')}, but {shown(key)} has "
            f"{counted(len(values), 'tag')}. Give one tag for each token."
        )
    if not extents:
        source.notes.count("records with no tokens left out", place)
        return None
    names = source.reading.tag_names
    tags = []
    for value in values:
        tag = UNKNOWN if value is None else parse_tag(cell_text(value).strip(), names)
        if tag is None:
            raise not_a_tag(cell_text(value), names, f"{place}, field {shown(key)}")
        tags.append(tag)
    fields = _read_text(record, place, source).fields
    return replace(tagged_document(text, extents, tags, place), fields=fields)


DIALECT = Dialect("tokens and tags", _recognises, _read_text, _read_spans)
