"""A network's weights in int8, as every engine is given them, and the files that hold them.

A file has the safetensors layout. That library would copy each tensor, and is not in the plain install.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from operator import index
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latentmt.errors import LatentMTError

Tensors = Mapping[str, NDArray[Any]]
# Without VNNI, x86 adds two products of 8-bit numbers in 16 bits: 2 * 255 * 64 still fits.
WEIGHT_RANGE = 64
SCALES = ".scales"  # ends the name of an int8 matrix's scales
_KINDS = {"F32": "<f4", "F16": "<f2", "I8": "i1", "U16": "<u2", "U32": "<u4"}
_MOST_HEADER_BYTES = 16 << 20


def quantised(matrix: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers within the range, and the scale of each row."""
    scales = np.abs(matrix).max(axis=1).clip(min=1e-12) / np.float32(WEIGHT_RANGE)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def quantised_network(tensors: Tensors) -> dict[str, NDArray[Any]]:
    """The table and the layers' matrices in int8. The rest costs little, and needs the precision."""
    stored: dict[str, NDArray[Any]] = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
    for name, tensor in tensors.items():
        if tensor.ndim == 2 and (".layers." in name or name in ("embedding.table", "input_map.weight")):
            stored[name], stored[name + SCALES] = quantised(stored[name])
    return stored


def tensor_views(data: bytes | memoryview, kinds: Mapping[str, str] = _KINDS) -> Tensors:
    start = 8 + int.from_bytes(data[:8], "little")
    if start > _MOST_HEADER_BYTES:
        raise ValueError("The list of tensors is too long.")
    return {
        name: np.frombuffer(
            data,
            kinds[entry["dtype"]],
            math.prod(map(index, entry["shape"])),
            start + entry["data_offsets"][0],
        ).reshape(entry["shape"])
        for name, entry in json.loads(bytes(data[8:start])).items()
        if name != "__metadata__"
    }


def read_tensors(data: bytes, path: Path) -> Tensors:
    try:
        return tensor_views(data)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise damaged(path, "Its list of tensors cannot be read") from None


def serialised(tensors: Tensors) -> bytes:
    """The widest types come first, so that every tensor is aligned."""
    kinds = {np.dtype(kind): name for name, kind in _KINDS.items()}
    entries, parts, end = {}, [], 0
    for name, tensor in sorted(tensors.items(), key=lambda item: (-item[1].itemsize, item[0])):
        start, end = end, end + tensor.nbytes
        entries[name] = {"dtype": kinds[tensor.dtype], "shape": tensor.shape, "data_offsets": [start, end]}
        parts.append(tensor.tobytes())
    header = json.dumps(entries, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    return b"".join([len(header).to_bytes(8, "little"), header, *parts])


def write_tensors(path: Path, tensors: Tensors) -> None:
    path.write_bytes(serialised(tensors))


def damaged(path: Path, cause: str) -> LatentMTError:
    return LatentMTError(f"{path} is damaged. {cause}. Restore the model from a copy, or train it again.")


@dataclass(frozen=True)
class Weights:
    """Gives out only tensors of the type and the shape that the caller expects."""

    path: Path
    tensors: Tensors
    prefix: str = ""

    def within(self, part: str) -> "Weights":
        return Weights(self.path, self.tensors, f"{self.prefix}{part}.")

    def tensor(self, name: str, kind: type, *shape: int | None) -> NDArray[Any]:
        """None in the shape stands for any size but 0."""
        tensor = self.tensors.get(self.prefix + name)
        if tensor is None or tensor.dtype != kind or tensor.ndim != len(shape) or not tensor.size:
            raise damaged(self.path, f"It lacks {self.prefix}{name}")
        if any(wanted not in (None, size) for wanted, size in zip(shape, tensor.shape, strict=True)):
            raise damaged(self.path, f"{self.prefix}{name} has another shape than model.json gives")
        return tensor

    def floats(self, name: str, *shape: int) -> NDArray[np.float32]:
        if not np.isfinite(tensor := self.tensor(name, np.float32, *shape)).all():
            raise damaged(self.path, f"{self.prefix}{name} holds a value that is no number")
        return tensor

    def int8(self, name: str, rows: int, columns: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
        values = self.tensor(name, np.int8, rows, columns)
        if values.min() < -WEIGHT_RANGE or values.max() > WEIGHT_RANGE:
            raise damaged(self.path, f"{self.prefix}{name} holds a value beyond ±{WEIGHT_RANGE}")
        return values, self.floats(name + SCALES, rows)

    def dequantised(self) -> dict[str, NDArray[np.float32]]:
        found = {}
        for key, tensor in self.tensors.items():
            if (name := key.removeprefix(self.prefix)) != key and not name.endswith(SCALES):
                is_int8 = tensor.dtype == np.int8 and tensor.ndim == 2
                scales = self.floats(name + SCALES, len(tensor))[:, None] if is_int8 else np.float32(1)
                found[name] = np.asarray(tensor * scales, np.float32)
        return found
