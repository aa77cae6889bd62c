"""spaCy's DocBin, with unknown words as missing values."""

import itertools
from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hintner.errors import HintnerError
from hintner.extras import import_extra
from hintner.formats.notes import Notes
from hintner.formats.output import open_bytes
from hintner.formats.writers.fitting import aligned_words, single_label
from hintner.text.document import Document, Extent


def write(documents: Iterable[Document], out: Path | None, notes: Notes) -> None:
    """A DocBin is built in memory and written at the end."""
    if out is None:
        raise HintnerError("DocBin is a binary format. Write it with -o FILE.spacy.")
    spacy = import_extra("spacy", "spacy", f"{out}: DocBin")
    vocab = spacy.vocab.Vocab()
    docs = spacy.tokens.DocBin(attrs=["ORTH", "ENT_IOB", "ENT_TYPE", "ENT_KB_ID"])
    with open_bytes(out) as stream:
        for document in documents:
            docs.add(_doc(document, spacy.tokens, vocab, notes))
        stream.write(docs.to_bytes())


def _doc(document: Document, tokens: Any, vocab: Any, notes: Notes) -> Any:
    extents, spaces = _tokens_and_spaces(document, notes)
    words = [document.text[start:end] for start, end in extents]
    doc = tokens.Doc(vocab, words=words, spaces=spaces)
    starts = [start for start, _ in extents]

    def stretch(start: int, end: int, **names: str) -> Any:
        return tokens.Span(doc, bisect_left(starts, start), bisect_left(starts, end), **names)

    entities = [
        stretch(span.start, span.end, label=single_label(span, notes), kb_id=span.id or "")
        for span in document.spans
    ]
    missing = [stretch(start, end) for start, end in document.unknown]
    doc.set_ents(entities, missing=missing, default="outside")
    return doc


def _tokens_and_spaces(document: Document, notes: Notes) -> tuple[list[Extent], list[bool]]:
    """spaCy keeps one space after a token. Anything else between words must be a token too."""
    words = set(aligned_words(document, notes))
    marked = [(span.start, span.end) for span in document.spans] + document.unknown
    edges = {0, len(document.text), *itertools.chain(*words, *marked)}
    extents: list[Extent] = []
    spaces: list[bool] = []
    for start, end in itertools.pairwise(sorted(edges)):
        if (start, end) not in words and document.text[start] == " " and spaces[-1:] == [False]:
            spaces[-1] = True
            start += 1
        if start < end:
            extents.append((start, end))
            spaces.append(False)
    return extents, spaces
