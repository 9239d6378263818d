"""Reading `pytorch_model.bin` with no PyTorch.

A pickle is a program. This unpickler knows the few instructions that list tensors, and calls nothing
that the file names.
"""

import io
import pickletools
import struct
import zipfile
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentmt.model.importers.faults import unreadable

BFLOAT16 = "<u2"  # NumPy has no such type, so its bits are carried as whole numbers
_STORAGES = {
    "torch FloatStorage": "<f4",
    "torch DoubleStorage": "<f8",
    "torch HalfStorage": "<f2",
    "torch BFloat16Storage": BFLOAT16,
    "torch LongStorage": "<i8",
}
_DICTIONARY = "collections OrderedDict"
_TENSOR, _PARAMETER = "torch._utils _rebuild_tensor_v2", "torch._utils _rebuild_parameter"
_LITERALS = {"BINUNICODE", "BININT", "BININT1", "BININT2", "LONG1", "NONE"}
_MOST_INSTRUCTIONS, _MOST_LIST_BYTES = 1_000_000, 16 << 20  # a tensor takes about 30, in 200 bytes
_OLD_MAGIC = 0x1950A86A20F9469CFC6C
_ZIP_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and the extras, which follow


class _Tensor(NamedTuple):
    storage: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


def read_pickled(data: NDArray[np.uint8], path: Path) -> dict[str, NDArray[Any]]:
    """Views of `data`, in the zip format or in that of PyTorch before 1.6, which most of OPUS-MT has."""
    unpickler = _Unpickler(path)
    read = _zipped if data[:2].tobytes() == b"PK" else _consecutive
    tensors, storages = read(data, unpickler)
    return {name: _view(one, storages[one.storage]) for name, one in tensors.items() if type(one) is _Tensor}


def _zipped(data: NDArray[np.uint8], unpickler: "_Unpickler") -> tuple[Any, dict[str, NDArray[Any]]]:
    with zipfile.ZipFile(unpickler.path) as archive:
        entries = {entry.filename.partition("/")[2]: entry for entry in archive.infolist()}

    def content(name: str) -> NDArray[np.uint8]:
        if (entry := entries[name]).compress_type != zipfile.ZIP_STORED:
            raise unreadable(unpickler.path, "It is compressed, and PyTorch's own files are not")
        at = entry.header_offset
        return data[at + _ZIP_HEADER.size + sum(_ZIP_HEADER.unpack_from(data.data, at)) :][: entry.file_size]

    tensors = unpickler.load(io.BytesIO(content("data.pkl")[:_MOST_LIST_BYTES].tobytes()))
    return tensors, {key: content(f"data/{key}").view(kind) for key, kind in unpickler.kinds.items()}


def _consecutive(data: NDArray[np.uint8], unpickler: "_Unpickler") -> tuple[Any, dict[str, NDArray[Any]]]:
    """Five pickles, and then each storage after its length."""
    stream = io.BytesIO(data[:_MOST_LIST_BYTES].tobytes())
    magic, _version, _system, tensors, keys = (unpickler.load(stream) for _ in range(5))
    if magic != _OLD_MAGIC:
        raise ValueError
    storages, at = {}, stream.tell()
    for key in map(_text, keys):
        (count,) = struct.unpack_from("<Q", data.data, at)
        storages[key] = np.frombuffer(data, unpickler.kinds[key], count, at + 8)
        at += 8 + storages[key].nbytes
    return tensors, storages


def _view(tensor: _Tensor, storage: NDArray[Any]) -> NDArray[Any]:
    """The constructor refuses a view that reaches outside its buffer."""
    numbers, size = [tensor.offset, *tensor.shape, *tensor.strides], storage.itemsize
    if not all(type(number) is int and 0 <= number <= storage.size for number in numbers):
        raise ValueError
    strides = [stride * size for stride in tensor.strides]
    view: NDArray[Any] = np.ndarray(tensor.shape, storage.dtype, storage, tensor.offset * size, strides)
    if view.size > storage.size:  # strides of 0 make a small file look like any size
        raise ValueError
    return view


def _text(key: object) -> str:
    """Hashing a deeply nested key could take forever, or overflow the stack."""
    if type(key) is not str:
        raise TypeError
    return key


class _Unpickler:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.kinds: dict[str, str] = {}  # of each storage's numbers

    def load(self, stream: io.BytesIO) -> Any:
        stack: list[Any] = []
        marks: list[int] = []
        memo: dict[Any, Any] = {}

        def taken(count: int | None = None) -> list[Any]:
            """So many items from the top, or those above the last mark."""
            start = marks.pop() if count is None else len(stack) - count
            items, stack[start:] = stack[start:], []
            return items

        def set_items(items: list[Any]) -> None:
            stack[-1].update(zip(map(_text, items[::2]), items[1::2], strict=True))

        def append(items: list[Any]) -> None:
            stack[-1].extend(items)

        pushing: dict[str, Callable[[], Any]] = {
            **{f"TUPLE{count}": lambda count=count: tuple(taken(count)) for count in (1, 2, 3)},
            "TUPLE": lambda: tuple(taken()),
            "EMPTY_TUPLE": tuple,
            "EMPTY_LIST": list,
            "EMPTY_DICT": dict,
            "NEWTRUE": lambda: True,
            "NEWFALSE": bool,
            "BINPERSID": lambda: self._storage(*stack.pop()),
            "REDUCE": lambda: self._built(*taken(2)),
        }
        acting: dict[str, Callable[[], object]] = {
            "PROTO": lambda: None,
            "MARK": lambda: marks.append(len(stack)),
            "SETITEM": lambda: set_items(taken(2)),
            "SETITEMS": lambda: set_items(taken()),
            "APPEND": lambda: append(taken(1)),
            "APPENDS": lambda: append(taken()),
            "BUILD": stack.pop,  # the modules' versions, which nothing needs
        }
        for instruction, argument, _ in islice(pickletools.genops(stream), _MOST_INSTRUCTIONS):
            name = instruction.name
            if name == "STOP":
                return stack.pop()
            if name in _LITERALS or (
                name == "GLOBAL" and argument in (*_STORAGES, _DICTIONARY, _TENSOR, _PARAMETER)
            ):
                stack.append(argument)
            elif name in ("BINPUT", "LONG_BINPUT"):
                memo[argument] = stack[-1]
            elif name in ("BINGET", "LONG_BINGET"):
                stack.append(memo[argument])
            elif name in pushing:
                stack.append(pushing[name]())
            elif name in acting:
                acting[name]()
            else:
                raise unreadable(
                    self.path, "It holds something other than tensors, which is not safe to read"
                )
        raise ValueError

    def _storage(self, _: str, kind: object, key: object, *_place_and_size: object) -> str:
        self.kinds[_text(key)] = _STORAGES[_text(kind)]
        return _text(key)

    def _built(self, function: object, arguments: tuple[Any, ...]) -> object:
        if function == _TENSOR:
            return _Tensor(_text(arguments[0]), *arguments[1:4])
        if function == _PARAMETER:
            return arguments[0]
        if function != _DICTIONARY or arguments:
            raise ValueError
        return {}
