"""Running an encoder's ONNX graph with torch, which can use a GPU.

The weights are the graph's own, so any model folder runs there with nothing to download.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor
from torch.nn import functional

from hintner.arrays import Ints
from hintner.encoding.encoder import Encoder, EncoderInfo
from hintner.errors import HintnerError

_BATCH_WINDOWS = 128
_Result = TypeVar("_Result")


class Accelerator:
    """A torch device, and how many windows it has room for at a time."""

    def __init__(self, device: str) -> None:
        self.device = torch.device(device)
        self._room = _BATCH_WINDOWS

    def in_bf16(self) -> torch.autocast:
        """A context for products in bf16. Older GPUs would only emulate it, and keep float32."""
        native = self.device.type == "cpu" or torch.cuda.is_bf16_supported(False)
        return torch.autocast(self.device.type, torch.bfloat16, enabled=native)

    def in_batches(self, count: int, run: Callable[[slice], _Result]) -> Iterator[_Result]:
        """Run on slices of `count` windows, which are halved for good when memory runs out."""
        done = 0
        while done < count:
            size = min(self._room, count - done)
            try:
                result = run(slice(done, done + size))
            except torch.OutOfMemoryError:
                if size == 1:
                    raise HintnerError(
                        "The GPU has too little free memory. Free some, or give --device cpu."
                    ) from None
                self._room = size // 2
            else:
                done += size
                yield result


class AcceleratedEncoder(Encoder):
    """Pads windows into large batches, so a vector's last bits can depend on its neighbours."""

    def __init__(
        self, info: EncoderInfo, graph: bytes, tokenizer: str, accelerator: Accelerator
    ) -> None:
        super().__init__(info, graph, tokenizer)
        self._accelerator = accelerator
        self._program = _Program(graph, accelerator.device)

    @cached_property
    def _fingerprint(self) -> bytes:
        return hashlib.sha256(super()._fingerprint + b"bf16").digest()

    def _run(self, windows: dict[bytes, Ints]) -> dict[bytes, bytes]:
        keys = sorted(windows, key=lambda key: -len(windows[key]))

        def run(part: slice) -> list[bytes]:
            return self._run_padded([windows[key] for key in keys[part]])

        batches = self._accelerator.in_batches(len(keys), run)
        return dict(zip(keys, (rows for batch in batches for rows in batch), strict=True))

    def _run_padded(self, windows: Sequence[Ints]) -> list[bytes]:
        lengths = np.array([len(window) + 2 for window in windows])
        ids = np.full((len(windows), lengths.max()), self.info.closing)
        for row, window in zip(ids, windows, strict=True):
            row[: len(window) + 1] = [self.info.opening, *window]
        present = np.arange(lengths.max()) < lengths[:, None]
        inputs = (torch.from_numpy(array).to(self._accelerator.device) for array in (ids, present))
        with torch.inference_mode(), self._accelerator.in_bf16():
            vectors = self._program.run(*inputs).half().cpu().numpy()
        return [rows[:length].tobytes() for rows, length in zip(vectors, lengths, strict=True)]


class _Program:
    """The nodes that `Transformer.export` writes. Shapes are lists, and all else tensors."""

    def __init__(self, graph: bytes, device: torch.device) -> None:
        parsed = onnx.load_from_string(graph).graph
        self._constants: dict[str, Any] = {}
        for stored in parsed.initializer:
            array = numpy_helper.to_array(stored)
            is_shape = array.dtype == np.int64
            self._constants[stored.name] = (
                array.tolist() if is_shape else torch.tensor(array, device=device)
            )
        self._nodes = [
            (
                node.op_type,
                list(node.input),
                list(node.output),
                {each.name: helper.get_attribute_value(each) for each in node.attribute},
            )
            for node in parsed.node
        ]
        self._last_use = {name: at for at, node in enumerate(self._nodes) for name in node[1]}

    def run(self, ids: Tensor, present: Tensor) -> Tensor:
        """[batch, subwords, width] for `ids` [batch, subwords]. `present` is false for padding."""
        values = self._constants | {"ids": ids}
        for at, (operator, inputs, outputs, attributes) in enumerate(self._nodes):
            mask = {"present": present} if operator == "MultiHeadAttention" else {}
            results = _OPERATORS[operator](*(values[n] for n in inputs), **attributes, **mask)
            values.update(zip(outputs, results if outputs[1:] else [results], strict=True))
            for name in inputs:
                if self._last_use[name] == at:
                    values.pop(name, None)
        return torch.as_tensor(values["vectors"])


def _attend(*parts: Tensor, num_heads: int, present: Tensor) -> Tensor:
    query, key, value = (part.unflatten(2, (num_heads, -1)).transpose(1, 2) for part in parts)
    mixed = functional.scaled_dot_product_attention(query, key, value, present[:, None, None])
    return mixed.transpose(1, 2).flatten(2)


_OPERATORS: dict[str, Callable[..., Any]] = {
    "Abs": torch.abs,
    "Add": torch.add,
    "Cast": lambda values, **_: values.float(),
    "Concat": lambda first, second, **_: first + second,
    "Expand": lambda value, shape: value.expand(shape),
    "Flatten": lambda values, axis: values.flatten(0, axis - 1),
    "Gather": lambda table, ids: table[ids],
    "Gelu": lambda rows, approximate: functional.gelu(rows, approximate=approximate.decode()),
    "Gemm": lambda rows, weight, bias, **_: functional.linear(rows, weight, bias),
    "Identity": lambda values: values,
    "LayerNormalization": lambda rows, weight, bias=None, epsilon=1e-5: functional.layer_norm(
        rows.float(), weight.shape, weight, bias, epsilon
    ),
    # Only the weights stay quantised: the rows are scaled as on a CPU, but not rounded.
    "QuantizeLinear": lambda rows, scales, _zeros, **_: rows / scales[:, None],
    "MatMulIntegerToFloat": lambda rows, weights, _one, scales, _zero: (
        (rows @ weights.to(rows.dtype)) * scales
    ),
    "Max": torch.maximum,
    "Mean": lambda *layers: torch.stack(layers).mean(dim=0),
    "Mul": torch.mul,
    "MultiHeadAttention": _attend,
    "ReduceMax": lambda values, axes, **_: values.amax(axes),
    "Reshape": torch.reshape,
    "Shape": lambda values, start=0: list(values.shape[start:]),
    "Slice": lambda table, starts, ends: table[starts[0] : ends[0]],
    "Split": lambda values, axis, num_outputs: values.chunk(num_outputs, axis),
    "Unsqueeze": lambda values, axes: values.unsqueeze(*axes),
}
