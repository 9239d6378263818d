"""`models/layers.py` as ONNX operators. A sequence is [batch, length, width]."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from latentmt.model.weights import quantised
from latentmt.models.layers import Embedding, Stack
from latentmt.training.export.builder import FLOAT, INT32, Graph

_NO_ZERO_POINT = ""


def array(tensor: Tensor) -> NDArray[Any]:
    return np.asarray(tensor.detach().cpu().numpy())


def int8_product(graph: Graph, x: str, matrix: NDArray[np.float32], *bias: NDArray[np.float32]) -> str:
    """x times the transposed matrix. The runtime transposes a constant once, as it loads."""
    weights, scales = quantised(matrix)
    return graph("DynamicQuantizeMatMul", x, graph("Transpose", weights), scales, _NO_ZERO_POINT, *bias)


def linear(graph: Graph, x: str, layer: nn.Linear) -> str:
    return int8_product(graph, x, array(layer.weight), array(layer.bias))


def float_linear(graph: Graph, x: str, layer: nn.Linear) -> str:
    """For the narrow maps to and from the latents, which cost little and need the precision."""
    product = graph("MatMul", x, graph("Transpose", array(layer.weight)))
    return product if layer.bias is None else graph("Add", product, array(layer.bias))


def norm(graph: Graph, x: str, layer: nn.LayerNorm) -> str:
    return graph("LayerNormalization", x, array(layer.weight), array(layer.bias), epsilon=layer.eps)


def first(graph: Graph, rows: NDArray[Any], count: str) -> str:
    return graph("Slice", rows, [0], count)


def length_of(graph: Graph, sequence: str) -> str:
    """As a vector of one number."""
    return graph("Shape", sequence, start=1, end=2)


def chosen_logits(graph: Graph, states: str, embedding: Embedding, pieces: str, bias: NDArray[Any]) -> str:
    """The logits of `pieces` alone. `bias` has a value for every piece of the vocabulary."""
    weights, scales = quantised(array(embedding.table))
    rows, scale, offset = (graph("Gather", table, pieces) for table in (weights, scales, bias))
    return graph("DynamicQuantizeMatMul", states, graph("Transpose", rows), scale, _NO_ZERO_POINT, offset)


def add_positions(graph: Graph, x: str, embedding: Embedding, positions: int) -> str:
    return graph("Add", x, first(graph, array(embedding.positions[:positions]), length_of(graph, x)))


def embed(graph: Graph, pieces: str, embedding: Embedding, positions: int) -> str:
    """The table is stored in int8, and the runtime turns it into floats as it loads."""
    weights, scales = quantised(array(embedding.table))
    factors = graph("Mul", graph("Unsqueeze", scales, [1]), math.sqrt(weights.shape[1]))
    table = graph("Mul", graph("Cast", weights, to=FLOAT), factors)
    return add_positions(graph, graph("Gather", table, pieces), embedding, positions)


def real_lengths(graph: Graph, pieces: str) -> str:
    """How many of each row's pieces are not padding, as attention wants it."""
    return graph("ReduceSum", graph("Cast", graph("Sign", pieces), to=INT32), [1], keepdims=0)


def stack(
    graph: Graph,
    x: str,
    layers: Stack,
    memory: str = "",
    *,
    lengths: str = "",
    memory_lengths: str = "",
    causal: bool = False,
    shared_memory: bool = False,
) -> str:
    """`lengths` are needed only where there is padding. A shared memory has one row for all of x's."""
    for layer in layers:
        own, forward = layer.attention, layer.feed_forward
        fused = linear(graph, norm(graph, x, own.norm), own.query_key_value)
        parts = graph.several(3, "Split", fused, axis=2, num_outputs=3)
        x = graph("Add", x, linear(graph, _attend(graph, parts, own.heads, lengths, causal), own.out))
        if cross := layer.cross_attention:
            query = linear(graph, norm(graph, x, cross.norm), cross.query)
            parts = graph.several(2, "Split", linear(graph, memory, cross.key_value), axis=2, num_outputs=2)
            if shared_memory:
                query = graph("Reshape", query, [1, -1, cross.query.out_features])
            attended = _attend(graph, [query, *parts], cross.heads, memory_lengths)
            if shared_memory:
                attended = graph("Reshape", attended, graph("Shape", x))
            x = graph("Add", x, linear(graph, attended, cross.out))
        hidden = graph("Relu", linear(graph, norm(graph, x, forward.norm), forward.up))
        x = graph("Add", x, linear(graph, hidden, forward.down))
    return norm(graph, x, layers.norm)


def _attend(graph: Graph, query_key_value: list[str], heads: int, lengths: str, causal: bool = False) -> str:
    if lengths:  # slower than the standard operator, but it takes padding as lengths
        return graph("MultiHeadAttention", *query_key_value, "", lengths, num_heads=heads)
    return graph("Attention", *query_key_value, q_num_heads=heads, kv_num_heads=heads, is_causal=int(causal))
