"""The sentence classifier of Patra and Moniz (2019), whose attention points at the entities."""

import numpy as np
import torch
from torch import Tensor, nn

from hintner.arrays import Ints
from hintner.networks.graph import Graph
from hintner.networks.head import Dropout
from hintner.networks.recurrent import Bidirectional


class AttentionClassifier(nn.Module):
    """A BiGRU, a query for each label over dense keys, and a classifier for each weighted sum.

    It reads the first `width` values of each word vector. With `units` None there is no GRU.
    """

    def __init__(
        self, width: int, labels: int, units: int | None, key_size: int, dropout: float
    ) -> None:
        super().__init__()
        self.width = width
        self.gru = None if units is None else Bidirectional(nn.GRU, width, units)
        states = width if units is None else 2 * units
        self.dropout = Dropout(dropout, width)
        self.keys = nn.Linear(states, key_size)
        self.queries = nn.Linear(key_size, labels, bias=False)
        self.classifiers = nn.Linear(states, labels)

    def forward(self, vectors: Tensor, offsets: Ints) -> tuple[Tensor, Tensor]:
        """The logits [rows, labels] of presence, and the attention [words, labels]."""
        states = self.dropout(vectors[:, : self.width])
        if self.gru is not None:
            states = self.gru(states, offsets)
        energies = self.queries(self.keys(states))
        lengths = np.diff(offsets).tolist()
        attention = torch.cat([row.softmax(dim=0) for row in energies.split(lengths)])
        # The classifiers are linear and attention sums to one, so classifying the weighted sum of
        # the states is weighting what they say of each state.
        weighted = attention * self.classifiers(states)
        return torch.stack([row.sum(dim=0) for row in weighted.split(lengths)]), attention

    def export(self) -> bytes:
        """A graph from the `vectors` of one passage to `presence` and `attention`."""
        graph = Graph()
        vectors = graph.input("vectors", np.float32, ["words", "width"])
        states = graph.add("Slice", vectors, [0], [self.width], [1])
        if self.gru is not None:
            states = self.gru.export(graph, states)
        keys = graph.linear(states, self.keys.weight, self.keys.bias)
        attention = graph.add("Softmax", graph.add("MatMul", keys, self.queries.weight.T), axis=0)
        said = graph.linear(states, self.classifiers.weight, self.classifiers.bias)
        logits = graph.add("ReduceSum", graph.add("Mul", attention, said), [0], keepdims=0)
        graph.output("presence", graph.add("Sigmoid", logits))
        graph.output("attention", attention)
        return graph.to_bytes()
