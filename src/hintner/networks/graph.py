"""A small builder of ONNX graphs.

Networks write their own graphs. That takes a moment where tracing takes many seconds, and it
allows the int8 product below, which no exporter makes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Operand = str | NDArray[Any] | np.generic | torch.Tensor | list[int]
"""The name of a value in the graph, or a constant."""

RUNTIME_DOMAIN = "com.microsoft"
"""The operators that onnxruntime adds to the standard."""

# Without VNNI, x86 adds pairs of products in 16 bits. Weights of up to 64 cannot overflow that,
# so every processor computes the same sums, with its fastest instruction.
_LARGEST_WEIGHT = 64


class Graph:
    """Collects nodes. Each method returns the name of the value that it computes."""

    def __init__(self) -> None:
        self._graph = onnx.GraphProto(name="hintner")

    def input(self, name: str, dtype: type, axes: Sequence[str | int]) -> str:
        """Declare an input."""
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(helper.make_tensor_value_info(name, element, axes))
        return name

    def output(self, name: str, value: str) -> None:
        """Declare a float32 output."""
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))

    def add(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        """Apply an operator that has one result."""
        return self.add_many(operator, 1, *operands, **attributes)[0]

    def add_many(
        self, operator: str, count: int, *operands: Operand, **attributes: Any
    ) -> list[str]:
        """Apply an operator that has `count` results."""
        results = [f"v{len(self._graph.node)}_{index}" for index in range(count)]
        inputs = [self._name(operand) for operand in operands]
        self._graph.node.append(helper.make_node(operator, inputs, results, **attributes))
        return results

    def linear(self, rows: str, weight: torch.Tensor, bias: torch.Tensor) -> str:
        """A dense layer on [rows, inputs], with `weight` [outputs, inputs] as torch keeps it."""
        return self.add("Gemm", rows, weight, bias, transB=1)

    def linear_int8(self, rows: str, weight: torch.Tensor, bias: torch.Tensor) -> str:
        """The same in int8. Each row has its own scale, so no row depends on another."""
        largest = self.add("ReduceMax", self.add("Abs", rows), [1], keepdims=0)
        scales = self.add("Mul", self.add("Max", largest, np.float32(1e-6)), np.float32(1 / 127))
        middle = np.uint8(128)
        middles = self.add("Expand", middle, self.add("Shape", scales))
        quantised = self.add("QuantizeLinear", rows, scales, middles, axis=0)
        weights, weight_scales = _quantise(weight, _LARGEST_WEIGHT)
        operands = (quantised, weights.T, np.float32(1), weight_scales, middle)
        product = self.add("MatMulIntegerToFloat", *operands, domain=RUNTIME_DOMAIN)
        return self.add("Add", self.add("Mul", product, self.add("Unsqueeze", scales, [1])), bias)

    def look_up_int8(self, table: torch.Tensor, ids: str) -> str:
        """Rows of an embedding table that is stored in int8."""
        values, scales = _quantise(table, 127)
        rows = self.add("Cast", self.add("Gather", values, ids), to=onnx.TensorProto.FLOAT)
        return self.add("Mul", rows, self.add("Gather", scales[:, None], ids))

    def to_bytes(self) -> bytes:
        """The content of an `.onnx` file."""
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=9)
        return bytes(model.SerializeToString())

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        if isinstance(operand, torch.Tensor):
            operand = operand.detach().numpy()
        array = np.array(operand, dtype=np.int64 if isinstance(operand, list) else None)
        name = f"c{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name


def _quantise(matrix: torch.Tensor, largest: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The matrix in int8, and the scale of each row."""
    scales = matrix.detach().abs().amax(dim=1).clamp(min=1e-12) / largest
    return (matrix.detach() / scales[:, None]).round().to(torch.int8), scales
