"""As much of an ONNX file as it takes to find its weights, since the plain install has no ONNX library."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The fields' numbers in onnx.proto.
_MODEL_GRAPH = 7
_GRAPH_NODE, _GRAPH_CONSTANT = 1, 5
_NODE_INPUT, _NODE_OPERATOR = 1, 4
_TENSOR_SHAPE, _TENSOR_KIND, _TENSOR_NAME, _TENSOR_BYTES, _TENSOR_PLACE = 1, 2, 8, 9, 13
_ENTRY_KEY, _ENTRY_VALUE = 1, 2
_WEIGHT_KINDS = {1: "<f4", 3: "i1"}  # constants of other kinds are sizes and piece numbers

Node = tuple[str, list[NDArray[Any]]]


def weighted_nodes(graph_file: bytes, read: Callable[[str], bytes]) -> Iterator[Node]:
    """The operator and the weights of each node that has any, in order. `read` gives the weights' files."""
    graph = _fields(_fields(graph_file)[_MODEL_GRAPH][0])
    weights = {
        tensor[_TENSOR_NAME][0]: _array(tensor, read)
        for tensor in map(_fields, graph[_GRAPH_CONSTANT])
        if tensor[_TENSOR_KIND][0] in _WEIGHT_KINDS
    }
    for node in map(_fields, graph[_GRAPH_NODE]):
        if own := [weights[name] for name in node[_NODE_INPUT] if name in weights]:
            yield node[_NODE_OPERATOR][0].decode(), own


def _array(tensor: dict[int, list[Any]], read: Callable[[str], bytes]) -> NDArray[Any]:
    entries = map(_fields, tensor[_TENSOR_PLACE])
    place = {entry[_ENTRY_KEY][0].decode(): entry[_ENTRY_VALUE][0].decode() for entry in entries}
    data = read(place["location"]) if place else tensor[_TENSOR_BYTES][0]
    kind, shape = _WEIGHT_KINDS[tensor[_TENSOR_KIND][0]], tensor[_TENSOR_SHAPE]
    return np.frombuffer(data, kind, math.prod(shape), int(place.get("offset", 0))).reshape(shape)


def _fields(message: bytes) -> dict[int, list[Any]]:
    """The values of each field: whole numbers, or bytes. These messages have no other kind."""
    fields: dict[int, list[Any]] = defaultdict(list)
    at = 0
    while at < len(message):
        key, at = _varint(message, at)
        number, at = _varint(message, at)
        is_length = key & 7 == 2
        fields[key >> 3].append(message[at : at + number] if is_length else number)
        at += number * is_length
    return fields


def _varint(message: bytes, at: int) -> tuple[int, int]:
    """A number of seven bits a byte, the lowest first, and the place after it."""
    number = 0
    for count, byte in enumerate(message[at : at + 10]):
        number |= (byte & 127) << 7 * count
        if byte < 128:
            return number, at + count + 1
    raise ValueError("A number does not end.")
