"""What a teacher has to offer a student: its reading of a text, and its subwords."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer, models

from hintner.arrays import Bools, Floats, Halves, Ints, numbered
from hintner.crf import OUTSIDE, TagScheme
from hintner.encoding.encoder import EncoderInfo
from hintner.networks.student import subword_table
from hintner.progress import progress
from hintner.tagger.decoders import CrfDecoder, Decoder, Passage, decode_all
from hintner.tagger.folder import Model
from hintner.tagger.tagger import Tagger
from hintner.text.layout import Layout


class Vocabulary(NamedTuple):
    """A `table` [subwords, width] with a vector for each id of the `tokenizer`."""

    tokenizer: str
    table: torch.Tensor


class Lessons(NamedTuple):
    """Words, with the teacher's `probabilities` [words, tags] and `spans` [spans, 3].

    `kinds` [words] are places in `spellings`. `spaced` and `passages` are as in a layout.
    """

    spellings: list[str]
    kinds: Ints
    spaced: Bools
    passages: Ints
    probabilities: Halves
    spans: Ints

    def followed_by(self, more: "Lessons") -> "Lessons":
        """Both, end to end."""
        offset = len(self.kinds)
        return Lessons(
            self.spellings + more.spellings,
            np.append(self.kinds, more.kinds + len(self.spellings)),
            np.append(self.spaced, more.spaced),
            np.append(self.passages, more.passages[1:] + offset),
            np.concatenate([self.probabilities, more.probabilities]),
            np.concatenate([self.spans, more.spans + np.array([offset, offset, 0])]),
        )


def lessons_of(title: str, teacher: Tagger, layout: Layout) -> Lessons:
    """Have the teacher read a text."""
    decoder, scheme = teacher._decoder, teacher._scheme
    probabilities = np.empty((len(layout), scheme.size), np.float16)

    def noted(passages: Iterable[Passage]) -> Iterator[Passage]:
        with progress(title, len(layout)) as advance:
            for passage, (first, end) in zip(passages, pairwise(layout.passages), strict=True):
                probabilities[first:end] = _tag_probabilities(decoder, passage, scheme)
                advance(len(passage.words))
                yield passage

    spans = decode_all(decoder, noted(teacher._reader.read(layout, teacher._cache)), scheme).spans
    spellings, kinds = numbered(layout.words())
    return Lessons(spellings, kinds, layout.spaced(), layout.passages, probabilities, spans)


def _tag_probabilities(decoder: Decoder, passage: Passage, scheme: TagScheme) -> Floats:
    """[words, tags]. A model with no CRF has only its spans to give, each with its probability."""
    if isinstance(decoder, CrfDecoder):
        return decoder.marginals(passage, scheme)
    tags = np.zeros((len(passage.words), scheme.size), np.float32)
    for (first, end, label), probability in zip(*decoder.decode(passage, scheme), strict=True):
        tags[np.arange(first, end), scheme.span_tags(label, end - first)] = probability
    tags[:, OUTSIDE] = 1 - tags.sum(axis=1)
    return tags


def vocabulary_of(model: Model) -> Vocabulary:
    """An LSTM has no subwords, so all words get the same one, and its student goes by spelling."""
    if isinstance(model.manifest.encoder, EncoderInfo):
        table = subword_table(model.files["encoder.onnx"])
        return Vocabulary(model.files["tokenizer.json"].decode(), table)
    return Vocabulary(
        Tokenizer(models.WordLevel({"": 0}, unk_token="")).to_str(), torch.zeros(1, 1)
    )
