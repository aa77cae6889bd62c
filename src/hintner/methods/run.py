"""What a method is given, and what it hands back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

import numpy as np

from hintner.arrays import Floats, Halves, Ints
from hintner.encoding.cache import Cache
from hintner.encoding.encoder import Encoder
from hintner.encoding.lstm import LstmEncoder
from hintner.formats import Vectors
from hintner.hints.evidence import Evidence
from hintner.methods.settings import Settings
from hintner.methods.vectors import WordVectors
from hintner.networks.accelerated import AcceleratedEncoder, Accelerator
from hintner.networks.pretrained import Pretrained
from hintner.progress import log, progress
from hintner.scoring import Scores
from hintner.tagger.decoders import Decoder
from hintner.text.document import Document, Span

_UNKNOWN_SHARE_TO_WARN_OF = 0.1
_PASSAGES_TO_SAMPLE = 2000


@dataclass(frozen=True)
class Validation:
    """The words of `--dev`, and the function that scores the spans of each of its documents.

    The evidence holds no span. From a yes/no table, it holds the answers. `documents` are what the
    judge goes by.
    """

    evidence: Evidence
    judge: Callable[[list[list[Span]]], Scores]
    documents: Sequence[Document] = ()


@dataclass(frozen=True)
class Run:
    """One training run. `coverage` is what the user said of it, and `scratch` closes files."""

    evidence: Evidence
    dev: Validation | None
    pretrained: Pretrained
    settings: Settings
    coverage: Mapping[str, float]
    cache: Cache
    random: np.random.Generator
    scratch: ExitStack
    accelerator: Accelerator | None = None
    thorough: bool = False

    def encoder(self, default_layers: tuple[int, ...]) -> Encoder:
        """The frozen encoder, with the layers of the settings if they name any."""
        settings = self.settings.encoder
        layers = settings.layers or default_layers
        encoder = self.pretrained.encoder(layers, settings.precision, self.cache)
        _warn_of_unknown_text(encoder, self.evidence)
        if self.accelerator is None:
            return encoder
        return AcceleratedEncoder(encoder.info, encoder.graph, encoder.tokenizer, self.accelerator)

    def encode(self, encoder: Encoder, evidence: Evidence) -> WordVectors:
        """The vectors of all words, through the cache."""
        with progress("Encoding", len(evidence)) as advance:

            def passages() -> Iterator[Halves]:
                for vectors in encoder.encode(evidence.spelled_passages(), self.cache):
                    advance(len(vectors))
                    yield vectors

            return self.scratch.enter_context(WordVectors(passages(), encoder.width))


@dataclass(frozen=True)
class LstmRun:
    """A run with `--encoder lstm`, which has nothing pretrained but perhaps `vectors`."""

    evidence: Evidence
    dev: Validation | None
    vectors: Vectors | None
    settings: Settings
    cache: Cache
    random: np.random.Generator


@dataclass(frozen=True)
class Trained:
    """The parts of a model, and the spans [spans, 3] that it finds in the text it learned from.

    The fields after `report` are for its page, where a method has them: the spans found in
    `--dev`; each word's `likeness` to the matches and its `attention`, both [words, labels]; the
    estimated `coverage` of each label; and the sentences that were `removed`.
    """

    encoder: Encoder | LstmEncoder
    head: bytes
    decoder: Decoder
    found: Ints
    follows_abbreviations: bool = False
    report: Mapping[str, str] = field(default_factory=dict)
    found_in_dev: Ints | None = None
    likeness: Floats | None = None
    attention: Floats | None = None
    coverage: Mapping[str, float] = field(default_factory=dict)
    removed: Sequence[Document] | None = None


def thirds_of(depth: int) -> tuple[int, ...]:
    """The layers a third, half and two thirds of the way up, without repeats: 12 gives 4, 6, 8."""
    return tuple(sorted({max(1, round(depth * sixths / 6)) for sixths in (2, 3, 4)}))


def _warn_of_unknown_text(encoder: Encoder, evidence: Evidence) -> None:
    step = 1 + sum(len(layout.passages) for layout in evidence.layouts) // _PASSAGES_TO_SAMPLE
    unknown = total = 0
    for number, words in enumerate(evidence.spelled_passages()):
        if number % step == 0:
            ids, firsts, ends = encoder.split(words)
            running = np.append(0, np.cumsum(ids == encoder.info.unknown))
            unknown += int((running[ends] > running[firsts]).sum())
            total += len(words)
    if unknown > _UNKNOWN_SHARE_TO_WARN_OF * total:
        log.warning(
            "%.0f%% of the words are unknown to the encoder %s, so the model will be poor. Choose "
            "one for this language with --encoder: google-bert/bert-base-chinese for Chinese, or "
            "google-bert/bert-base-multilingual-cased for a hundred others.",
            100 * unknown / total,
            encoder.info.name,
        )
