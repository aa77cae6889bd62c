"""The one table of formats. Readers, writers, `--help` and the docs all follow it."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from hintner.errors import HintnerError
from hintner.formats import workbooks
from hintner.formats.files import InputFile
from hintner.formats.json_values import looks_like_json
from hintner.formats.notes import Notes
from hintner.formats.readers import (
    brat,
    conll,
    docbin,
    folder,
    obo,
    plain_text,
    presence_table,
    pubtator,
    records,
    semeval,
    string_table,
    term_list,
    term_records,
    term_table,
    text_table,
)
from hintner.formats.sources import Input
from hintner.formats.writers.brat import write as write_brat
from hintner.formats.writers.conll import write as write_conll
from hintner.formats.writers.docbin import write as write_docbin
from hintner.formats.writers.html import write as write_html
from hintner.formats.writers.jsonl import write as write_jsonl
from hintner.formats.writers.label_studio import write as write_label_studio
from hintner.formats.writers.span_table import write as write_span_table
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
    phrases=string_table.read_listed_phrases,
)
FOLDER = Format("folder", texts=folder.read_texts, spans=brat.read_folder)
TABLE = Format(
    "CSV or TSV",
    (".csv", ".tsv", ".tab"),
    texts=text_table.read_texts,
    terms=term_table.read_terms,
    presence=presence_table.read_presence,
    strings=string_table.read_strings,
    phrases=string_table.read_phrases,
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
BRAT = Format("brat", (".ann",), texts=brat.read_texts, spans=brat.read_spans)
FORMATS = (
    PLAIN,
    FOLDER,
    TABLE,
    TABLE._replace(title="Excel", suffixes=workbooks.SUFFIXES),
    JSON,
    CONLL,
    BRAT,
    Format(
        "PubTator",
        (".pubtator",),
        pubtator.looks_like_pubtator,
        texts=pubtator.read_texts,
        spans=pubtator.read_spans,
    ),
    Format(
        "SemEval XML",
        (".xml",),
        semeval.looks_like_xml,
        texts=semeval.read_texts,
        spans=semeval.read_spans,
    ),
    Format("DocBin", (".spacy",), texts=docbin.read_texts, spans=docbin.read_spans),
    Format("OBO", (".obo",), obo.looks_like_obo, terms=obo.read_terms),
    Format("AutoPhrase", (), string_table.looks_like_autophrase, phrases=string_table.read_phrases),
)

WRITERS = (
    Writer("jsonl", (".jsonl",), write_jsonl),
    Writer("conll", CONLL.suffixes, write_conll),
    Writer("csv", (".csv",), write_span_table),
    Writer("brat", BRAT.suffixes, write_brat),
    Writer("docbin", (".spacy",), write_docbin),
    Writer("label-studio", (), write_label_studio),
    Writer("html", (".html", ".htm"), write_html),
)
WRITER_NAMES = tuple(writer.name for writer in WRITERS)

_CONTENTS: dict[Kind, str] = {
    "texts": "texts",
    "spans": "spans",
    "terms": "terms",
    "presence": "yes/no answers",
    "strings": "a list of strings",
    "phrases": "phrases",
}


_UNREAD = {
    **dict.fromkeys((".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z"), "Unpack it first."),
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "Save it as .xlsx or CSV."),
    **dict.fromkeys((".doc", ".docx", ".odt", ".rtf", ".pdf"), "Save it as plain text."),
    **dict.fromkeys((".parquet", ".arrow", ".pkl"), "Save it as JSON Lines or CSV."),
}


def formats_holding(kind: Kind) -> str:
    """The formats that this kind of content is read from, as one line for `--help`."""
    return ", ".join(format.title for format in FORMATS if getattr(format, kind))


def format_of(file: InputFile, kind: Kind) -> Format:
    """The file's format, which must be able to hold this kind of content."""
    format = _recognise(file)
    if format is PLAIN and kind == "spans":
        format = BRAT if brat.has_annotations(file) else CONLL
    elif format is PLAIN and (
        kind == "presence" or (kind == "texts" and text_table.has_header(file))
    ):
        format = TABLE
    if getattr(format, kind) is None:
        raise HintnerError(
            f"{file.name} ({format.title}) cannot be read as {_CONTENTS[kind]}. "
            f"Give one of these: {formats_holding(kind)}."
        )
    return format


def is_presence_table(source: Input) -> bool:
    """Whether this holds yes/no answers rather than spans. Finding out uses up the input."""
    if not isinstance(source, InputFile) or (format := _recognise(source)) is JSON:
        return records.lacks_spans(source)
    if format is PLAIN:
        return not brat.has_annotations(source) and text_table.has_header(source)
    return format.presence is not None


def _recognise(file: InputFile) -> Format:
    """Go by the suffix. Where that says little, as .txt and .tsv do, look at the first lines."""
    if file.is_folder:
        return FOLDER
    if file.suffix in _UNREAD:
        raise HintnerError(f"{file.name}: {file.suffix} files are not read. {_UNREAD[file.suffix]}")
    named = next((format for format in FORMATS if file.suffix in format.suffixes), PLAIN)
    if named not in (PLAIN, TABLE):
        return named
    return next((each for each in FORMATS if each.looks_like and each.looks_like(file)), named)
