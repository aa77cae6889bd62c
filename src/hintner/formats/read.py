"""Read each kind of input from any source, and say how it was read."""

import gc
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from hintner.errors import HintnerError
from hintner.formats.catalogue import Kind, format_of, is_presence_table
from hintner.formats.files import InputFile
from hintner.formats.labels import check_label_count, label_name
from hintner.formats.notes import counted, listed, shown
from hintner.formats.readers import presence_table, records, term_records
from hintner.formats.reading import Reading
from hintner.formats.sources import Input, PythonData, Source, is_frame, items_of, open_inputs
from hintner.progress import log
from hintner.text.answers import AnsweredRow, PresenceTable
from hintner.text.document import Document
from hintner.text.terms import Term, TermList
from hintner.text.words import split_at_spaces

_DEFAULTS = Reading()


def read_texts(source: Source, reading: Reading = _DEFAULTS) -> Iterator[Document]:
    """Stream texts, with their tokens and fields but no spans. A missing file raises at once."""
    inputs = open_inputs(source, reading, strings_are_paths=False)
    return (document for each in inputs for document in _documents(each, "texts"))


def read_annotated(source: Source, reading: Reading = _DEFAULTS) -> Iterator[Document]:
    """Stream documents with their spans and unknown stretches. A missing file raises at once."""
    inputs = open_inputs(source, reading, strings_are_paths=True)
    return (document for each in inputs for document in _documents(each, "spans"))


def read_terms(source: Source, reading: Reading = _DEFAULTS) -> list[TermList]:
    """A list for each file, and one for the Python data. Repeated rows count once."""
    lists = []
    data: list[Any] = []
    for item in [source] if is_frame(source) else items_of(source):
        if isinstance(item, str | os.PathLike):
            label, path = _split_label(item)
            lists.append(_term_list(InputFile(path, reading), label))
        elif isinstance(item, Mapping) and item and _are_paths(item.values()):
            lists.extend(_term_list(InputFile(Path(item[key]), reading), key) for key in item)
        else:
            data.append(item)
    for each in open_inputs(data, reading, strings_are_paths=False):
        lists.append(_term_list(each, None))
    return lists


def read_strings(source: Source, reading: Reading = _DEFAULTS) -> list[str]:
    """The distinct strings of plain lists, in order."""
    return _strings(source, reading, "strings")


def read_phrases(source: Source, reading: Reading = _DEFAULTS) -> list[str]:
    """The distinct phrases of plain lists, and those that AutoPhrase scored highly."""
    return _strings(source, reading, "phrases")


def read_presence(source: Source, reading: Reading = _DEFAULTS) -> list[PresenceTable]:
    """A table of yes/no answers for each file, sheet or Python value."""
    tables = []
    for each in open_inputs(source, reading, strings_are_paths=True):
        with _reader(each, "presence") as (title, read):
            found: list[PresenceTable] = list(read(each))
            labels = dict.fromkeys(label for table in found for label in table.labels)
            total = sum(len(table.rows) for table in found)
            _summarise(each, title, total, "row", f" with answers for {listed(labels)}")
        for table in found:
            rows = [AnsweredRow(_with_tokens(text, reading), given) for text, given in table.rows]
            tables.append(table._replace(rows=rows))
    return tables


def holds_presence(path: Source, reading: Reading = _DEFAULTS) -> bool:
    """Whether this is a yes/no table rather than spans. A pipe is not looked at: it holds spans."""
    if isinstance(path, Iterator):
        return False
    first = next(open_inputs(path, reading, strings_are_paths=True), None)
    if isinstance(first, InputFile) and (first.is_stdin or not first.path.is_file()):
        return False
    return first is not None and is_presence_table(first)


def _documents(source: Input, kind: Kind) -> Iterator[Document]:
    labels: Counter[str] = Counter()
    total = 0
    with _reader(source, kind) as (title, read):
        for document in read(source):
            total += 1
            if document.spans:
                labels.update(span.label for span in document.spans)
                check_label_count(labels, document.origin)
            yield _with_tokens(document, source.reading)
        spans = f" with {counted(labels.total(), 'span')}" if kind == "spans" else ""
        _summarise(source, title, total, "document", spans)


def _with_tokens(document: Document, reading: Reading) -> Document:
    if reading.pretokenized and document.tokens is None:
        return replace(document, tokens=split_at_spaces(document.text))
    return document


def _are_paths(values: Iterable[object]) -> bool:
    return all(isinstance(value, os.PathLike) for value in values)


def _split_label(item: str | os.PathLike[str]) -> tuple[str | None, Path]:
    """LABEL=FILE, unless a file has that very name."""
    label, _, path = os.fspath(item).partition("=")
    if label.strip() and path and not os.path.lexists(item):
        # The shell does not expand a tilde after the equals sign.
        return label_name(label), Path(os.path.expanduser(path))  # noqa: PTH111
    return None, Path(item)


def _term_list(source: Input, label: str | None) -> TermList:
    with _reader(source, "terms") as (title, read), _collector_paused():
        terms: list[Term] = list(dict.fromkeys(read(source, label)))
        labels = dict.fromkeys(term.label for term in terms)
        check_label_count(labels, source.name)
        if len(labels) > 1:
            _note_shared_terms(source, terms)
        _summarise(source, title, len(terms), "term", f" labelled {listed(labels)}")
    return TermList(source.name, terms)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and scanning a million of them again and again doubles the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _note_shared_terms(source: Input, terms: list[Term]) -> None:
    first_label: dict[str, str] = {}
    shared: dict[str, dict[str, None]] = {}
    for text, label, _ in terms:
        if first_label.setdefault(text, label) != label:
            shared.setdefault(text, {first_label[text]: None})[label] = None
    for text, labels in shared.items():
        where = f"{shown(text)} is {' or '.join(labels)}"
        source.notes.count("terms with several labels, any of which is allowed", where)


def _strings(source: Source, reading: Reading, kind: Kind) -> list[str]:
    strings: dict[str, None] = {}
    for each in open_inputs(source, reading, strings_are_paths=False):
        with _reader(each, kind) as (title, read):
            found = dict.fromkeys(read(each))
            _summarise(each, title, len(found), kind.removesuffix("s"), "")
        strings.update(found)
    return list(strings)


def _python_strings(source: PythonData) -> Iterator[str]:
    for place, item in source.items:
        if not isinstance(item, str):
            raise HintnerError(f"{place}: {shown(item)} is not a string. Give a list of strings.")
        if item.strip():
            yield item.strip()


_PYTHON_READERS: dict[Kind, Any] = {
    "texts": records.read_texts,
    "spans": records.read_spans,
    "terms": term_records.read_terms,
    "presence": presence_table.read_presence_records,
    "strings": _python_strings,
    "phrases": _python_strings,
}


@contextmanager
def _reader(source: Input, kind: Kind) -> Iterator[tuple[str, Any]]:
    """The format's title and its reader. The warnings follow once reading has succeeded."""
    if isinstance(source, PythonData):
        yield "", _PYTHON_READERS[kind]
    else:
        format = format_of(source, kind)
        yield format.title, getattr(format, kind)
    source.notes.report()


def _summarise(source: Input, title: str, total: int, noun: str, more: str) -> None:
    if not total:
        source.notes.report()
        raise HintnerError(
            f"{source.name}: found no {noun}s. Check that it is the right file, and not empty."
        )
    if how := ", ".join(filter(None, dict.fromkeys([title, *source.layout]))):
        log.info("%s: %s%s (%s).", source.name, counted(total, noun), more, how)
