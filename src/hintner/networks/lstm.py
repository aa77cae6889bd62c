"""The networks of Nooralahzadeh et al. (2019), which need no pretrained encoder."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hintner.arrays import Ints, offsets_of
from hintner.encoding.lstm import UNKNOWN, Spelled
from hintner.networks.graph import Graph
from hintner.networks.head import Dropout
from hintner.networks.recurrent import Bidirectional

# The language model tells only the commonest words apart, or its softmax would cost the most.
_MOST_PREDICTED = 5_000


class Table(NamedTuple):
    """Initial embeddings: `learned` [ids, size], then `fixed` for ids that training never sees."""

    learned: Tensor
    fixed: Tensor


class Embedding(nn.Module):
    """Looks ids up in a table, of which the optimiser carries only the part that can change."""

    fixed: Tensor

    def __init__(self, table: Table) -> None:
        super().__init__()
        self.size = table.learned.shape[1]
        self.learned = nn.Parameter(table.learned.clone())
        self.register_buffer("fixed", table.fixed, persistent=False)

    def forward(self, ids: Tensor) -> Tensor:
        """[items] to [items, size]."""
        beyond = ids >= len(self.learned)
        rows = self.learned.index_select(0, ids.masked_fill(beyond, UNKNOWN))
        if beyond.any():
            rows = rows.index_put((beyond,), self.fixed[ids[beyond] - len(self.learned)])
        return rows

    def export(self, graph: Graph, name: str) -> str:
        """The same on a new input of this name."""
        ids = graph.input(name, np.int64, [name])
        return graph.add("Gather", torch.cat([self.learned, self.fixed]), ids)


class Highway(nn.Module):
    """A gate chooses, for each unit, between a dense layer and its input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.transform = nn.Linear(width, width)
        self.gate = nn.Linear(width, width)

    def forward(self, rows: Tensor) -> Tensor:
        """[words, width] to the same."""
        return torch.lerp(rows, self.transform(rows).relu(), self.gate(rows).sigmoid())

    def export(self, graph: Graph, rows: str) -> str:
        """The same in a graph."""
        new = graph.add("Relu", graph.linear(rows, self.transform.weight, self.transform.bias))
        gate = graph.add("Sigmoid", graph.linear(rows, self.gate.weight, self.gate.bias))
        return graph.add("Add", rows, graph.add("Mul", gate, graph.add("Sub", new, rows)))


class Joined(NamedTuple):
    """Spelled sequences end to end, with their offsets in characters and in words."""

    characters: Tensor
    firsts: Tensor
    lasts: Tensor
    words: Tensor
    character_offsets: Ints
    offsets: Ints


def join(sequences: Sequence[Spelled]) -> Joined:
    """One batch."""
    character_offsets = offsets_of(len(each.characters) for each in sequences)
    offsets = offsets_of(len(each.words) for each in sequences)
    characters, firsts, lasts, words = (
        torch.from_numpy(np.concatenate(parts)) for parts in zip(*sequences, strict=True)
    )
    shifts = torch.from_numpy(character_offsets[:-1].repeat(np.diff(offsets)))
    return Joined(characters, firsts + shifts, lasts + shifts, words, character_offsets, offsets)


class CharacterReader(nn.Module):
    """Reads a sequence's characters both ways, and keeps each direction's state after each word."""

    def __init__(self, table: Table, units: int, dropout: float) -> None:
        super().__init__()
        self.embed = Embedding(table)
        self.drop = Dropout(dropout, self.embed.size)
        self.lstm = Bidirectional(nn.LSTM, self.embed.size, units)

    def forward(self, batch: Joined) -> Tensor:
        """[words, 2 × units]: the rightward states, then the leftward."""
        rows = self.drop(self.embed(batch.characters))
        rightward = self.lstm.rightward(rows, batch.character_offsets).index_select(0, batch.lasts)
        leftward = self.lstm.leftward(rows, batch.character_offsets).index_select(0, batch.firsts)
        return torch.cat([rightward, leftward], dim=1)

    def export(self, graph: Graph) -> str:
        """The same on the inputs `characters`, `firsts` and `lasts` of one sequence."""
        rows = self.embed.export(graph, "characters")
        halves = [
            graph.add("Gather", lstm.export(graph, rows), graph.input(name, np.int64, ["words"]))
            for lstm, name in ((self.lstm.rightward, "lasts"), (self.lstm.leftward, "firsts"))
        ]
        return graph.add("Concat", *halves, axis=1)


class LanguageModel(nn.Module):
    """Predicts each word from the character states before it, and from those after it."""

    def __init__(self, units: int, words: int, dropout: float) -> None:
        super().__init__()
        self.drop = Dropout(dropout, units)
        self.highways = nn.ModuleList([Highway(units), Highway(units)])
        self.predict = nn.Linear(units, min(words, _MOST_PREDICTED))

    def forward(self, states: Tensor, batch: Joined) -> Tensor:
        """The summed loss of both directions, from `states` [words, 2 × units]."""
        targets = batch.words.masked_fill(batch.words >= self.predict.out_features, UNKNOWN)
        later = torch.from_numpy(np.delete(np.arange(len(targets)), batch.offsets[:-1]))
        rightward, leftward = states.chunk(2, dim=1)
        known = [self.highways[0](rightward[later - 1]), self.highways[1](leftward[later])]
        wanted = torch.cat([targets[later], targets[later - 1]])
        logits = self.predict(self.drop(torch.cat(known)))
        return functional.cross_entropy(logits, wanted, reduction="sum")


class LstmNetwork(nn.Module, ABC):
    """Spelled words to states [words, width], which `score` turns into tag scores."""

    def __init__(self, width: int, tags: int, dropout: float) -> None:
        super().__init__()
        self.drop = Dropout(dropout, width)
        self.linear = nn.Linear(width, tags)

    @abstractmethod
    def states(self, batch: Joined) -> tuple[Tensor, Tensor | float]:
        """The states, and in training the network's own loss."""

    def score(self, states: Tensor) -> Tensor:
        """[words, width] to [words, tags]."""
        return torch.as_tensor(self.linear(self.drop(states)))

    def export(self) -> tuple[bytes, bytes]:
        """The graphs from one spelled passage to its `vectors`, and from those to `scores`."""
        encoder, head = Graph(), Graph()
        encoder.output("vectors", self._export_states(encoder))
        vectors = head.input("vectors", np.float32, ["words", self.linear.in_features])
        head.output("scores", head.linear(vectors, self.linear.weight, self.linear.bias))
        return encoder.to_bytes(), head.to_bytes()

    @abstractmethod
    def _export_states(self, graph: Graph) -> str: ...


class CharacterNetwork(LstmNetwork):
    """For Chinese: a BiLSTM on characters (Yang et al., 2018)."""

    def __init__(self, characters: Table, units: int, tags: int, dropout: float) -> None:
        super().__init__(2 * units, tags, dropout)
        self.read = CharacterReader(characters, units, dropout)

    def states(self, batch: Joined) -> tuple[Tensor, Tensor | float]:
        """The states. There is no loss but the CRF's."""
        return self.read(batch), 0.0

    def _export_states(self, graph: Graph) -> str:
        return self.read.export(graph)


class WordNetwork(LstmNetwork):
    """For English: LM-LSTM-CRF (Liu et al., 2018).

    Highway layers keep apart what the character LSTM gives to the language model and to the BiLSTM
    on words.
    """

    def __init__(
        self, characters: Table, words: Table, units: int, tags: int, dropout: float, weight: float
    ) -> None:
        super().__init__(2 * units, tags, dropout)
        self.read = CharacterReader(characters, units, dropout)
        self.language_model = LanguageModel(units, len(words.learned), dropout)
        self.weight = weight
        self.highway = Highway(2 * units)
        self.embed = Embedding(words)
        self.drop_inputs = Dropout(dropout, 2 * units + self.embed.size)
        self.lstm = Bidirectional(nn.LSTM, 2 * units + self.embed.size, units)

    def states(self, batch: Joined) -> tuple[Tensor, Tensor | float]:
        """The states, and in training the language model's loss times its `weight`."""
        spelling = self.read(batch)
        inputs = torch.cat([self.highway(spelling), self.embed(batch.words)], dim=1)
        states = self.lstm(self.drop_inputs(inputs), batch.offsets)
        if not (self.training and self.weight):
            return states, 0.0
        return states, self.weight * self.language_model(spelling, batch)

    def _export_states(self, graph: Graph) -> str:
        spelling = self.highway.export(graph, self.read.export(graph))
        inputs = graph.add("Concat", spelling, self.embed.export(graph, "words"), axis=1)
        return self.lstm.export(graph, inputs)
