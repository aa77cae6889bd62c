"""The encoder that `--encoder lstm` trains: spelling passages as ids, and running its graph."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from hintner.arrays import Floats, Ints, offsets_of
from hintner.encoding.cache import Cache
from hintner.encoding.runtime import open_session
from hintner.encoding.subwords import windows_over

UNKNOWN = 0
"""The id of what a vocabulary lacks. Its entries count from 1."""

Unit = Literal["words", "characters"]
"""What the BiLSTM under the CRF reads."""


class LstmInfo(BaseModel, frozen=True):
    """Marks an encoder as an LSTM, which reads up to `window` words at a time."""

    kind: Literal["lstm"] = "lstm"
    window: int = 512


class Spelled(NamedTuple):
    """A passage as ids. A word lies between the `characters` at its `firsts` and its `lasts`."""

    characters: Ints
    firsts: Ints
    lasts: Ints
    words: Ints


class Speller(BaseModel, frozen=True):
    """The vocabularies, which are an LSTM model's `tokenizer.json`."""

    unit: Unit
    characters: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    longest_word: int = 40

    def spell(self, passage: Sequence[str]) -> Spelled:
        """The ids of words as `Layout.spelled_passages` gives them."""
        pieces = self.pieces(passage)
        edges = offsets_of(map(len, pieces))
        if self.unit == "words":
            # A word is read up to the space on its far side, so the LSTM knows that it has ended.
            text, lasts = "".join(pieces) + " ", edges[1:]
        else:
            text, lasts = "".join(pieces), edges[1:] - 1
        characters = [self._character_ids.get(character, UNKNOWN) for character in text]
        words = [self._word_ids.get(word.lstrip(" ").casefold(), UNKNOWN) for word in passage]
        return Spelled(np.array(characters, np.int64), edges[:-1], lasts, np.array(words, np.int64))

    def pieces(self, passage: Sequence[str]) -> list[str]:
        """The characters that are read for each word: at least one."""
        if self.unit == "words":
            return [" " + word.lstrip(" ")[: self.longest_word] for word in passage]
        return [word.casefold()[: self.longest_word] or " " for word in passage]

    @cached_property
    def _character_ids(self) -> dict[str, int]:
        return {character: number for number, character in enumerate(self.characters, 1)}

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, 1)}


class LstmEncoder:
    """Runs the graph on one passage at a time, so no result depends on a batch."""

    def __init__(self, info: LstmInfo, graph: bytes, tokenizer: str) -> None:
        self.info = info
        self.graph = graph
        self.tokenizer = tokenizer
        self._speller = Speller.model_validate_json(tokenizer)
        self._session = open_session(graph)
        self._input_names = [each.name for each in self._session.get_inputs()]

    def encode(
        self, passages: Iterable[Sequence[str]], cache: Cache | None = None
    ) -> Iterator[Floats]:
        """The vectors [words, width] of each passage. No other model could use them if cached."""
        for words in passages:
            windows = windows_over(len(words), self.info.window)
            yield np.concatenate([self._read(words[each.read])[each.kept] for each in windows])

    def _read(self, words: Sequence[str]) -> Floats:
        spelled = self._speller.spell(words)
        inputs = {name: getattr(spelled, name) for name in self._input_names}
        vectors: Floats = self._session.run(None, inputs)[0]
        return vectors
