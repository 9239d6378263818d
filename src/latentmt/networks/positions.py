"""How a stack tells positions apart: by codes that are added to its input, or by scores for distances."""

import math

import torch
from torch import Tensor

from latentmt.architecture import MAX_POSITIONS
from latentmt.model.design import StackDesign


def position_codes(width: int, design: StackDesign) -> Tensor:
    """[MAX_POSITIONS, width]: sinusoids, or zeros where the design scores distances instead."""
    if design.positions == "distance_buckets":
        return torch.zeros(MAX_POSITIONS, width)
    divisor = width - 2 * (design.positions == "marian_sinusoids")
    angles = torch.arange(MAX_POSITIONS)[:, None] * 10_000 ** (-torch.arange(0, width, 2) / divisor)
    return torch.cat([angles.sin(), angles.cos()], dim=-1)


def distance_buckets(count: int, farthest: int, both_ways: bool) -> Tensor:
    """T5's bucket for a key that stands d after its query, at index MAX_POSITIONS + d.

    Half of a direction's buckets hold one distance each, and the rest grow logarithmically up to `farthest`.
    """
    ahead = torch.arange(-MAX_POSITIONS, MAX_POSITIONS)
    each_way = count // 2 if both_ways else count
    distance, exact = ahead.abs() if both_ways else (-ahead).clamp(min=0), each_way // 2
    grown = (distance.clamp(min=exact) / exact).log() / math.log(farthest / exact) * (each_way - exact)
    buckets = torch.where(distance < exact, distance, (exact + grown.long()).clamp(max=each_way - 1))
    return buckets + each_way * (ahead > 0) * both_ways
