"""A tagger as a spaCy component."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import srsly  # type: ignore[import-untyped]
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example

from hintner.arrays import chunks
from hintner.errors import HintnerError
from hintner.loading import load
from hintner.tagger.tagger import Tagger
from hintner.text.document import Document, Span


class Component:
    """Adds to `doc.ents`. Entities that are already there stay, as with spaCy's own recogniser."""

    def __init__(self, name: str, model: str, min_score: float, device: str) -> None:
        if not 0 <= min_score <= 1:
            raise HintnerError(f"min_score is {min_score}. Give a probability from 0 to 1.")
        self.name = name
        self._min_score = min_score
        self._device = device
        # `spacy.load` passes the original path, which may be gone, and only then calls `from_disk`.
        # A failure therefore waits until the model is needed.
        self._loaded: Tagger | str
        try:
            self._loaded = load(model, device=device)
        except HintnerError as error:
            self._loaded = str(error)

    @property
    def labels(self) -> tuple[str, ...]:
        """The entity types. spaCy asks for them even before `from_disk`."""
        return () if isinstance(self._loaded, str) else self._loaded.labels

    def __call__(self, doc: Doc) -> Doc:
        """Tag one doc."""
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Tag docs a batch at a time."""
        for batch in chunks(docs, batch_size):
            tagged = self._tagger.tag_many(map(_document, batch), min_score=self._min_score)
            for doc, document in zip(batch, tagged, strict=True):
                _add_entities(doc, document.spans)
                yield doc

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """Precision, recall and F1 for `nlp.evaluate`."""
        return get_ner_prf(examples)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Copy the model into the pipeline's folder."""
        self._tagger.save(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Take the model from the pipeline's folder."""
        self._loaded = load(path, device=self._device)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The model's files in one message."""
        with tempfile.TemporaryDirectory() as scratch:
            self.to_disk(scratch)
            files = {file.name: file.read_bytes() for file in Path(scratch).iterdir()}
        return bytes(srsly.msgpack_dumps(files))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Take the model from what `to_bytes` gave."""
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in srsly.msgpack_loads(data).items():
                Path(scratch, Path(name).name).write_bytes(content)
            return self.from_disk(scratch)

    # `nlp.pipe(n_process=...)` pickles the pipeline where processes are not forked.
    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_loaded": self.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.from_bytes(state["_loaded"])

    @property
    def _tagger(self) -> Tagger:
        if isinstance(self._loaded, str):
            raise HintnerError(self._loaded)
        return self._loaded


def _document(doc: Doc) -> Document:
    tokens = [(token.idx, token.idx + len(token)) for token in doc if not token.is_space]
    return Document(doc.text, tokens=tokens)


def _add_entities(doc: Doc, spans: list[Span]) -> None:
    entities = list(doc.ents)
    taken = {token.i for entity in entities for token in entity}
    for span in spans:
        # A token may begin or end with an invisible character, which no word holds.
        entity = doc.char_span(span.start, span.end, span.label, alignment_mode="expand")
        if entity is not None and taken.isdisjoint(tokens := range(entity.start, entity.end)):
            entities.append(entity)
            taken.update(tokens)
    doc.set_ents(entities)
