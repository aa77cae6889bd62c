"""A trained model at work."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from hintner.arrays import Doubles, Floats, chunks
from hintner.crf import TagScheme
from hintner.encoding.cache import Cache
from hintner.encoding.encoder import Encoder
from hintner.errors import HintnerError
from hintner.formats import Reading, Source
from hintner.hints.abbreviations import follow_abbreviations
from hintner.hints.matching import TermMatcher
from hintner.tagger import folder
from hintner.tagger.decoders import Passage, decode_all
from hintner.tagger.overrides import Overrides, read_overrides
from hintner.tagger.reading import EncoderMaker, reader_of
from hintner.text.document import Document, Span
from hintner.text.layout import Layout, Layouts

# Documents are tagged in groups of about this many characters, which bounds memory.
_GROUP_CHARACTERS = 60_000


class Tagger:
    """Finds entities. `hintner.train` and `hintner.load` make one."""

    def __init__(
        self, model: folder.Model, cache: Cache | None = None, make_encoder: EncoderMaker = Encoder
    ) -> None:
        self._model = model
        self._cache = cache
        self._scheme = TagScheme(model.manifest.labels)
        self._decoder = model.manifest.decoder
        self._reader = reader_of(model, make_encoder)
        self._folder: Path | None = None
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
        excluded = self._model.manifest.excluded
        overrides = read_overrides(excluded, terms, exclude, min_score, encoding)
        groups = in_groups(texts, _GROUP_CHARACTERS)
        return (tagged for group in groups for tagged in self._tag_group(group, overrides, explain))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model folder. An earlier model there is replaced, and nothing else is."""
        folder.write(self._model, Path(path))

    def _tag_group(
        self, documents: list[Document], overrides: Overrides, explain: bool
    ) -> list[Document]:
        layouts = Layouts(documents)
        passages = list(self._reader.read(layouts.whole, self._cache))
        apart = (part for passage in passages for part in passage.apart())
        follows_abbreviations = self._model.manifest.follows_abbreviations
        tagged = []
        for index, spans in enumerate(self._spans(layouts, passages)):
            document = documents[index]
            if follows_abbreviations and spans and "(" in document.text:
                spans = follow_abbreviations(layouts[index], spans)
            fields = document.fields | (self._explain(layouts[index], apart) if explain else {})
            tagged.append(
                Document(
                    document.text,
                    overrides.apply(document, spans),
                    tokens=document.tokens,
                    fields=fields,
                    origin=document.origin,
                )
            )
        return tagged

    def _spans(self, layouts: Layouts, passages: list[Passage]) -> list[list[Span]]:
        """The model's own spans in each document."""
        found, probabilities = decode_all(self._decoder, passages, self._scheme)
        whole, labels = layouts.whole, self.labels
        cuts = found[:, 0].searchsorted(layouts.documents)
        origins = layouts.origins[:-1].repeat(np.diff(cuts))
        columns = whole.starts[found[:, 0]], whole.ends[found[:, 1] - 1], origins, found[:, 2]
        spans = [
            Span(start - origin, end - origin, labels[label], whole.text[start:end], score=score)
            for (start, end, origin, label), score in zip(
                np.column_stack(columns).tolist(), _rounded(probabilities), strict=True
            )
        ]
        return [spans[low:high] for low, high in pairwise(cuts.tolist())]

    def _explain(self, layout: Layout, passages: Iterator[Passage]) -> dict[str, Any]:
        """Takes the layout's own passages from the stream."""
        explanations = [
            self._decoder.explain(next(passages), self._scheme) for _ in layout.passages[1:]
        ]
        presence = np.max([np.zeros(len(self.labels)), *(e.presence for e in explanations)], axis=0)
        attention = (row for explanation in explanations for row in explanation.attention)
        words = [
            {"start": start, "end": end, "text": layout.text[start:end], "attention": self._by(row)}
            for start, end, row in zip(
                layout.starts.tolist(), layout.ends.tolist(), attention, strict=True
            )
        ]
        return {"presence": self._by(presence), "words": words}

    def _by(self, values: Floats | Doubles) -> dict[str, float]:
        return dict(zip(self.labels, _rounded(values), strict=True))


def load(path: str | os.PathLike[str], make_encoder: EncoderMaker = Encoder) -> Tagger:
    """Open a model folder, and try it."""
    model = folder.read(Path(path))
    try:
        tagger = Tagger(model, make_encoder=make_encoder)
        tagger.tag("A trial")
    except HintnerError:
        raise
    except ModuleNotFoundError as error:  # An environment for tagging alone has only the least.
        raise HintnerError(
            f"The model {path} needs {error.name}. Run: pip install {error.name}"
        ) from error
    except Exception as error:  # onnxruntime and tokenizers raise plain exceptions.
        raise folder.damaged(Path(path), f"its parts do not fit together: {error}") from error
    tagger._folder = Path(path).absolute()
    return tagger


def in_groups(texts: Iterable[str | Document], characters: int) -> Iterator[list[Document]]:
    """Consecutive texts, as documents, in groups of about this size."""
    return chunks(map(_as_document, texts), characters, lambda document: len(document.text) + 10)


def _as_document(text: str | Document) -> Document:
    if not isinstance(text, str | Document):
        raise HintnerError(f"One of the texts is {text!r:.60}. Give only strings.")
    return Document(text) if isinstance(text, str) else text


def _rounded(probabilities: Floats | Doubles) -> list[float]:
    return list(np.minimum(probabilities, 1, dtype=np.float64).round(4).tolist())
