"""A trained model at work."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from hintner import formats
from hintner.arrays import Floats, Halves, chunks
from hintner.crf import TagScheme
from hintner.encoding.cache import Cache
from hintner.encoding.encoder import Encoder, EncoderInfo
from hintner.encoding.lstm import LstmEncoder, LstmInfo
from hintner.encoding.runtime import open_session
from hintner.errors import HintnerError
from hintner.formats import Reading, Source
from hintner.hints.abbreviations import follow_abbreviations
from hintner.hints.matching import TermMatcher
from hintner.tagger import folder
from hintner.tagger.decoders import Passage
from hintner.tagger.overrides import Overrides
from hintner.text.document import Document, Span
from hintner.text.layout import Layout, lay_out

# Documents are tagged in groups of about this many characters, which bounds memory.
_GROUP_CHARACTERS = 60_000

EncoderMaker = Callable[[EncoderInfo, bytes, str], Encoder]
"""Opens a transformer's graph and tokenizer, on some device."""


class Tagger:
    """Finds entities. `hintner.train` and `hintner.load` make one."""

    def __init__(
        self, model: folder.Model, cache: Cache | None = None, make_encoder: EncoderMaker = Encoder
    ) -> None:
        self._model = model
        self._cache = cache
        self._scheme = TagScheme(model.manifest.labels)
        self._decoder = model.manifest.decoder
        self._encoder = _encoder_of(model, make_encoder)
        self._head = open_session(model.files["head.onnx"])
        self._output_names = [output.name for output in self._head.get_outputs()]
        self._own_overrides = Overrides(TermMatcher([]), model.manifest.excluded)

    @property
    def labels(self) -> tuple[str, ...]:
        """The entity types."""
        return self._scheme.labels

    def tag(self, text: str, *, explain: bool = False) -> Document:
        """The text with its spans."""
        if not isinstance(text, str):
            raise HintnerError(f"tag takes one string, not a {type(text).__name__}. Use tag_many.")
        return self._tag_group([Document(text)], self._own_overrides, explain)[0]

    def tag_many(
        self,
        texts: Iterable[str | Document],
        *,
        terms: Source | None = None,
        exclude: Source | None = None,
        min_score: float = 0.0,
        explain: bool = False,
        encoding: str | Sequence[str] = Reading.encoding,
    ) -> Iterator[Document]:
        """Each text with its spans, in order. Only a few are in memory at a time.

        Every match of `terms` becomes a span too, and no string of `exclude` does. `encoding` is
        that of their files. The model's spans with a probability below `min_score` are left out.
        `explain` adds the fields `presence` and `words`.
        """
        if isinstance(texts, str | os.PathLike):
            raise HintnerError("tag_many takes an iterable of texts. For one text, use tag.")
        if not 0 <= min_score <= 1:
            raise HintnerError(f"--min-score is {min_score}. Give a probability from 0 to 1.")
        reading = Reading(encoding=encoding)
        lists = [] if terms is None else formats.read_terms(terms, reading)
        excluded = [] if exclude is None else formats.read_strings(exclude, reading)
        excluded += self._model.manifest.excluded
        overrides = Overrides(TermMatcher(lists, excluded), excluded, min_score)
        groups = chunks(map(_as_document, texts), _GROUP_CHARACTERS, lambda d: len(d.text) + 10)
        return (tagged for group in groups for tagged in self._tag_group(group, overrides, explain))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model folder. An earlier model there is replaced, and nothing else is."""
        folder.write(self._model, Path(path))

    def _tag_group(
        self, documents: list[Document], overrides: Overrides, explain: bool
    ) -> list[Document]:
        layouts = [lay_out(document) for document in documents]
        spelled = (words for layout in layouts for words in layout.spelled_passages())
        vectors = self._encoder.encode(spelled, self._cache)
        tagged = []
        for document, layout in zip(documents, layouts, strict=True):
            passages = list(self._read(layout, vectors))
            spans = overrides.apply(document, self._spans(layout, passages))
            fields = document.fields | (self._explain(layout, passages) if explain else {})
            tagged.append(replace(document, spans=spans, unknown=[], fields=fields))
        return tagged

    def _read(self, layout: Layout, vectors: Iterator[Halves | Floats]) -> Iterator[Passage]:
        for first, end in pairwise(layout.passages.tolist()):
            outputs = self._head.run(None, {"vectors": next(vectors).astype(np.float32)})
            named = dict(zip(self._output_names, outputs, strict=True))
            yield Passage(layout.words(first, end), layout.may_start[first:end], named)

    def _spans(self, layout: Layout, passages: list[Passage]) -> list[Span]:
        spans = []
        for offset, passage in zip(layout.passages.tolist(), passages, strict=False):
            found, probabilities = self._decoder.decode(passage, self._scheme)
            for (first, end, label), probability in zip(found.tolist(), probabilities, strict=True):
                score = _rounded(probability)
                spans.append(layout.span(offset + first, offset + end, self.labels[label], score))
        if self._model.manifest.follows_abbreviations:
            return follow_abbreviations(layout, spans)
        return spans

    def _explain(self, layout: Layout, passages: list[Passage]) -> dict[str, Any]:
        explanations = [self._decoder.explain(passage, self._scheme) for passage in passages]
        presence = np.max([np.zeros(len(self.labels)), *(e.presence for e in explanations)], axis=0)
        attention = (row for explanation in explanations for row in explanation.attention)
        words = [
            {"start": start, "end": end, "text": layout.text[start:end], "attention": self._by(row)}
            for start, end, row in zip(
                layout.starts.tolist(), layout.ends.tolist(), attention, strict=True
            )
        ]
        return {"presence": self._by(presence), "words": words}

    def _by(self, values: Iterable[float]) -> dict[str, float]:
        return dict(zip(self.labels, map(_rounded, values), strict=True))


def load(path: str | os.PathLike[str], make_encoder: EncoderMaker = Encoder) -> Tagger:
    """Open a model folder, and try it."""
    model = folder.read(Path(path))
    try:
        tagger = Tagger(model, make_encoder=make_encoder)
        tagger.tag("A trial")
    except HintnerError:
        raise
    except Exception as error:  # onnxruntime and tokenizers raise plain exceptions.
        raise folder.damaged(Path(path), f"its parts do not fit together: {error}") from error
    return tagger


def _encoder_of(model: folder.Model, make_encoder: EncoderMaker) -> Encoder | LstmEncoder:
    info = model.manifest.encoder
    parts = model.files["encoder.onnx"], model.files["tokenizer.json"].decode()
    return LstmEncoder(info, *parts) if isinstance(info, LstmInfo) else make_encoder(info, *parts)


def _as_document(text: str | Document) -> Document:
    if not isinstance(text, str | Document):
        raise HintnerError(f"One of the texts is {text!r:.60}. Give only strings.")
    return Document(text) if isinstance(text, str) else text


def _rounded(probability: float) -> float:
    return round(min(float(probability), 1.0), 4)
