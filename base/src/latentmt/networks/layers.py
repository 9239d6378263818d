"""Pre-norm Transformer parts that every model here is built from.

A mask is boolean, [batch, length], and true at real positions.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from latentmt.architecture import MAX_POSITIONS, Shape


@dataclass
class LayerCache:
    """One layer's keys and values: of the positions decoded so far, and of the memory."""

    own: tuple[Tensor, ...] = ()
    memory: tuple[Tensor, ...] = ()

    def select(self, rows: Tensor) -> None:
        """Among the hypotheses of the same sentences, whose memory is the same."""
        self.own = tuple(part[rows] for part in self.own)

    def keep(self, rows: Tensor) -> None:
        """Drop the other sentences."""
        self.select(rows)
        self.memory = tuple(part[rows] for part in self.memory)


def position_codes(length: int, width: int) -> Tensor:
    """Sinusoids, [length, width]."""
    angles = torch.arange(length)[:, None] * 10_000 ** (-torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], dim=-1)


def length_mask(lengths: Tensor, longest: int | None = None) -> Tensor:
    """Given the longest, the host need not wait for a device to tell it."""
    return torch.arange(longest or int(lengths.max()), device=lengths.device) < lengths[:, None]


@cache
def _drawn_mask(rate: float, size: int) -> Tensor:
    kept = torch.rand(size, generator=torch.Generator().manual_seed(0)) >= rate
    return kept / (1 - rate)


def dropped(x: Tensor, rate: float) -> Tensor:
    """Dropout, for a branch that is then added to the float32 residual stream."""
    if not x.is_cpu:
        return functional.dropout(x, rate) if rate else x
    x = x.float()  # a CPU is slow to add tensors of mixed type
    if not rate:
        return x
    # A random slice of one mask costs far less than a new draw.
    size = x.numel()
    drawn = _drawn_mask(rate, 2 << size.bit_length())
    start = int(torch.randint(len(drawn) - size, ()))
    return x * drawn[start : start + size].view(x.shape)


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, allowed: Tensor) -> Tensor:
    """Attention over [batch, length, width] inputs; `allowed` broadcasts to [batch, 1, queries, keys]."""
    q, k, v = (part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in (query, key, value))
    if not q.is_cpu:
        return functional.scaled_dot_product_attention(q, k, v, allowed).transpose(1, 2).flatten(2)
    # PyTorch's fused CPU kernel is built for long sequences: on sentences, two products are faster.
    # They run in float32, since bfloat16 compiles and keeps a kernel for every pair of lengths.
    q, k, v = (part.to(torch.float32, memory_format=torch.contiguous_format) for part in (q, k, v))
    with torch.autocast("cpu", enabled=False):
        scores = torch.where(allowed, 0.0, -torch.inf).add(q @ k.mT, alpha=q.shape[-1] ** -0.5)
        attended = scores.softmax(dim=-1) @ v
    return attended.transpose(1, 2).to(query.dtype, memory_format=torch.contiguous_format).flatten(2)


class _Relu(torch.autograd.Function):
    """ReLU with a backward pass that is vectorised in bfloat16 on a CPU, which PyTorch's own is not."""

    @staticmethod
    def forward(context: Any, x: Tensor) -> Tensor:
        y = x.relu()
        context.save_for_backward(y)
        return y

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return context.saved_tensors[0].sign().mul_(gradient)


_cpu_relu: Callable[[Tensor], Tensor] = _Relu.apply


def relu(x: Tensor) -> Tensor:
    return _cpu_relu(x) if x.is_cpu else x.relu()


class SelfAttention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.norm = nn.LayerNorm(shape.width)
        self.query_key_value = nn.Linear(shape.width, 3 * shape.width)
        self.out = nn.Linear(shape.width, shape.width)

    def forward(self, x: Tensor, allowed: Tensor, cache: LayerCache) -> Tensor:
        query, key, value = self.query_key_value(self.norm(x)).chunk(3, dim=-1)
        if cache.own:
            key, value = torch.cat([cache.own[0], key], dim=1), torch.cat([cache.own[1], value], dim=1)
        cache.own = key, value
        return self.out(attend(query, key, value, self.heads, allowed))


class CrossAttention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.norm = nn.LayerNorm(shape.width)
        self.query = nn.Linear(shape.width, shape.width)
        self.key_value = nn.Linear(shape.width, 2 * shape.width)
        self.out = nn.Linear(shape.width, shape.width)

    def forward(self, x: Tensor, memory: Tensor, allowed: Tensor, cache: LayerCache) -> Tensor:
        key, value = cache.memory = cache.memory or self.key_value(memory).chunk(2, dim=-1)
        return self.out(attend(self.query(self.norm(x)), key, value, self.heads, allowed))


class FeedForward(nn.Module):
    def __init__(self, shape: Shape, smooth: bool) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.up = nn.Linear(shape.width, shape.feed_forward)
        self.activation = functional.silu if smooth else relu
        self.down = nn.Linear(shape.feed_forward, shape.width)

    def forward(self, x: Tensor) -> Tensor:
        return self.down(self.activation(self.up(self.norm(x))))


class Layer(nn.Module):
    def __init__(self, shape: Shape, cross: bool, smooth: bool) -> None:
        super().__init__()
        self.attention = SelfAttention(shape)
        self.cross_attention = CrossAttention(shape) if cross else None
        self.feed_forward = FeedForward(shape, smooth)


class Stack(nn.Module):
    """Layers over a float32 residual stream, then a norm. With `cross`, they also attend to a memory."""

    def __init__(
        self, shape: Shape, depth: int, dropout: float = 0.0, *, cross: bool = False, smooth: bool = False
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.layers = nn.ModuleList(Layer(shape, cross, smooth) for _ in range(depth))
        self.norm = nn.LayerNorm(shape.width)

    def __iter__(self) -> Iterator[Layer]:
        return cast(Iterator[Layer], iter(self.layers))

    def forward(
        self,
        x: Tensor,
        mask: Tensor,
        memory: Tensor | None = None,
        memory_mask: Tensor | None = None,
        *,
        causal: bool = False,
        cache: list[LayerCache] | None = None,
    ) -> Tensor:
        """Map x [batch, length, width] to the same shape. With a cache, x holds the new positions only."""
        allowed = mask[:, None, None, :]
        if causal:
            allowed = allowed.expand(-1, -1, x.shape[1], -1).tril(mask.shape[1] - x.shape[1])
        x = self._dropped(x)
        for index, layer in enumerate(self):
            kept = cache[index] if cache else LayerCache()
            x = x + self._dropped(layer.attention(x, allowed, kept))
            if layer.cross_attention is not None and memory_mask is not None:
                x = x + self._dropped(layer.cross_attention(x, memory, memory_mask[:, None, None, :], kept))
            x = x + self._dropped(layer.feed_forward(x))
        return self.norm(x)

    def _dropped(self, x: Tensor) -> Tensor:
        return dropped(x, self.dropout if self.training else 0.0)

    def start_from(self, other: "Stack") -> None:
        """Copy another stack's weights. Of a deeper one, keep layers spread from its first to its last."""
        depth = min(len(self.layers), len(other.layers))
        for index, chosen in enumerate(torch.linspace(0, len(other.layers) - 1, depth).round().tolist()):
            self.layers[index].load_state_dict(other.layers[int(chosen)].state_dict(), strict=False)
        self.norm.load_state_dict(other.norm.state_dict())


class Embedding(nn.Module):
    """The one table that source, target and output layer share."""

    positions: Tensor

    def __init__(self, pieces: int, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(pieces, width) / math.sqrt(width))
        self.register_buffer("positions", position_codes(MAX_POSITIONS, width), persistent=False)

    def forward(self, pieces: Tensor, start: int = 0) -> Tensor:
        """[batch, length] to [batch, length, width]."""
        vectors = functional.embedding(pieces, self.table) * math.sqrt(self.table.shape[1])
        return vectors + self.positions[start : start + pieces.shape[1]]

    def logits(self, hidden: Tensor) -> Tensor:
        return functional.linear(hidden, self.table)
