"""Format 1's weights, from its ONNX graphs.

A graph does not name its weights. But one release wrote them all, so the order of its nodes tells them apart.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latentmt.model.description import Description
from latentmt.model.migration.protobuf import Node, weighted_nodes
from latentmt.model.weights import SCALES, Tensors, damaged


def weights_in_graphs(
    network: str, description: Description, folder: Path, read: Callable[[str], bytes]
) -> Tensors:
    """Of the teacher, the latent student or the score network, under PyTorch's names."""
    reader = _Reader(cache(read))
    try:
        {"teacher": _teacher, "latent": _student, "score": _score}[network](reader, description)
    except (StopIteration, ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
        raise damaged(folder / reader.file, "It does not hold the network that model.json gives") from None
    return reader.weights


class _Reader:
    """Each method finds the next weights of its kind, and gives them a name."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._read, self.file = read, ""
        self._nodes: Iterator[Node] = iter(())
        self.weights: dict[str, NDArray[Any]] = {}

    def open(self, file: str) -> None:
        self.file, self._nodes = file, weighted_nodes(self._read(file), self._read)

    def next(self, operator: str) -> list[NDArray[Any]]:
        return next(weights for name, weights in self._nodes if name == operator)

    def embedding(self) -> None:
        (table,), (scales,) = self.next("Cast"), self.next("Mul")
        self.weights["embedding.table"] = table
        self.weights["embedding.table" + SCALES] = scales[:, 0] / math.sqrt(table.shape[1])

    def float_linear(self, name: str, has_bias: bool = True) -> None:
        self.weights[f"{name}.weight"] = self.next("MatMul")[0].T
        if has_bias:
            (self.weights[f"{name}.bias"],) = self.next("Add")

    def stack(self, name: str, layers: int, cross: bool = False) -> None:
        blocks = {
            "attention": ("query_key_value", "out"),
            **({"cross_attention": ("query", "key_value", "out")} if cross else {}),
            "feed_forward": ("up", "down"),
        }
        for number in range(layers):
            for block, linears in blocks.items():
                self._norm(prefix := f"{name}.layers.{number}.{block}")
                for linear in linears:
                    self._int8_linear(f"{prefix}.{linear}")
        self._norm(name)

    def _norm(self, owner: str) -> None:
        gains, shifts = self.next("LayerNormalization")
        self.weights |= {f"{owner}.norm.weight": gains, f"{owner}.norm.bias": shifts}

    def _int8_linear(self, name: str) -> None:
        values, scales, biases = self.next("DynamicQuantizeMatMul")
        self.weights |= {f"{name}.weight": values.T, f"{name}.weight{SCALES}": scales, f"{name}.bias": biases}


def _teacher(reader: _Reader, description: Description) -> None:
    reader.open("teacher.onnx")
    reader.embedding()
    reader.stack("encoder", description.teacher.encoder_layers)
    reader.stack("decoder", description.teacher.decoder_layers, cross=True)


def _student(reader: _Reader, description: Description) -> None:
    layout = description.require_student()
    reader.open("encode.onnx")
    reader.embedding()
    reader.stack("encoder", layout.encoder_layers)
    reader.float_linear("prior_head")

    reader.open("decode_scored.onnx")
    reader.float_linear("latent_in", has_bias=False)
    if layout.output == "length":
        reader.float_linear("length.classes")
    # The length transform holds (position + 1/2) / (sqrt(2) spread).
    first_place = float(reader.next("Slice")[0].flat[0])
    reader.weights["log_spread"] = np.array(math.log(0.5 / (math.sqrt(2) * first_place)), np.float32)
    reader.stack("decoder", layout.decoder_layers, layout.cross_attention)

    reader.open("posterior.onnx")
    reader.stack("target_encoder", 1)
    reader.stack("target_reader", 1, cross=True)
    reader.float_linear("prior_head")
    reader.float_linear("posterior_offset")


def _score(reader: _Reader, description: Description) -> None:
    assert description.score is not None
    reader.open("score.onnx")
    reader.float_linear("latent_in", has_bias=False)
    reader.stack("stack", description.score.layers)
    reader.weights["head.weight"] = reader.next("MatMul")[0].T / description.score.step_size
