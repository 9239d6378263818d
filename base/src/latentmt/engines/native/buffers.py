"""The memory that Python lends to the kernels.

The weights push the interpreter out of the processor's cache, so its every step between two calls is slow.
What a sentence needs is therefore made with `array` and `struct`, which do less than NumPy does.
"""

from array import array
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latentmt.engines.native.library import PADDING, WORKSPACE

_LINE = 64  # a vector that crosses a cache line is slower to load
_LEAST_BYTES = 3 << 20  # pages that are never touched cost nothing, and growing in steps leaves holes
_MOST_KEPT_BYTES = 1 << 25
_ZERO_FLOAT, _ZERO_PIECE = array("f", [0]), array("H", [0])


def padded(count: int, step: int = PADDING) -> int:
    return count + -count % step


def floats(count: int) -> "array[float]":
    return _ZERO_FLOAT * count


def pieces(count: int) -> "array[int]":
    return _ZERO_PIECE * count


def address(values: "array[Any]") -> int:
    """Good only while the array lives."""
    return values.buffer_info()[0]


def filled_up(values: NDArray[Any], *shape: int) -> NDArray[Any]:
    """The values as C lays them out, with zeros up to `shape`. They are copied only if they must be."""
    if shape in ((), values.shape):
        return np.require(values, requirements=["C", "A"])
    copy = np.zeros(shape, values.dtype)
    copy[tuple(map(slice, values.shape))] = values
    return copy


class Buffer:
    """Aligned bytes, which start with any value."""

    def __init__(self, size: int) -> None:
        self._bytes = np.empty(size + _LINE, np.uint8)
        self.address: int = padded(self._bytes.ctypes.data, _LINE)


class Workspaces:
    """Scratch memory that calls take turns with. Calls that overlap get one each, with no lock."""

    def __init__(self) -> None:
        self._idle: list[tuple[bytes, int, Buffer | None]] = []

    def run(self, function: Callable[..., int], *arguments: object) -> None:
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = WORKSPACE.pack(0, 0), 0, None
        while (needed := function(workspace[0], *arguments)) > workspace[1]:
            size = max(needed, _LEAST_BYTES)
            buffer = Buffer(size)
            workspace = WORKSPACE.pack(buffer.address, size), size, buffer
        if workspace[1] <= _MOST_KEPT_BYTES:
            self._idle.append(workspace)
