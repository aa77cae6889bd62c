"""Read texts, spans, terms and yes/no answers from users' files, and write documents back."""

from hintner.formats.catalogue import WRITER_NAMES, formats_holding
from hintner.formats.output import open_text
from hintner.formats.read import (
    holds_presence,
    read_annotated,
    read_phrases,
    read_presence,
    read_strings,
    read_terms,
    read_texts,
)
from hintner.formats.readers.answers import Answer, Answers, Question, read_answers
from hintner.formats.readers.vectors import Vectors, read_vectors
from hintner.formats.reading import Reading
from hintner.formats.sources import Source
from hintner.formats.write import write_documents
from hintner.formats.writers.jsonl import to_record
from hintner.formats.writers.span_table import spreadsheet_text
from hintner.text.answers import AnsweredRow, PresenceTable

__all__ = [
    "WRITER_NAMES",
    "Answer",
    "AnsweredRow",
    "Answers",
    "PresenceTable",
    "Question",
    "Reading",
    "Source",
    "Vectors",
    "formats_holding",
    "holds_presence",
    "open_text",
    "read_annotated",
    "read_answers",
    "read_phrases",
    "read_presence",
    "read_strings",
    "read_terms",
    "read_texts",
    "read_vectors",
    "spreadsheet_text",
    "to_record",
    "write_documents",
]
