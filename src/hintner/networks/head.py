"""The small network from a frozen encoder's word vectors to tag scores."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hintner.arrays import Ints
from hintner.networks.graph import Graph

_STOCK = 1024


class Dropout(nn.Module):
    """Dropout on [words, width] from a stock of masks: new draws would cost more than the head."""

    stock: Tensor

    def __init__(self, share: float, width: int) -> None:
        super().__init__()
        masks = (torch.rand(2 * _STOCK, width) >= share) / (1 - share)
        self.register_buffer("stock", masks, persistent=False)

    def forward(self, rows: Tensor) -> Tensor:
        """Zero some of each row while training."""
        if not self.training:
            return rows
        first = int(torch.randint(_STOCK, ()))
        if first + len(rows) <= len(self.stock):
            return rows * self.stock[first : first + len(rows)]
        return rows * self.stock[torch.arange(first, first + len(rows)) % len(self.stock)]


class Standardiser(nn.Module):
    """Brings each dimension to the same scale. In some encoders a few dwarf all the others."""

    shift: Tensor
    scale: Tensor

    def __init__(self, mean: Tensor, spread: Tensor) -> None:
        super().__init__()
        self.register_buffer("scale", 1 / spread)
        self.register_buffer("shift", -mean / spread)

    def forward(self, vectors: Tensor) -> Tensor:
        """[words, width] to the same."""
        return torch.addcmul(self.shift, vectors, self.scale)

    def export(self, graph: Graph) -> str:
        """The same on the graph's input `vectors`."""
        vectors = graph.input("vectors", np.float32, ["words", len(self.scale)])
        return graph.add("Add", graph.add("Mul", vectors, self.scale), self.shift)


class Head(nn.Module):
    """A dense layer, a residual convolution over three words, and a score for each tag."""

    def __init__(
        self, mean: Tensor, spread: Tensor, tags: int, units: int = 128, dropout: float = 0.2
    ) -> None:
        super().__init__()
        self.standardise = Standardiser(mean, spread)
        self.drop_inputs = Dropout(dropout, len(mean))
        self.drop_units = Dropout(dropout, units)
        self.reduce = nn.Linear(len(mean), units)
        self.mix = nn.Linear(3 * units, units)
        self.score = nn.Linear(units, tags)

    def states(self, vectors: Tensor, offsets: Ints) -> Tensor:
        """[words, units]: what the scores are computed from. No sequence sees another."""
        alone = functional.gelu(self.reduce(self.drop_inputs(self.standardise(vectors))))
        linked = torch.ones(len(alone) + 1, 1)
        linked[offsets] = 0
        padded = functional.pad(self.drop_units(alone), (0, 0, 1, 1))
        around = torch.cat([padded[:-2] * linked[:-1], padded[1:-1], padded[2:] * linked[1:]], 1)
        return alone + functional.gelu(self.mix(around))

    def forward(self, vectors: Tensor, offsets: Ints) -> Tensor:
        """[words, width] to [words, tags]."""
        return torch.as_tensor(self.score(self.drop_units(self.states(vectors, offsets))))

    def export(self) -> bytes:
        """A graph from the `vectors` of one passage to its `scores`."""
        return export_mean([self])

    def export_scores(self, graph: Graph, vectors: str) -> str:
        """The nodes from standardised vectors to scores."""
        alone = graph.add("Gelu", graph.linear(vectors, self.reduce.weight, self.reduce.bias))
        padded = graph.add("Pad", alone, [1, 0, 1, 0])
        before = graph.add("Slice", padded, [0], [-2])
        after = graph.add("Slice", padded, [2], [np.iinfo(np.int64).max])
        around = graph.add("Concat", before, alone, after, axis=1)
        mixed = graph.add("Gelu", graph.linear(around, self.mix.weight, self.mix.bias))
        states = graph.add("Add", alone, mixed)
        return graph.linear(states, self.score.weight, self.score.bias)


def export_mean(heads: Sequence[Head]) -> bytes:
    """A graph for the mean scores of heads that learned from the same vectors."""
    graph = Graph()
    vectors = heads[0].standardise.export(graph)
    scores = [head.export_scores(graph, vectors) for head in heads]
    graph.output("scores", graph.add("Mean", *scores) if scores[1:] else scores[0])
    return graph.to_bytes()
