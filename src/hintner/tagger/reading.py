"""Running a model's graphs: from words to the outputs that a decoder takes."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from hintner.arrays import Floats, Halves
from hintner.encoding.cache import Cache
from hintner.encoding.encoder import Encoder, EncoderInfo
from hintner.encoding.lstm import LstmEncoder, LstmInfo
from hintner.encoding.runtime import open_session
from hintner.encoding.student import StudentEncoder, StudentInfo
from hintner.encoding.subwords import windows_over
from hintner.tagger.decoders import Passage
from hintner.tagger.folder import Model
from hintner.text.layout import Layout

# A student encodes a block at a time, which bounds memory. Its head reads a window at a time,
# which keeps the layers in the processor's cache.
_BLOCK_WORDS = 16_384
_WINDOW_WORDS = 512

EncoderMaker = Callable[[EncoderInfo, bytes, str], Encoder]
"""Opens a transformer's graph and tokenizer, on some device."""


class Reader:
    """Runs an encoder, and then the head on one passage at a time."""

    def __init__(self, encoder: Encoder | LstmEncoder, head: bytes) -> None:
        self.encoder = encoder
        self._head = open_session(head)
        self._output_names = [output.name for output in self._head.get_outputs()]

    def read(self, layout: Layout, cache: Cache | None = None) -> Iterator[Passage]:
        """Every passage, in order."""
        encoded: Iterator[Halves | Floats] = self.encoder.encode(layout.spelled_passages(), cache)
        for (first, end), vectors in zip(pairwise(layout.passages.tolist()), encoded, strict=True):
            outputs = self._head.run(None, {"vectors": vectors.astype(np.float32)})
            named = dict(zip(self._output_names, outputs, strict=True))
            yield Passage(layout.words(first, end), layout.may_start[first:end], named)


class StudentReader:
    """Runs a student on many passages at once, since a call costs more than a sentence does.

    No word sees another passage, and the graphs compute each row alike wherever it lies, so the
    scores are the same to the bit as if each passage were read alone.
    """

    def __init__(self, encoder: StudentEncoder, head: bytes) -> None:
        self.encoder = encoder
        self._head = open_session(head)

    def read(self, layout: Layout, cache: Cache | None = None) -> Iterator[Passage]:
        """All passages as one, with breaks between them. A student has no use for the cache."""
        if words := layout.words():
            outputs = {"scores": np.concatenate(list(self._scores(words, layout)))}
            yield Passage(words, layout.may_start, outputs, layout.passages[1:-1])

    def _scores(self, words: list[str], layout: Layout) -> Iterator[Floats]:
        lengths = np.diff(layout.passages)
        context = {
            "passages": np.repeat(np.arange(len(lengths)), lengths),
            "spaced": layout.spaced().astype(np.int64),
        }
        overlap = 2 * self.encoder.info.reach
        for block in windows_over(len(words), _BLOCK_WORDS, overlap):
            vectors = self.encoder.encode(words[block.read])
            inputs = {"vectors": vectors} | {name: v[block.read] for name, v in context.items()}
            scores = [
                self._head.run(None, {name: rows[read] for name, rows in inputs.items()})[0][kept]
                for read, kept in windows_over(len(vectors), _WINDOW_WORDS, overlap)
            ]
            yield np.concatenate(scores)[block.kept]


def reader_of(model: Model, make_encoder: EncoderMaker) -> Reader | StudentReader:
    """Open a model's graphs."""
    info, head = model.manifest.encoder, model.files["head.onnx"]
    parts = model.files["encoder.onnx"], model.files["tokenizer.json"].decode()
    if isinstance(info, StudentInfo):
        return StudentReader(StudentEncoder(info, *parts), head)
    if isinstance(info, LstmInfo):
        return Reader(LstmEncoder(info, *parts), head)
    return Reader(make_encoder(info, *parts), head)
