"""spaCy's DocBin. Tokens whose entity tag is missing are unknown, not outside."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hintner.errors import HintnerError
from hintner.extras import import_extra
from hintner.formats import limits
from hintner.formats.files import InputFile, too_big, too_long
from hintner.formats.labels import label_name
from hintner.formats.marks import settle_spans, unknown_outside
from hintner.text.document import Document, Span

_MISSING = 0


def read_texts(file: InputFile) -> Iterator[Document]:
    """The texts and their tokens."""
    return (replace(document, spans=[], unknown=[]) for document, _ in _documents(file))


def read_spans(file: InputFile) -> Iterator[Document]:
    """The entities in `doc.ents`."""
    for document, has_groups in _documents(file):
        if has_groups:
            advice = "Only doc.ents is read."
            file.notes.count("documents whose span groups were not used", document.origin, advice)
        spans = settle_spans(document.text, document.spans, document.origin, file.notes)
        unknown = unknown_outside(document.text, document.unknown, spans)
        yield replace(document, spans=spans, unknown=unknown)


def _documents(file: InputFile) -> Iterator[tuple[Document, bool]]:
    data = file.data()
    try:
        _check_size(data, file.name)
        # spaCy itself, because DocBin stores some strings as ids from its built-in table.
        spacy = import_extra("spacy", "spacy", f"{file.name}: DocBin")
        docs = spacy.tokens.DocBin().from_bytes(data).get_docs(spacy.vocab.Vocab())
        for number, doc in enumerate(docs, 1):
            yield _document(doc, f"{file.name}, document {number}"), any(doc.spans.values())
    except HintnerError:
        raise
    except Exception as error:  # spaCy has no one error for damaged data.
        raise HintnerError(
            f"{file.name}: spaCy cannot load this as a DocBin ({type(error).__name__}). "
            "Save it again with DocBin.to_disk."
        ) from error


def _document(doc: Any, place: str) -> Document:
    if len(doc) and doc[-1].idx > limits.RECORD_CHARACTERS:
        raise too_long(place, "document")
    spans = [
        Span(
            entity.start_char, entity.end_char, label_name(entity.label_), id=entity.kb_id_ or None
        )
        for entity in doc.ents
    ]
    missing = [token for token in doc if token.ent_iob == _MISSING]
    return Document(
        doc.text,
        spans,
        unknown=[(token.idx, token.idx + len(token.text_with_ws)) for token in missing],
        tokens=[(token.idx, token.idx + len(token)) for token in doc if token.text.strip()],
        origin=place,
    )


def _check_size(data: bytes, name: str) -> None:
    unpacker = zlib.decompressobj()
    if len(unpacker.decompress(data, limits.UNPACKED_BYTES + 1)) > limits.UNPACKED_BYTES:
        raise too_big(name)
