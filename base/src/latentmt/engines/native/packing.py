"""From a network's weights to the structures that C reads. Each shape is checked, since C trusts them."""

import struct
from ctypes import CDLL, addressof
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latentmt.architecture import most_positions
from latentmt.engines.native.buffers import Buffer, filled_up, padded
from latentmt.engines.native.library import (
    Block,
    Dense,
    Embedding,
    Layer,
    Linear,
    Matrix,
    Network,
    Norm,
    Stack,
)
from latentmt.engines.protocol import Pieces
from latentmt.model.description import Description
from latentmt.model.shortlist import Shortlist
from latentmt.model.weights import Weights
from latentmt.text.subwords import BLANK

_HEAD_PADDING = 16


class Packer:
    """What it returns points into memory that lives as long as it does."""

    def __init__(self, kernels: CDLL, description: Description) -> None:
        self._kernels, self._shape, self._pieces = kernels, description.shape, description.pieces
        self._positions = most_positions(description.max_pieces, description.latent)
        self.stride = padded(description.shape.width)
        self._held: list[object] = []

    def lengths(self, each: list[int]) -> bytes:
        if min(each) < 1 or max(each) > self._positions:
            raise ValueError(f"A sequence must have from 1 to {self._positions} positions.")
        return struct.pack(f"{len(each)}n", *each)

    def pieces(self, sequences: list[Pieces]) -> bytes:
        joined = sequences[0] if len(sequences) == 1 else [*chain(*sequences)]
        if max(joined) >= self._pieces:
            raise ValueError(f"The vocabulary has no piece {max(joined)}.")
        return struct.pack(f"{len(joined)}H", *joined)

    def network(self, **parts: Any) -> int:
        return self.address(Network(**{"stack": Stack(width=self._shape.width)} | parts))

    def address(self, structure: Any) -> int:
        self._held.append(structure)
        return addressof(structure)

    def embedding(self, weights: Weights, shortlist: Shortlist, blank_penalty: float = 0.0) -> int:
        pieces, width, stride = self._pieces, self._shape.width, self.stride
        values, scales = weights.int8("embedding.table", pieces, width)
        biases = np.zeros(pieces, np.float32)
        biases[BLANK] = -blank_penalty
        table = Matrix(
            self._lent(values, pieces, stride), self._lent(scales), self._lent(biases), pieces, stride
        )
        angles = np.arange(self._positions)[:, None] * 10_000 ** (-np.arange(0, width, 2) / width)
        codes = np.concatenate([np.sin(angles), np.cos(angles)], axis=1).astype(np.float32)
        lent = self._lent(codes, self._positions, stride), *map(self._lent, shortlist)
        return self.address(Embedding(table, *lent, len(shortlist.common), shortlist.per_piece.shape[1]))

    def latent_in(self, weights: Weights, size: int) -> Dense:
        matrix = weights.floats("latent_in.weight", self._shape.width, size)
        return Dense(self._lent(matrix.T, size, self.stride), None, size, self.stride, self._shape.width)

    def head(self, matrix: NDArray[np.float32], biases: NDArray[np.float32]) -> Dense:
        outputs, columns = len(matrix), padded(len(matrix), _HEAD_PADDING)
        lent = self._lent(matrix.T, self.stride, columns), self._lent(biases, columns)
        return Dense(*lent, self.stride, columns, outputs)

    def stack(self, weights: Weights, depth: int, cross: bool = False, causal: bool = False) -> Stack:
        layers = [self._layer(weights.within(f"layers.{number}"), cross) for number in range(depth)]
        first = self.address((Layer * depth)(*layers))
        return Stack(first, self._norm(weights), depth, self._shape.width, self._shape.heads, causal)

    def _layer(self, weights: Weights, cross: bool) -> Layer:
        width, layer = self._shape.width, Layer()
        layer.attention = self._block(weights.within("attention"), "query_key_value", "out", width, parts=3)
        if cross:
            layer.cross_attention = self._block(weights.within("cross_attention"), "query", "out", width)
            layer.key_value = self._linear(weights.within("cross_attention.key_value"), width, width, parts=2)
        layer.feed_forward = self._block(
            weights.within("feed_forward"), "up", "down", self._shape.feed_forward
        )
        return layer

    def _block(self, weights: Weights, first: str, second: str, inner: int, parts: int = 1) -> Block:
        width = self._shape.width
        entry = self._linear(weights.within(first), width, inner, parts)
        return Block(self._norm(weights), entry, self._linear(weights.within(second), inner, width))

    def _norm(self, weights: Weights) -> Norm:
        parts = (weights.floats(f"norm.{name}", self._shape.width) for name in ("weight", "bias"))
        return Norm(*(self._lent(part, self.stride) for part in parts))

    def _linear(self, weights: Weights, inputs: int, outputs: int, parts: int = 1) -> Linear:
        """Each of the fused parts gets its own padding."""
        values, scales = weights.int8("weight", parts * outputs, inputs)
        biases = weights.floats("bias", parts * outputs)
        depth, columns = padded(inputs), parts * padded(outputs)
        stored = [
            filled_up(values.reshape(parts, outputs, inputs), parts, padded(outputs), depth),
            *(filled_up(one.reshape(parts, outputs), parts, padded(outputs)) for one in (scales, biases)),
        ]
        matrix = Matrix(*(one.ctypes.data for one in stored), columns, depth)
        self._held.append(panels := Buffer(self._kernels.packed_bytes(depth, columns)))
        self._kernels.pack(addressof(matrix), None, columns, panels.address)
        return Linear(panels.address, depth, columns)

    def _lent(self, values: NDArray[Any], *shape: int) -> int:
        self._held.append(lent := filled_up(values, *shape).copy())  # a view would keep its whole file
        return lent.ctypes.data
