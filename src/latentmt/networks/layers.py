"""The Transformer parts that every model here is built from, ours and imported ones.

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
from latentmt.model.design import StackDesign
from latentmt.networks.positions import distance_buckets, position_codes

OURS = StackDesign()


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


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, added: Tensor) -> Tensor:
    """Over [batch, length, width] inputs. `added` goes to the scores, [batch, heads, queries, keys]."""
    q, k, v = (part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in (query, key, value))
    if not q.is_cpu:
        return functional.scaled_dot_product_attention(q, k, v, added).transpose(1, 2).flatten(2)
    # PyTorch's fused CPU kernel is built for long sequences: on sentences, two products are faster.
    # They run in float32, since bfloat16 compiles and keeps a kernel for every pair of lengths.
    q, k, v = (part.to(torch.float32, memory_format=torch.contiguous_format) for part in (q, k, v))
    with torch.autocast("cpu", enabled=False):
        scores = added.add(q @ k.mT, alpha=q.shape[-1] ** -0.5)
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


def _gated_gelu(x: Tensor) -> Tensor:
    gate, linear = x.chunk(2, dim=-1)
    return functional.gelu(gate, approximate="tanh") * linear


_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": relu,
    "swish": functional.silu,
    "gelu": functional.gelu,
    "gated_gelu": _gated_gelu,
}


def _norm(shape: Shape, design: StackDesign) -> nn.Module:
    return (nn.RMSNorm if design.norm == "rms" else nn.LayerNorm)(shape.width, design.norm_epsilon)


def _attention_width(shape: Shape, design: StackDesign) -> int:
    """Our own stacks also serve a teacher whose heads do not divide its width."""
    return (design.head_size or shape.width // (2 * shape.heads) * 2) * shape.heads


class SelfAttention(nn.Module):
    """Like each block, it holds a norm that its stack applies."""

    def __init__(self, shape: Shape, design: StackDesign) -> None:
        super().__init__()
        self.heads, inner = shape.heads, _attention_width(shape, design)
        self.norm = _norm(shape, design)
        self.query_key_value = nn.Linear(shape.width, 3 * inner, design.has_biases)
        self.out = nn.Linear(inner, shape.width, design.has_biases)

    def forward(self, x: Tensor, added: Tensor, cache: LayerCache) -> Tensor:
        query, key, value = self.query_key_value(x).chunk(3, dim=-1)
        if cache.own:
            key, value = torch.cat([cache.own[0], key], dim=1), torch.cat([cache.own[1], value], dim=1)
        cache.own = key, value
        return self.out(attend(query, key, value, self.heads, added))


class Ssru(nn.Module):
    """In place of self-attention: c <- f c + (1 - f) W x, with f = sigmoid(Wf x + b). It gives relu(c)."""

    def __init__(self, shape: Shape, design: StackDesign) -> None:
        super().__init__()
        self.norm = _norm(shape, design)
        self.forget_input = nn.Linear(shape.width, 2 * shape.width)

    def forward(self, x: Tensor, added: Tensor, cache: LayerCache) -> Tensor:
        forget, fresh = self.forget_input(x).float().chunk(2, dim=-1)
        cells = [*cache.own] or [torch.zeros_like(fresh[:, 0])]
        for kept, new in zip(forget.sigmoid().unbind(1), fresh.unbind(1), strict=True):
            cells.append(new.lerp(cells[-1], kept))
        cache.own = (cells[-1],)
        return torch.stack(cells[1:], dim=1).relu()


class CrossAttention(nn.Module):
    def __init__(self, shape: Shape, design: StackDesign) -> None:
        super().__init__()
        self.heads, inner = shape.heads, _attention_width(shape, design)
        self.norm = _norm(shape, design)
        self.query = nn.Linear(shape.width, inner, design.has_biases)
        self.key_value = nn.Linear(shape.width, 2 * inner, design.has_biases)
        self.out = nn.Linear(inner, shape.width, design.has_biases)
        if design.has_distance_penalty:
            self.distance_penalty = nn.Parameter(torch.ones(shape.heads))

    def forward(
        self, x: Tensor, memory: Tensor, added: Tensor, distances: Tensor | None, cache: LayerCache
    ) -> Tensor:
        key, value = cache.memory = cache.memory or self.key_value(memory).chunk(2, dim=-1)
        if distances is not None:
            added = added - self.distance_penalty[:, None, None] * distances[:, None]
        return self.out(attend(self.query(x), key, value, self.heads, added))


class FeedForward(nn.Module):
    def __init__(self, shape: Shape, design: StackDesign) -> None:
        super().__init__()
        self.norm = _norm(shape, design)
        halves = 1 + (design.activation == "gated_gelu")
        self.up = nn.Linear(shape.width, halves * shape.feed_forward, design.has_biases)
        self.activation = _ACTIVATIONS[design.activation]
        self.down = nn.Linear(shape.feed_forward, shape.width, design.has_biases)

    def forward(self, x: Tensor) -> Tensor:
        return self.down(self.activation(self.up(x)))


class Layer(nn.Module):
    def __init__(self, shape: Shape, cross: bool, design: StackDesign) -> None:
        super().__init__()
        self.attention = (Ssru if design.self_attention == "ssru" else SelfAttention)(shape, design)
        self.cross_attention = CrossAttention(shape, design) if cross else None
        self.feed_forward = FeedForward(shape, design)


def _barred(allowed: Tensor) -> Tensor:
    return torch.where(allowed, 0.0, -torch.inf)


class Stack(nn.Module):
    """Layers over a float32 residual stream. With `cross`, they also attend to a memory.

    Where the design scores distances, it has so many `buckets`, for both directions or for the past alone.
    """

    bucket_of: Tensor

    def __init__(
        self,
        shape: Shape,
        depth: int,
        dropout: float = 0.0,
        *,
        cross: bool = False,
        design: StackDesign = OURS,
        buckets: int = 0,
        both_ways: bool = True,
    ) -> None:
        super().__init__()
        self.dropout, self.design = dropout, design
        self.layers = nn.ModuleList(Layer(shape, cross, design) for _ in range(depth))
        self.norm = _norm(shape, design) if design.norm_place == "before" else nn.Identity()
        if design.farthest_bucket:
            self.distances = nn.Parameter(torch.zeros(buckets, shape.heads))
            numbers = distance_buckets(buckets, design.farthest_bucket, both_ways)
            self.register_buffer("bucket_of", numbers, persistent=False)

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
        memory_distances: Tensor | None = None,
    ) -> Tensor:
        """Map x [batch, length, width] to the same shape. With a cache, x holds the new positions only.

        `memory_distances` [batch, length, memory's length] are what cross-attention pays a penalty for.
        """
        own = self._own_scores(mask, x.shape[1], causal)
        across = None if memory_mask is None else _barred(memory_mask[:, None, None, :])
        x = self._dropped(x)
        for index, layer in enumerate(self):
            kept = cache[index] if cache else LayerCache()
            x = self._with_block(x, layer.attention, own, kept)
            if layer.cross_attention is not None and across is not None:
                x = self._with_block(x, layer.cross_attention, memory, across, memory_distances, kept)
            x = self._with_block(x, layer.feed_forward)
        return self.norm(x)

    def _own_scores(self, mask: Tensor, queries: int, causal: bool) -> Tensor:
        """What is added to self-attention's scores. The queries are the last of the mask's positions."""
        allowed, keys = mask[:, None, None, :], mask.shape[1]
        added = _barred(allowed.expand(-1, -1, queries, -1).tril(keys - queries) if causal else allowed)
        if not self.design.farthest_bucket:
            return added
        places = torch.arange(keys, device=mask.device)
        buckets = self.bucket_of[MAX_POSITIONS + places - places[keys - queries :, None]]
        return added + functional.embedding(buckets, self.distances).permute(2, 0, 1).contiguous()

    def _with_block(self, x: Tensor, block: Any, *context: object) -> Tensor:
        if self.design.norm_place == "before":
            return x + self._dropped(block(block.norm(x), *context))
        return block.norm(x + self._dropped(block(x, *context)))

    def _dropped(self, x: Tensor) -> Tensor:
        return dropped(x, self.dropout if self.training else 0.0)

    def start_from(self, other: "Stack") -> None:
        """Copy another stack's weights. Of a deeper one, keep layers spread from its first to its last."""
        depth = min(len(self.layers), len(other.layers))
        for index, chosen in enumerate(torch.linspace(0, len(other.layers) - 1, depth).round().tolist()):
            self.layers[index].load_state_dict(other.layers[int(chosen)].state_dict(), strict=False)
        self.norm.load_state_dict(other.norm.state_dict())


class Embedding(nn.Module):
    positions: Tensor

    def __init__(self, pieces: int, width: int, design: StackDesign = OURS) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(pieces, width) / math.sqrt(width))
        self.register_buffer("positions", position_codes(width, design), persistent=False)

    def vectors(self, pieces: Tensor) -> Tensor:
        """[batch, length] to [batch, length, width], with no code of their positions."""
        return functional.embedding(pieces, self.table) * math.sqrt(self.table.shape[1])

    def forward(self, pieces: Tensor, start: int = 0) -> Tensor:
        return self.vectors(pieces) + self.positions[start : start + pieces.shape[1]]
