"""A pretrained transformer, in one shape for the whole BERT family, and its ONNX graph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from hintner.networks.graph import RUNTIME_DOMAIN, Graph

_BERT_PARTS = attrgetter(
    *(f"attention.self.{part}" for part in ("query", "key", "value")),
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "output.dense",
    "output.LayerNorm",
)
_DISTILBERT_PARTS = attrgetter(
    *(f"attention.{part}_lin" for part in ("q", "k", "v", "out")),
    "sa_layer_norm",
    "ffn.lin1",
    "ffn.lin2",
    "output_layer_norm",
)
# These count positions from the one after their padding id.
_ROBERTA_LIKE = ("roberta", "xlm-roberta", "camembert")
ARCHITECTURES = ("bert", "distilbert", "electra", *_ROBERTA_LIKE)
ACTIVATIONS = {"gelu": "none", "gelu_new": "tanh", "gelu_pytorch_tanh": "tanh"}

_Dense = Callable[[str, torch.Tensor, torch.Tensor], str]


class Layer(nn.Module):
    """Self-attention and a feed-forward block, each followed by a residual sum and a norm."""

    def __init__(self, parts: Sequence[Any], heads: int, approximation: str) -> None:
        super().__init__()
        self.query, self.key, self.value, self.merge, self.attention_norm = parts[:5]
        self.widen, self.narrow, self.output_norm = parts[5:]
        self.heads = heads
        self.approximation = approximation

    def forward(self, states: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        """The next `states` [batch, subwords, width]. `present` is false for padding."""
        query, key, value = (
            part(states).unflatten(2, (self.heads, -1)).transpose(1, 2)
            for part in (self.query, self.key, self.value)
        )
        mixed = functional.scaled_dot_product_attention(query, key, value, present[:, None, None])
        states = self.attention_norm(states + self.merge(mixed.transpose(1, 2).flatten(2)))
        wide = functional.gelu(self.widen(states), approximate=self.approximation)
        return torch.as_tensor(self.output_norm(states + self.narrow(wide)))

    def export(self, graph: Graph, dense: _Dense, rows: str, batch_shape: str) -> str:
        """The same on `rows` [batch × subwords, width], with no padding."""
        parts = (self.query, self.key, self.value)
        weight = torch.cat([part.weight for part in parts])
        joined = dense(rows, weight, torch.cat([part.bias for part in parts]))
        joined = graph.add("Reshape", joined, batch_shape)
        inputs = graph.add_many("Split", 3, joined, axis=2, num_outputs=3)
        mixed = graph.add(
            "MultiHeadAttention", *inputs, num_heads=self.heads, domain=RUNTIME_DOMAIN
        )
        merged = dense(graph.add("Flatten", mixed, axis=2), self.merge.weight, self.merge.bias)
        rows = _norm(graph, graph.add("Add", rows, merged), self.attention_norm)
        wide = dense(rows, self.widen.weight, self.widen.bias)
        wide = graph.add("Gelu", wide, approximate=self.approximation)
        narrow = dense(wide, self.narrow.weight, self.narrow.bias)
        return _norm(graph, graph.add("Add", rows, narrow), self.output_norm)


@dataclass
class Transformer:
    """The weights. `positions` starts at the first subword and includes the segment's vector."""

    subwords: torch.Tensor
    positions: torch.Tensor
    norm: nn.LayerNorm
    projection: nn.Linear | None
    layers: list[Layer]

    @classmethod
    def from_model(cls, model: Any) -> "Transformer":
        """Take the weights of a model of the transformers library."""
        config, embeddings = model.config, model.embeddings
        positions = embeddings.position_embeddings.weight
        if config.model_type in _ROBERTA_LIKE:
            positions = positions[config.pad_token_id + 1 :]
        if config.model_type == "distilbert":
            parts = map(_DISTILBERT_PARTS, model.transformer.layer)
        else:
            parts = map(_BERT_PARTS, model.encoder.layer)
            positions = positions + embeddings.token_type_embeddings.weight[0]
        approximation = ACTIVATIONS[activation_of(config)]
        return cls(
            embeddings.word_embeddings.weight,
            positions,
            embeddings.LayerNorm,
            getattr(model, "embeddings_project", None),
            [Layer(found, config.num_attention_heads, approximation) for found in parts],
        )

    def export(self, layers: Sequence[int], *, int8: bool) -> bytes:
        """A graph from `ids` [batch, subwords] to `vectors` [batch, subwords, width].

        With one layer the vectors are its output. With several they are the mean of their
        normalised outputs. Layers count from 1, and those above the last are left out.
        """
        graph = Graph()
        dense = graph.linear_int8 if int8 else graph.linear
        ids = graph.input("ids", np.int64, ["batch", "subwords"])
        batch_shape = graph.add("Concat", graph.add("Shape", ids), [-1], axis=0)
        found = (
            graph.look_up_int8(self.subwords, ids)
            if int8
            else graph.add("Gather", self.subwords, ids)
        )
        positions = graph.add("Slice", self.positions, [0], graph.add("Shape", ids, start=1))
        rows = graph.add("Flatten", graph.add("Add", found, positions), axis=2)
        outputs = [_norm(graph, rows, self.norm)]
        if self.projection is not None:
            outputs = [graph.linear(outputs[0], self.projection.weight, self.projection.bias)]
        for layer in self.layers[: max(layers)]:
            outputs.append(layer.export(graph, dense, outputs[-1], batch_shape))
        vectors = outputs[-1]
        if len(layers) > 1:
            ones = torch.ones(self.layers[0].narrow.out_features)
            normalised = [graph.add("LayerNormalization", outputs[n], ones) for n in layers]
            vectors = graph.add("Mean", *normalised)
        graph.output("vectors", graph.add("Reshape", vectors, batch_shape))
        return graph.to_bytes()


def activation_of(config: Any) -> str:
    """The name of the feed-forward blocks' activation in a model's configuration."""
    return str(config.activation if config.model_type == "distilbert" else config.hidden_act)


def _norm(graph: Graph, rows: str, norm: nn.LayerNorm) -> str:
    return graph.add("LayerNormalization", rows, norm.weight, norm.bias, epsilon=norm.eps)
