"""Terms as JSON or Python data: {"LABEL": [terms]}, (term, label) pairs, or named fields."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from hintner.errors import HintnerError
from hintner.formats.labels import label_name
from hintner.formats.notes import shown
from hintner.formats.readers.records import records_of
from hintner.formats.readers.ruler_pattern import pattern_text
from hintner.formats.readers.term_table import is_column_name, table_terms
from hintner.formats.sources import Input
from hintner.formats.tables import cell_text, record_table
from hintner.text.terms import Term

_SHAPES = 'Give {"LABEL": ["term", …]}, (term, label) pairs, or records with "term" and "label".'


def read_terms(source: Input, label: str | None) -> Iterator[Term]:
    """The terms of every value. `label` is the one given as LABEL=FILE."""
    rows = []
    for place, item in records_of(source):
        if isinstance(item, Mapping) and "pattern" in item:
            yield from _ruler_term(item, label, place, source)
        elif _is_by_label(item):
            for name, texts in item.items():
                yield from _terms_of_type(label or name, texts, place, source)
        elif isinstance(item, Mapping):
            rows.append((place, item))
        elif isinstance(item, str) and label:
            yield from _term(item, label, None, place, source)
        elif isinstance(item, list | tuple) and len(item) in (2, 3):
            yield from _term(item[0], label or item[1], (*item, None)[2], place, source)
        else:
            raise HintnerError(f"{place}: {shown(item)} is not a term with a label. {_SHAPES}")
    if len(rows) == 1 and not any(
        is_column_name(str(key)) or str(key) == "0" for key in rows[0][1]
    ):
        raise HintnerError(f"{rows[0][0]}: which is the label in {shown(rows[0][1])}? {_SHAPES}")
    if rows:
        table = record_table(source, rows)
        if all(cell.isdigit() for _, cells in table.head[:1] for cell in cells):
            del table.head[:1]  # pandas numbers the columns of a frame that has no header.
        yield from table_terms(table, label)


def _ruler_term(
    record: Mapping[str, Any], label: str | None, place: str, source: Input
) -> Iterator[Term]:
    source.layout[:] = ["EntityRuler patterns"]
    if (text := pattern_text(record["pattern"], place, source.notes)) is not None:
        yield from _term(text, label or record.get("label"), record.get("id"), place, source)


def _is_by_label(item: Any) -> bool:
    if not isinstance(item, Mapping) or any(
        is_column_name(str(key)) and not _is_collection(item[key]) for key in item
    ):
        return False
    return any(map(_is_collection, item.values()))


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _terms_of_type(label: Any, texts: Any, place: str, source: Input) -> Iterator[Term]:
    if label in ("term", "label"):
        raise HintnerError(f"{place}: {shown(label)} names a column, not a type. {_SHAPES}")
    if not _is_collection(texts):
        raise HintnerError(f"{place}: {shown(label)} has {shown(texts)}, not a list. {_SHAPES}")
    for text in texts:
        yield from _term(text, label, None, place, source)


def _term(text: Any, label: Any, identifier: Any, place: str, source: Input) -> Iterator[Term]:
    if not isinstance(label, str) or not label.strip():
        raise HintnerError(f"{place}: {shown(label)} is not the name of a type. {_SHAPES}")
    if not isinstance(text, str | int | float | None):
        raise HintnerError(f"{place}: the term {shown(text)} is not a string. {_SHAPES}")
    if written := cell_text(text).strip():
        yield Term(written, label_name(label), cell_text(identifier) or None)
    else:
        source.notes.count("blank terms left out", f"{place}, {shown(label)}")
