"""From a network's weights to the structures that C reads. Each shape is checked, since C trusts them."""

import math
import struct
from ctypes import CDLL, addressof
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latentmt.architecture import most_positions
from latentmt.engines.native.buffers import Buffer, filled_up, padded
from latentmt.engines.native.library import (
    ACTIVATIONS,
    Block,
    Dense,
    Embedding,
    Layer,
    Linear,
    Matrix,
    Network,
    Norm,
    Output,
    Stack,
)
from latentmt.engines.native.positions import position_codes, scores_by_distance
from latentmt.engines.protocol import Pieces
from latentmt.model.description import Description
from latentmt.model.design import StackDesign
from latentmt.model.preview import Preview
from latentmt.model.shortlist import Shortlist
from latentmt.model.weights import Weights, damaged

OWN_DESIGN = StackDesign()
_HEAD_PADDING = 16


class Packer:
    """What it returns points into memory that lives as long as it does."""

    def __init__(self, kernels: CDLL, description: Description) -> None:
        self._kernels, self._shape = kernels, description.shape
        self.positions = most_positions(description.max_pieces, description.latent)
        self.stride = padded(description.shape.width)
        self._held: list[object] = []
        self._codes: dict[str, int | None] = {"distance_buckets": None}

    def lengths(self, each: list[int]) -> bytes:
        if min(each) < 1 or max(each) > self.positions:
            raise ValueError(f"A sequence must have from 1 to {self.positions} positions.")
        return struct.pack(f"{len(each)}n", *each)

    def network(self, **parts: Any) -> int:
        return self.address(Network(**{"stack": Stack(width=self._shape.width)} | parts))

    def address(self, structure: Any) -> int:
        self._held.append(structure)
        return addressof(structure)

    def table(self, weights: Weights, name: str, pieces: int) -> Matrix:
        values, scales = weights.int8(name, pieces, self._shape.width)
        return Matrix(self.lent(values, pieces, self.stride), self.lent(scales), None, pieces, self.stride)

    def embedding(self, table: Matrix, design: StackDesign = OWN_DESIGN) -> int:
        if design.positions not in self._codes:
            codes = position_codes(design, self.positions, self._shape.width)
            self._codes[design.positions] = self.lent(codes, self.positions, self.stride)
        return self.address(Embedding(table, self._codes[design.positions]))

    def output(
        self, table: Matrix, biases: NDArray[np.float32], offered: Shortlist | Preview | None
    ) -> Output:
        """With neither a shortlist nor a preview, every row of the table is multiplied."""
        output = Output(table)
        output.table.biases = self.lent(biases)
        if isinstance(offered, Shortlist):
            output.common, output.per_piece = map(self.lent, offered)
            output.common_count, output.per_piece_count = len(offered.common), offered.per_piece.shape[1]
        elif offered:
            output.reduce = self.head(offered.reduce, offered.shift)
            terms = map(filled_up, (offered.scales, offered.means + biases))
            output.preview = self._packed(filled_up(offered.values), *terms)
        else:
            output.preview = self._panels(output.table)
        return output

    def latent_in(self, weights: Weights, size: int) -> Dense:
        matrix = weights.floats("latent_in.weight", self._shape.width, size)
        return Dense(self.lent(matrix.T, size, self.stride), None, size, self.stride, self._shape.width)

    def head(self, matrix: NDArray[np.float32], biases: NDArray[np.float32]) -> Dense:
        outputs, columns = len(matrix), padded(len(matrix), _HEAD_PADDING)
        lent = self.lent(matrix.T, self.stride, columns), self.lent(biases, columns)
        return Dense(*lent, self.stride, columns, outputs)

    def stack(
        self,
        weights: Weights,
        depth: int,
        cross: bool = False,
        causal: bool = False,
        design: StackDesign = OWN_DESIGN,
    ) -> Stack:
        width, heads = self._shape.width, self._shape.heads
        size = design.head_size or width // (2 * heads) * 2
        if size % 2 or width % 2 or not size:
            raise damaged(weights.path, "Its width and the size of its heads must be even")
        layers = [self._layer(weights.within(f"layers.{at}"), design, size, cross) for at in range(depth)]
        stack = Stack(self.address((Layer * depth)(*layers)), depth=depth, width=width, causal=causal)
        stack.heads, stack.head_size = heads, size
        stack.norms_after, stack.recurrent = design.norm_place == "after", design.self_attention == "ssru"
        stack.activation = ACTIVATIONS.index(design.activation)
        if not stack.norms_after:
            stack.norm = self._norm(weights, design)
        if design.positions == "distance_buckets":
            buckets = len(weights.tensor("distances", np.float32, None, heads))
            scores = scores_by_distance(weights.floats("distances", buckets, heads), design, causal)
            stack.distances = self.lent(scores * np.float32(math.sqrt(size)))
        return stack

    def _layer(self, weights: Weights, design: StackDesign, head_size: int, cross: bool) -> Layer:
        width, inner, layer = self._shape.width, self._shape.heads * head_size, Layer()

        def block(name: str, first: str, second: str | None, size: int, parts: int) -> Block:
            own = weights.within(name)
            entry = self.linear(own.within(first), width, size, parts, design.has_biases)
            way_out = (
                self.linear(own.within(second), size, width, 1, design.has_biases) if second else Linear()
            )
            return Block(self._norm(own, design), entry, way_out)

        if design.self_attention == "ssru":
            layer.attention = block("attention", "forget_input", None, width, 2)
        else:
            layer.attention = block("attention", "query_key_value", "out", inner, 3)
        if cross:
            layer.cross_attention = block("cross_attention", "query", "out", inner, 1)
            keys_values = weights.within("cross_attention.key_value")
            layer.key_value = self.linear(keys_values, width, inner, 2, design.has_biases)
        if cross and design.has_distance_penalty:
            penalties = weights.floats("cross_attention.distance_penalty", self._shape.heads)
            layer.penalties = self.lent(penalties * np.float32(math.sqrt(head_size)))
        gates = design.activation == "gated_gelu"
        layer.feed_forward = block("feed_forward", "up", "down", self._shape.feed_forward, 1 + gates)
        return layer

    def _norm(self, weights: Weights, design: StackDesign) -> Norm:
        gains = self.vector(weights, "norm.weight")
        return Norm(
            gains, None if design.norm == "rms" else self.vector(weights, "norm.bias"), design.norm_epsilon
        )

    def vector(self, weights: Weights, name: str) -> int:
        return self.lent(weights.floats(name, self._shape.width), self.stride)

    def linear(
        self, weights: Weights, inputs: int, outputs: int, parts: int = 1, has_bias: bool = True
    ) -> Linear:
        """Each of the fused parts gets its own padding."""
        values, scales = weights.int8("weight", parts * outputs, inputs)
        biases = weights.floats("bias", parts * outputs) if has_bias else np.zeros_like(scales)
        values = filled_up(values.reshape(parts, outputs, inputs), parts, padded(outputs), padded(inputs))
        terms = (filled_up(one.reshape(parts, outputs), parts, padded(outputs)) for one in (scales, biases))
        return self._packed(values.reshape(-1, padded(inputs)), *terms)

    def _packed(self, values: NDArray[np.int8], *scales_biases: NDArray[np.float32]) -> Linear:
        terms = (one.ctypes.data for one in scales_biases)
        return self._panels(Matrix(values.ctypes.data, *terms, *values.shape))

    def _panels(self, matrix: Matrix) -> Linear:
        self._held.append(panels := Buffer(self._kernels.packed_bytes(matrix.depth, matrix.rows)))
        self._kernels.pack(addressof(matrix), None, matrix.rows, panels.address)
        return Linear(panels.address, matrix.depth, padded(matrix.rows))

    def lent(self, values: NDArray[Any], *shape: int) -> int:
        self._held.append(lent := filled_up(values, *shape).copy())  # a view would keep its whole file
        return lent.ctypes.data


def packed_pieces(sequences: list[Pieces], vocabulary: int, allowed: int | None = None) -> bytes:
    """Their numbers must lie below `vocabulary`, or be the one that is `allowed`."""
    joined = sequences[0] if len(sequences) == 1 else [*chain(*sequences)]
    if max(joined) >= vocabulary and (beyond := {one for one in joined if one >= vocabulary} - {allowed}):
        raise ValueError(f"The vocabulary has no piece {max(beyond)}.")
    return struct.pack(f"{len(joined)}H", *joined)
