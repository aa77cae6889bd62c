"""What a teacher has to offer a student: its reading of a text, and its subwords."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer, models

from hintner.arrays import Floats, Halves, Ints
from hintner.crf import OUTSIDE, TagScheme
from hintner.encoding.cache import Cache
from hintner.encoding.encoder import EncoderInfo
from hintner.errors import HintnerError
from hintner.networks.student import subword_table
from hintner.progress import progress
from hintner.tagger.decoders import CrfDecoder, Decoder, Passage, decode_all
from hintner.tagger.folder import Model
from hintner.tagger.tagger import Tagger
from hintner.text.layout import Layout


class Lessons(NamedTuple):
    """The teacher's `probabilities` [words, tags] and `spans` [spans, 3] for a layout.

    `table` [subwords, width] has a vector for each id of the `tokenizer`.
    """

    layout: Layout
    probabilities: Halves
    spans: Ints
    tokenizer: str
    table: torch.Tensor


def lessons_of(teacher: Tagger, layout: Layout, cache: Cache) -> Lessons:
    """Have the teacher read the text."""
    decoder, scheme = teacher._decoder, teacher._scheme
    probabilities = np.empty((len(layout), scheme.size), np.float16)

    def noted(passages: Iterable[Passage]) -> Iterator[Passage]:
        with progress("Reading with the teacher", len(layout)) as advance:
            for passage, (first, end) in zip(passages, pairwise(layout.passages), strict=True):
                probabilities[first:end] = _tag_probabilities(decoder, passage, scheme)
                advance(len(passage.words))
                yield passage

    spans = decode_all(decoder, noted(teacher._reader.read(layout, cache)), scheme).spans
    if not len(spans):
        raise HintnerError(
            "The model finds no entity in this text, so there is nothing to learn. "
            "Give --text of the kind that it is to tag."
        )
    return Lessons(layout, probabilities, spans, *_subwords(teacher._model))


def _tag_probabilities(decoder: Decoder, passage: Passage, scheme: TagScheme) -> Floats:
    """[words, tags]. A model with no CRF has only its spans to give, each with its probability."""
    if isinstance(decoder, CrfDecoder):
        return decoder.marginals(passage, scheme)
    tags = np.zeros((len(passage.words), scheme.size), np.float32)
    for (first, end, label), probability in zip(*decoder.decode(passage, scheme), strict=True):
        tags[np.arange(first, end), scheme.span_tags(label, end - first)] = probability
    tags[:, OUTSIDE] = 1 - tags.sum(axis=1)
    return tags


def _subwords(model: Model) -> tuple[str, torch.Tensor]:
    """An LSTM has none, so all words get the same one, and its student goes by spelling alone."""
    if isinstance(model.manifest.encoder, EncoderInfo):
        return model.files["tokenizer.json"].decode(), subword_table(model.files["encoder.onnx"])
    return Tokenizer(models.WordLevel({"": 0}, unk_token="")).to_str(), torch.zeros(1, 1)
