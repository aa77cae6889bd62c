"""The one table of formats. Readers, writers, `--help` and the docs all follow it."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from hintner.errors import HintnerError
from hintner.formats.files import InputFile
from hintner.formats.json_values import looks_like_json
from hintner.formats.notes import Notes
from hintner.formats.readers import (
    conll,
    folder,
    plain_text,
    presence_table,
    records,
    term_list,
    term_records,
    term_table,
    text_table,
)
from hintner.formats.writers import jsonl as jsonl_writer
from hintner.text.answers import PresenceTable
from hintner.text.document import Document
from hintner.text.terms import Term

Kind = Literal["texts", "spans", "terms", "presence", "strings", "phrases"]


class Format(NamedTuple):
    """A format, how it is recognised, and its reader for each kind of content that it can hold."""

    title: str
    suffixes: tuple[str, ...] = ()
    looks_like: Callable[[InputFile], bool] | None = None
    texts: Callable[[InputFile], Iterator[Document]] | None = None
    spans: Callable[[InputFile], Iterator[Document]] | None = None
    terms: Callable[[InputFile, str | None], Iterator[Term]] | None = None
    presence: Callable[[InputFile], Iterator[PresenceTable]] | None = None
    strings: Callable[[InputFile], Iterator[str]] | None = None
    phrases: Callable[[InputFile], Iterator[str]] | None = None


class Writer(NamedTuple):
    """An output format. `name` is what `--to` takes."""

    name: str
    suffixes: tuple[str, ...]
    write: Callable[[Iterable[Document], Path | None, Notes], None]


PLAIN = Format(
    "plain text",
    (".txt",),
    texts=plain_text.read_texts,
    terms=term_list.read_terms,
    strings=term_list.read_strings,
)
FOLDER = Format("folder", texts=folder.read_texts)
TABLE = Format(
    "CSV or TSV",
    (".csv", ".tsv", ".tab"),
    texts=text_table.read_texts,
    terms=term_table.read_terms,
    presence=presence_table.read_presence,
)
JSON = Format(
    "JSON",
    (".jsonl", ".json", ".ndjson"),
    looks_like_json,
    texts=records.read_texts,
    spans=records.read_spans,
    terms=term_records.read_terms,
    presence=presence_table.read_presence_records,
)
CONLL = Format(
    "CoNLL",
    (".conll", ".iob", ".iob2", ".bio", ".bioes", ".bmes"),
    conll.looks_like_conll,
    texts=conll.read_texts,
    spans=conll.read_spans,
)
FORMATS = (PLAIN, FOLDER, TABLE, JSON, CONLL)

WRITERS = (Writer("jsonl", (".jsonl",), jsonl_writer.write),)
WRITER_NAMES = tuple(writer.name for writer in WRITERS)

_CONTENTS: dict[Kind, str] = {
    "texts": "texts",
    "spans": "spans",
    "terms": "terms",
    "presence": "yes/no answers",
    "strings": "a list of strings",
    "phrases": "phrases",
}


def formats_holding(kind: Kind) -> str:
    """The formats that this kind of content is read from, as one line for `--help`."""
    return ", ".join(format.title for format in FORMATS if getattr(format, kind))


def format_of(file: InputFile, kind: Kind) -> Format:
    """The file's format, which must be able to hold this kind of content."""
    format = recognise(file)
    if format is PLAIN:
        if kind == "presence" or (
            kind == "texts" and file.reading.text_column and _has_column(file)
        ):
            format = TABLE
        elif kind == "spans":
            format = CONLL
    if getattr(format, kind) is None:
        raise HintnerError(
            f"{file.name} ({format.title}) cannot be read as {_CONTENTS[kind]}. "
            f"Give one of these: {formats_holding(kind)}."
        )
    return format


def recognise(file: InputFile) -> Format:
    """Go by the suffix. Where that says little, as .txt and .tsv do, look at the first lines."""
    if file.is_folder:
        return FOLDER
    named = next((format for format in FORMATS if file.suffix in format.suffixes), PLAIN)
    if named not in (PLAIN, TABLE):
        return named
    return next((each for each in FORMATS if each.looks_like and each.looks_like(file)), named)


def _has_column(file: InputFile) -> bool:
    name = (file.reading.text_column or "").casefold()
    line = file.first_line().casefold()
    return any(name == cell.strip(' "') for mark in "\t;|," for cell in line.split(mark))
