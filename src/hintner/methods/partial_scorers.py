"""What can lie under the partial CRF: a head on frozen vectors, or one of the paper's LSTMs."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hintner.encoding.encoder import Encoder
from hintner.encoding.lstm import LstmEncoder, LstmInfo, Spelled, Speller, Unit
from hintner.errors import HintnerError
from hintner.formats import Vectors
from hintner.hints.evidence import Evidence
from hintner.methods.loop import Batch
from hintner.methods.resuming import fingerprint
from hintner.methods.run import LstmRun, Run, thirds_of
from hintner.methods.settings import PartialSettings
from hintner.methods.vectors import WordVectors
from hintner.networks.head import Head
from hintner.networks.lstm import CharacterNetwork, LstmNetwork, Table, WordNetwork, join
from hintner.progress import log
from hintner.text.words import split_words

_WORD_SIZE = 100
_CHARACTER_SIZES = {"words": 30, "characters": 100}
_UNITS = {"words": 300, "characters": 100}
# Files of vectors differ tenfold in scale, and one learning rate has to suit them all.
_EMBEDDING_SPREAD = 0.5


class Recipe(NamedTuple):
    """The settings whose defaults depend on the network."""

    epochs: int
    rate: float
    batch_words: int
    dropout: float

    def overridden(self, settings: PartialSettings) -> "Recipe":
        """The same with what the user has set."""
        return self._replace(**settings.model_dump(include=set(self._fields), exclude_none=True))


_RECIPES = {
    "frozen": Recipe(epochs=10, rate=3e-3, batch_words=512, dropout=0.2),
    "characters": Recipe(epochs=20, rate=1e-2, batch_words=512, dropout=0.5),
    "words": Recipe(epochs=20, rate=2e-3, batch_words=256, dropout=0.55),
}


class Scored(NamedTuple):
    """`states` [words, units], their tag `scores` [words, tags], and any loss of the network's."""

    states: Tensor
    scores: Tensor
    own_loss: Tensor | float


class Scorer(nn.Module, ABC):
    """A network, with the training text and the dev text in the form that it reads."""

    @abstractmethod
    def read(self, batch: Batch, dev: bool = False) -> Scored:
        """Score some sequences of the one text or the other."""

    @abstractmethod
    def export(self) -> tuple[Encoder | LstmEncoder, bytes]:
        """A model's encoder and head."""


class Blueprint(NamedTuple):
    """Makes fresh scorers. `key` tells them from those of any other blueprint."""

    make: Callable[[], Scorer]
    recipe: Recipe
    key: bytes


def blueprint_of(run: Run | LstmRun) -> Blueprint:
    """Prepare the run's text for its kind of network."""
    texts = [run.evidence] if run.dev is None else [run.evidence, run.dev.evidence]
    return _lstm(run, texts) if isinstance(run, LstmRun) else _frozen(run, texts)


class _FrozenScorer(Scorer):
    def __init__(self, head: Head, encoder: Encoder, texts: list[WordVectors]) -> None:
        super().__init__()
        self.head, self._encoder, self._texts = head, encoder, texts

    def read(self, batch: Batch, dev: bool = False) -> Scored:
        states = self.head.states(self._texts[dev].of(batch), batch.offsets)
        return Scored(states, self.head.score(self.head.drop_units(states)), 0.0)

    def export(self) -> tuple[Encoder, bytes]:
        return self._encoder, self.head.export()


def _frozen(run: Run, texts: list[Evidence]) -> Blueprint:
    recipe = _RECIPES["frozen"].overridden(run.settings.partial)
    encoder = run.encoder(thirds_of(run.pretrained.depth))
    vectors = [run.encode(encoder, text) for text in texts]
    mean, spread, tags = vectors[0].mean, vectors[0].spread, run.evidence.scheme.size

    def make() -> Scorer:
        return _FrozenScorer(Head(mean, spread, tags, dropout=recipe.dropout), encoder, vectors)

    return Blueprint(make, recipe, fingerprint(encoder.info, mean.numpy()))


class _LstmScorer(Scorer):
    def __init__(self, network: LstmNetwork, speller: Speller, texts: list[list[Spelled]]) -> None:
        super().__init__()
        self.network, self._speller, self._texts = network, speller, texts

    def read(self, batch: Batch, dev: bool = False) -> Scored:
        sequences = [self._texts[dev][number] for number in batch.numbers]
        states, own_loss = self.network.states(join(sequences))
        return Scored(states, self.network.score(states), own_loss)

    def export(self) -> tuple[LstmEncoder, bytes]:
        encoder, head = self.network.export()
        return LstmEncoder(LstmInfo(), encoder, self._speller.model_dump_json()), head


def _lstm(run: LstmRun, texts: list[Evidence]) -> Blueprint:
    settings, tags = run.settings.lstm, run.evidence.scheme.size
    sequences = [_sequences(text) for text in texts]
    unit = settings.reads or _usual_unit(run.evidence)
    log.info("The LSTM reads %s.", unit)
    recipe = _RECIPES[unit].overridden(run.settings.partial)
    units = settings.units or _UNITS[unit]
    seen = [word for sequence in sequences[0] for word in sequence]
    spelling = Counter("".join(Speller(unit=unit).pieces(seen)))
    size = settings.character_size or _CHARACTER_SIZES[unit]
    words: tuple[str, ...] = ()
    word_table = None
    if unit == "characters":
        characters, character_table = _embed(spelling, _of_characters(run.vectors), size, run)
    else:
        characters, character_table = _embed(spelling, None, size, run)
        counts = Counter(word.lstrip(" ").casefold() for word in seen)
        words, word_table = _embed(counts, run.vectors, _WORD_SIZE, run)
    speller = Speller(unit=unit, characters=characters, words=words)
    spelled = [list(map(speller.spell, text)) for text in sequences]

    def network() -> LstmNetwork:
        if word_table is None:
            return CharacterNetwork(character_table, units, tags, recipe.dropout)
        weight = settings.language_model_weight
        return WordNetwork(character_table, word_table, units, tags, recipe.dropout, weight)

    tables = (part.numpy() for part in (*character_table, *(word_table or ())))
    key = fingerprint(settings, units, speller, *tables)
    return Blueprint(lambda: _LstmScorer(network(), speller, spelled), recipe, key)


def _sequences(evidence: Evidence) -> list[Sequence[str]]:
    words = [word for passage in evidence.spelled_passages() for word in passage]
    return [words[first:end] for first, end in pairwise(evidence.sequences.tolist())]


def _usual_unit(evidence: Evidence) -> Unit:
    """Characters, where most words are in a script that has no spaces."""
    vocabulary, kinds = evidence.vocabulary
    counts = np.bincount(kinds)
    alphabetic = np.array([word.isalpha() for word in vocabulary])
    unspaced = np.array([len(split_words(word * 2)) > 1 for word in vocabulary]) & alphabetic
    return "characters" if 2 * counts[unspaced].sum() > counts[alphabetic].sum() else "words"


def _of_characters(vectors: Vectors | None) -> Vectors | None:
    if vectors is None:
        return None
    single = [number for number, word in enumerate(vectors.words) if len(word) == 1]
    return Vectors([vectors.words[number] for number in single], vectors.rows[single])


def _embed(
    counts: Counter[str], vectors: Vectors | None, size: int, run: LstmRun
) -> tuple[tuple[str, ...], Table]:
    """A vocabulary, commonest first, and its table, which begins with a row for the unknown.

    What occurs once and has no vector is left unknown, so that this row is trained too.
    """
    given: dict[str, Tensor] = {}
    if vectors is not None:
        rows = torch.from_numpy(vectors.rows)
        given = dict(zip(vectors.words, rows, strict=True))
        covered = sum(count for item, count in counts.items() if item in given)
        if not covered:
            raise HintnerError("--vectors has none of the text's words. Check its language.")
        log.info("The vectors cover %.0f%% of the text.", 100 * covered / counts.total())
        size = rows.shape[1]
        scaled = rows * _EMBEDDING_SPREAD / rows.square().mean().sqrt().clamp(min=1e-12)
        given = dict(zip(vectors.words, scaled, strict=True))
    seen = [item for item, count in counts.most_common() if count > 1 or item in given]
    items = (*seen, *(item for item in given if item not in counts))
    table = torch.from_numpy(
        run.random.normal(0, _EMBEDDING_SPREAD, (1 + len(items), size))
    ).float()
    for number, item in enumerate(items, 1):
        if item in given:
            table[number] = given[item]
    return items, Table(table[: 1 + len(seen)], table[1 + len(seen) :])
