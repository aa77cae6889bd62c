"""Recurrent layers on sequences that are stored end to end."""

import numpy as np
import torch
from torch import Tensor, nn

from hintner.arrays import Ints
from hintner.networks.graph import Graph

# torch and ONNX keep a cell's gates in different orders.
_ONNX_GATES = {"GRU": [1, 0, 2], "LSTM": [0, 3, 1, 2]}


class Recurrent(nn.Module):
    """A GRU or an LSTM that reads each sequence in one direction."""

    def __init__(
        self, cell: type[nn.GRU | nn.LSTM], width: int, units: int, backward: bool
    ) -> None:
        super().__init__()
        self.cell = cell(width, units)
        self.backward = backward

    def forward(self, rows: Tensor, offsets: Ints) -> Tensor:
        """[items, width] to [items, units]."""
        lengths = np.diff(offsets)
        sequence = np.repeat(np.arange(len(lengths)), lengths)
        step = np.arange(len(rows)) - offsets[sequence]
        if self.backward:
            step = lengths[sequence] - 1 - step
        # Padding comes after each sequence's last step, so it changes no state that is kept.
        places = torch.from_numpy(step * len(lengths) + sequence)
        padded = rows.new_zeros(int(lengths.max()) * len(lengths), rows.shape[1])
        states: Tensor = self.cell(
            padded.index_copy(0, places, rows).unflatten(0, (-1, len(lengths)))
        )[0]
        return states.flatten(0, 1).index_select(0, places)

    def export(self, graph: Graph, rows: str) -> str:
        """The same for one sequence."""
        kind = self.cell.mode
        gates = _ONNX_GATES[kind]
        inputs, hidden, *biases = (
            weights.unflatten(0, (len(gates), -1))[gates].flatten(0, 1)[None]
            for weights in self.cell.parameters()
        )
        states = graph.add(
            kind,
            graph.add("Unsqueeze", rows, [1]),
            inputs,
            hidden,
            torch.cat(biases, dim=1),
            hidden_size=self.cell.hidden_size,
            direction="reverse" if self.backward else "forward",
            **({"linear_before_reset": 1} if kind == "GRU" else {}),
        )
        return graph.add("Flatten", states, axis=1)


class Bidirectional(nn.Module):
    """Both directions, side by side."""

    def __init__(self, cell: type[nn.GRU | nn.LSTM], width: int, units: int) -> None:
        super().__init__()
        self.rightward = Recurrent(cell, width, units, backward=False)
        self.leftward = Recurrent(cell, width, units, backward=True)

    def forward(self, rows: Tensor, offsets: Ints) -> Tensor:
        """[items, width] to [items, 2 × units]."""
        return torch.cat([self.rightward(rows, offsets), self.leftward(rows, offsets)], dim=1)

    def export(self, graph: Graph, rows: str) -> str:
        """The same for one sequence."""
        halves = self.rightward.export(graph, rows), self.leftward.export(graph, rows)
        return graph.add("Concat", *halves, axis=1)
