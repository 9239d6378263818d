"""Writing ONNX graphs by hand, since a traced export leaves most of the time in small operators."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper

from latentmt.model.folder import GRAPH_CONSTANTS
from latentmt.model.weights import tensor_places

FLOAT, INT32, INT64 = TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64

_CONTRIB = "com.microsoft"
_CONTRIB_OPERATORS = {"DynamicQuantizeMatMul", "MultiHeadAttention"}
_ALIGNMENT = 64
_INLINE_BYTES = 128  # shape inference cannot read an external tensor


class WeightFiles:
    """Finds a graph's tensors in the files that the native engine reads, and keeps any others in one more."""

    def __init__(self, folder: Path, stored: Iterable[str]) -> None:
        self._others = folder / GRAPH_CONSTANTS
        self._others.write_bytes(b"")
        self._places: dict[bytes, tuple[str, int]] = {}
        for name in stored:
            data = (folder / name).read_bytes()
            for offset, kind, shape in tensor_places(data).values():
                size = np.dtype(kind).itemsize * math.prod(shape)
                self._places.setdefault(data[offset : offset + size], (name, offset))

    def tensor(self, name: str, values: NDArray[Any]) -> TensorProto:
        tensor = numpy_helper.from_array(values, name)
        data = tensor.raw_data
        if len(data) > _INLINE_BYTES:
            if data not in self._places:
                with self._others.open("ab") as file:
                    self._places[data] = GRAPH_CONSTANTS, file.tell()
                    file.write(data + bytes(-len(data) % _ALIGNMENT))
            onnx.external_data_helper.set_external_data(tensor, *self._places[data], len(data))
            tensor.ClearField("raw_data")
        return tensor


class Graph:
    """A value is a name. Wherever one is expected, an array, a list of integers or a float is a constant."""

    def __init__(self, weights: WeightFiles) -> None:
        self._weights = weights
        self._graph = onnx.GraphProto(name="latentmt")

    def input(self, name: str, kind: int, *axes: str | int) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, kind, axes))
        return name

    def output(self, name: str, value: str, kind: int, *axes: str | int) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, kind, axes))

    def __call__(self, operator: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, count: int, operator: str, *inputs: str | ArrayLike, **attributes: Any) -> list[str]:
        """An operator with `count` results."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        results = [f"{operator}{len(self._graph.node)}_{index}" for index in range(count)]
        domain = _CONTRIB if operator in _CONTRIB_OPERATORS else None
        self._graph.node.append(helper.make_node(operator, names, results, domain=domain, **attributes))
        return results

    def _constant(self, value: ArrayLike) -> str:
        values = np.asarray(value)
        values = values.astype(np.float32) if values.dtype == np.float64 else values
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(self._weights.tensor(name, values))
        return name

    def save(self, path: Path) -> None:
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid(_CONTRIB, 1)]
        path.write_bytes(
            helper.make_model(self._graph, opset_imports=opsets, ir_version=11).SerializeToString()
        )
