"""Fit documents to formats that hold less than they do, and count what is lost."""

import itertools
import re
from bisect import bisect_left, bisect_right

from hintner.formats.notes import Notes, shown
from hintner.text.document import Document, Extent, Span
from hintner.text.words import split_words


def aligned_words(document: Document, notes: Notes) -> list[Extent]:
    """The document's tokens or words, cut so that each span begins and ends on their edges."""
    words = split_words(document.text) if document.tokens is None else document.tokens
    marked = [(span.start, span.end) for span in document.spans] + document.unknown
    edges = sorted({edge for extent in marked for edge in extent})
    pieces: list[Extent] = []
    for start, end in words:
        inside = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        if inside:
            where = f"{document.origin}, {shown(document.text[start:end])}"
            notes.count("words cut in two at the edge of a span", where)
        pieces += itertools.pairwise([start, *inside, end])
    starts = [start for start, _ in pieces]
    # Invisible characters belong to no word, yet a span may hold nothing else.
    pieces += [
        (span.start, span.end)
        for span in document.spans
        if bisect_left(starts, span.start) == bisect_left(starts, span.end)
    ]
    return sorted((start, end) for start, end in pieces if start < end)


def single_label(span: Span, notes: Notes) -> str:
    """The label, for a format that holds only one."""
    if span.labels:
        notes.count("spans that allow several labels, written with the first", shown(span.text))
    return span.label


def unspaced_label(span: Span, notes: Notes) -> str:
    """The label, for a format in which white space separates fields."""
    label = re.sub(r"\s", "_", single_label(span, notes))
    if label != span.label:
        notes.count("spans whose label has its spaces written as _", shown(span.label))
    return label


def note_lost_unknown(document: Document, notes: Notes) -> None:
    """Count a document for a format that cannot say "unknown"."""
    if document.unknown:
        cause = "documents with unknown stretches, which this format cannot hold"
        notes.count(cause, document.origin, "They will look like text with no entities.")
