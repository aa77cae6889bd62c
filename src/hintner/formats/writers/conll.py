"""CoNLL in IOB2: a token, a tab and a tag on each line, and a blank line after each document."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path

from hintner.formats.notes import Notes
from hintner.formats.output import open_text
from hintner.formats.writers.fitting import aligned_words, unspaced_label
from hintner.text.document import Document, Extent

# A space that is a whole token stays, as in files of Chinese characters.
_WRITABLE = re.compile(r"\S+|\A[ \xa0\u3000]\Z")


def write(documents: Iterable[Document], out: Path | None, notes: Notes) -> None:
    """Unknown words are tagged UNK."""
    with open_text(out) as stream:
        for document in documents:
            words = _words(document, notes)
            if not words:
                notes.count("documents with no words left out", document.origin)
                continue
            tokens = [document.text[start:end] for start, end in words]
            if document.text not in (" ".join(tokens), "".join(tokens)):
                notes.count("documents whose spacing CoNLL cannot hold", document.origin)
            lines = zip(tokens, _tags(document, words, notes), strict=True)
            stream.write("".join(f"{token}\t{tag}\n" for token, tag in lines) + "\n")


def _words(document: Document, notes: Notes) -> list[Extent]:
    return [
        (start + part.start(), start + part.end())
        for start, end in aligned_words(document, notes)
        for part in _WRITABLE.finditer(document.text[start:end])
    ]


def _tags(document: Document, words: list[Extent], notes: Notes) -> list[str]:
    starts = [start for start, _ in words]
    tags = ["O"] * len(words)
    for start, end in document.unknown:
        for index in range(bisect_left(starts, start), bisect_left(starts, end)):
            tags[index] = "UNK"
    for span in document.spans:
        label = unspaced_label(span, notes)
        first = bisect_left(starts, span.start)
        for index in range(first, bisect_left(starts, span.end)):
            tags[index] = f"{'B' if index == first else 'I'}-{label}"
    return tags
