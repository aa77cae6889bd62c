"""A small network that needs no transformer: word vectors from a table, and a few convolutions."""

from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from hintner.arrays import Bools, Ints
from hintner.encoding.student import HASHES, SLOTS, Spelled, StudentInfo
from hintner.networks.graph import Graph
from hintner.networks.head import Dropout

_UNITS = 128
_SUBWORD_UNITS = 128
_HASH_UNITS = 32
_BUCKETS = 2**15
_DISTANCES = (1, 2, 4, 8, 1)
_DROPOUT = 0.15
_TABLE_DROPOUT = 0.2
_SUBWORDS_HIDDEN = 0.05
_AFFIXES_HIDDEN = 0.5
# A multilingual vocabulary gets narrower vectors, so that the folder stays small.
_LARGEST_TABLE = 8_000_000

INFO = StudentInfo(buckets=_BUCKETS, reach=sum(_DISTANCES))


class Text(NamedTuple):
    """Passages end to end. `kinds` [words] are rows of `spelled`, and `passages` numbers them."""

    spelled: Spelled
    kinds: Ints
    spaced: Bools
    passages: Ints


def subword_table(encoder_graph: bytes) -> Tensor:
    """[subwords, width]: the embeddings in a transformer's graph, each at the same scale."""
    graph = onnx.load_from_string(encoder_graph).graph
    name = next(n.input[0] for n in graph.node if n.op_type == "Gather" and n.input[1] == "ids")
    stored = next(values for values in graph.initializer if values.name == name)
    table = torch.tensor(numpy_helper.to_array(stored), dtype=torch.float32)
    table = functional.normalize(table)
    return (table - table.mean(0)) / table.std(0).clamp(min=1e-6)


class Student(nn.Module):
    """Tag scores from each word's subwords, shape and affixes, and from its neighbours'.

    The pretrained `table` stays frozen, and only its projection is learned. That carries what is
    learned over to the subwords that the text lacks.
    """

    def __init__(self, table: Tensor, tags: int) -> None:
        super().__init__()
        subword_units = min(_SUBWORD_UNITS, _LARGEST_TABLE // len(table))
        self.table = table
        self.project = nn.Linear(table.shape[1], subword_units)
        self.hashed = nn.Parameter(0.02 * torch.randn(_BUCKETS, _HASH_UNITS))
        self.from_subwords = nn.Linear(3 * subword_units, _UNITS)
        self.from_shape = nn.Linear(_HASH_UNITS, _UNITS)
        self.from_affixes = nn.Linear(_HASH_UNITS, _UNITS)
        self.refine = nn.Linear(_UNITS, _UNITS)
        self.space = nn.Parameter(torch.zeros(_UNITS))
        self.mixes = nn.ModuleList(nn.Linear(3 * _UNITS, _UNITS) for _ in _DISTANCES)
        self.score = nn.Linear(_UNITS, tags)
        self.drop_table = Dropout(_TABLE_DROPOUT, table.shape[1])
        self.drop = Dropout(_DROPOUT, _UNITS)

    def forward(self, text: Text) -> Tensor:
        """[words, tags]."""
        rows = self._vectors(text) + torch.from_numpy(text.spaced)[:, None] * self.space
        for distance, mix in zip(_DISTANCES, self.mixes, strict=True):
            around = _Around.apply(self.drop(rows), text.passages, distance)  # type: ignore[no-untyped-call]
            rows = rows + functional.relu(mix(around))
        return torch.as_tensor(self.score(self.drop(rows)))

    def _vectors(self, text: Text) -> Tensor:
        """[words, units]. Training hides parts of some words, so that context counts too."""
        kinds, places = _distinct(text.kinds)
        ids, slots = _distinct(text.spelled.ids[kinds])
        embeddings = self.table.index_select(0, torch.from_numpy(ids))
        projected = self._projected(self.drop_table(embeddings))
        ends = functional.embedding(slots[:, [0, -1]], projected).flatten(1)
        pooled = torch.cat([functional.embedding_bag(slots, projected), ends], 1)
        hashed = functional.embedding(torch.from_numpy(text.spelled.hashes[kinds]), self.hashed)
        parts = (
            (self.from_subwords(pooled), _SUBWORDS_HIDDEN),
            (self.from_affixes(hashed[:, 1:].sum(1)), _AFFIXES_HIDDEN),
        )
        rows = self.from_shape(hashed[:, 0]).index_select(0, places)
        for part, hidden in parts:
            shown = torch.rand(len(places), 1) >= (hidden if self.training else 0)
            rows = rows + part.index_select(0, places) * shown
        return torch.as_tensor(rows + functional.relu(self.refine(rows)))

    def _projected(self, embeddings: Tensor) -> Tensor:
        return functional.gelu(self.project(embeddings))

    def export_encoder(self) -> bytes:
        """A graph from the `ids` and `hashes` of words to their `vectors`."""
        graph = Graph()
        ids = graph.input("ids", np.int64, ["words", SLOTS])
        hashes = graph.input("hashes", np.int64, ["words", HASHES])
        slots = graph.look_up_int8(self._projected(self.table), ids)
        ends = graph.add("Flatten", graph.add("Gather", slots, [0, -1], axis=1))
        pooled = graph.add(
            "Concat", graph.add("Mean", *_columns(graph, slots, SLOTS)), ends, axis=1
        )
        shape, *affixes = _columns(graph, graph.look_up_int8(self.hashed, hashes), HASHES)
        rows = graph.add(
            "Sum",
            _dense(graph, shape, self.from_shape),
            _dense(graph, pooled, self.from_subwords),
            _dense(graph, graph.add("Sum", *affixes), self.from_affixes),
        )
        refined = graph.add("Relu", _dense(graph, rows, self.refine))
        graph.output("vectors", graph.add("Add", rows, refined))
        return graph.to_bytes()

    def export_head(self) -> bytes:
        """A graph from `vectors`, `spaced` and `passages`, as in `Text`, to `scores`."""
        graph = Graph()
        vectors = graph.input("vectors", np.float32, ["words", _UNITS])
        spaced = graph.input("spaced", np.int64, ["words"])
        passages = graph.input("passages", np.int64, ["words"])
        spaces = torch.stack([torch.zeros(_UNITS), self.space])
        rows = graph.add("Add", vectors, graph.add("Gather", spaces, spaced))
        around = {d: _neighbours(graph, passages, d) for d in dict.fromkeys(_DISTANCES)}
        zeros = np.zeros((1, _UNITS), np.float32)
        for distance, mix in zip(_DISTANCES, self.mixes, strict=True):
            gathered = graph.add(
                "Gather", graph.add("Concat", rows, zeros, axis=0), around[distance]
            )
            weight, bias = mix.get_parameter("weight"), mix.get_parameter("bias")
            mixed = graph.linear_int8(graph.add("Flatten", gathered), weight, bias)
            rows = graph.add("Add", rows, graph.add("Relu", mixed))
        graph.output("scores", _dense(graph, rows, self.score))
        return graph.to_bytes()


class _Around(torch.autograd.Function):
    """[words, 3 × units]: the rows at a distance before, the rows, and those after.

    Zeros stand in for rows of other passages. Autograd's own slices would cost as much as the
    products that follow.
    """

    @staticmethod
    def forward(context: Any, rows: Tensor, passages: Ints, distance: int) -> Tensor:
        linked = torch.from_numpy(passages[distance:] == passages[:-distance]).to(rows)[:, None]
        context.linked, context.distance = linked, distance
        around = rows.new_empty(len(rows), 3, rows.shape[1])
        around[:distance, 0] = around[-distance:, 2] = 0
        torch.mul(rows[:-distance], linked, out=around[distance:, 0])
        around[:, 1] = rows
        torch.mul(rows[distance:], linked, out=around[:-distance, 2])
        return around.flatten(1)

    @staticmethod
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor, None, None]:
        before, itself, after = upstream.chunk(3, dim=1)
        linked, distance = context.linked, context.distance
        gradient = itself.clone(memory_format=torch.contiguous_format)
        gradient[:-distance].addcmul_(before[distance:], linked)
        gradient[distance:].addcmul_(after[:-distance], linked)
        return gradient, None, None


def _distinct(numbers: Ints) -> tuple[Ints, Tensor]:
    distinct, places = np.unique(numbers, return_inverse=True)
    # Few sizes, since torch compiles a kernel for each.
    padded = np.resize(distinct, -(-len(distinct) // 64) * 64)
    return padded, torch.from_numpy(places.reshape(numbers.shape))


def _dense(graph: Graph, rows: str, layer: nn.Module) -> str:
    return graph.linear(rows, layer.get_parameter("weight"), layer.get_parameter("bias"))


def _columns(graph: Graph, values: str, count: int) -> list[str]:
    """[words, count, units] as a list of [words, units]."""
    return [graph.add("Gather", values, np.int64(column), axis=1) for column in range(count)]


def _neighbours(graph: Graph, passages: str, distance: int) -> str:
    """[words, 3]: the rows before, at and after each word, or -1 for those of other passages."""
    count = graph.add("Squeeze", graph.add("Shape", passages))
    own = graph.add("Unsqueeze", graph.add("Range", np.int64(0), count, np.int64(1)), [1])
    places = graph.add("Add", own, [-distance, 0, distance])
    # Places off either end fall on this padding.
    padded = graph.add("Pad", passages, [0, distance], np.int64(-1))
    same = graph.add("Equal", graph.add("Gather", padded, places), graph.add("Gather", padded, own))
    return graph.add("Where", same, places, np.int64(-1))
