"""A student that starts from a pretrained teacher: it keeps the encoder, and reteaches the decoder.

The encoder reads n pieces, of which the first p are the prompt. Those are attended to, and not stretched.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from latentmt.architecture import MAX_POSITIONS, LatentLayout, Shape
from latentmt.model.design import Design
from latentmt.networks.latent import LatentModel
from latentmt.networks.layers import OURS, Stack, length_mask
from latentmt.networks.length import centres, length_transform
from latentmt.networks.positions import position_codes
from latentmt.networks.transformer import EncoderDecoder, Family

_SHARED = ("embedding", "source_embedding", "encoder", "output")
_BIAS_SIZE = 3.0  # in nats
_NEW_HASTE = 3  # a new weight has far to go, and nothing to forget


def student_design(teacher: Design) -> Design:
    """The teacher's design with a student added. An SSRU sees only the past, so attention takes its place."""
    decoder = replace(teacher.teacher_decoder, self_attention="attention", has_distance_penalty=True)
    return replace(
        teacher, student_encoder=teacher.teacher_encoder, student_decoder=decoder, shares_encoder=True
    )


class InheritedStudent(LatentModel):
    """What it shares with its teacher is frozen, and is no part of its `state_dict`."""

    own_codes: Tensor
    target_gain: Tensor

    def __init__(
        self, teacher: EncoderDecoder, shape: Shape, layout: LatentLayout, dropout: float, family: Family
    ) -> None:
        pieces, width = teacher.embedding.table.shape
        super().__init__(pieces, shape, layout, dropout, family)
        self.encoder.dropout = 0.0
        # From all that the encoder reads of some sentences, to their states one after another.
        self.outside_encoder: Callable[[list[list[int]]], Tensor] | None = None
        self.input_map = nn.Linear(width, width)
        self.offset_code = nn.Parameter(torch.zeros(width))
        self.blank_vector = nn.Parameter(torch.zeros(width))
        self.piece_bias = nn.Parameter(getattr(teacher.output, "bias", torch.zeros(pieces)).detach().clone())
        self.register_buffer("own_codes", position_codes(width, OURS), persistent=False)
        # The posterior is of our design, and expects embeddings of the size of its position codes.
        self.register_buffer("target_gain", torch.tensor(1 / self._size_of_inputs(teacher.embedding.table)))
        for name, part in teacher.named_children():
            if name in _SHARED:
                getattr(self, name).load_state_dict(part.state_dict())
                _freeze(getattr(self, name))
        self.step_sizes = self._started_from(teacher.decoder)

    @staticmethod
    def _size_of_inputs(table: Tensor) -> float:
        return _size(table) * math.sqrt(table.shape[1])

    @torch.no_grad()
    def _started_from(self, decoder: Stack) -> dict[str, float]:
        """Set the first weights. Returns the sizes that the parameters' steps are a share of."""
        self.decoder.start_from(decoder)
        if decoder.design.farthest_bucket:
            self.decoder.distances.copy_(_mirrored(decoder, self.decoder))
        sizes = {f"decoder.{name}": _size(tensor) for name, tensor in self.decoder.named_parameters()}
        for layer in self.decoder if decoder.design.self_attention == "ssru" else ():
            for tensor in layer.get_submodule("attention.out").parameters():  # new, so it adds nothing yet
                tensor.zero_()
        norms = [module for module in self.encoder.modules() if isinstance(module, nn.LayerNorm | nn.RMSNorm)]
        state, inputs = _size(norms[-1].weight), self._size_of_inputs(self.source_table.table)
        for tensor in self.input_map.parameters():
            tensor.zero_()
        self.latent_in.weight.mul_(state)
        self.piece_bias[self.blank] = 0
        new = {
            "input_map.weight": 2 * inputs / state / math.sqrt(len(self.offset_code)),
            "input_map.bias": inputs,
            "offset_code": 2 * inputs,
            "latent_in.weight": state,
            "blank_vector": _size(self.output_layer()[0]),
        }
        sizes |= {name: _NEW_HASTE * size for name, size in new.items()} | {"piece_bias": _BIAS_SIZE}
        return {name: size for name, size in sizes.items() if size}

    def encode(self, source: Tensor) -> tuple[Tensor, Tensor]:
        if self.outside_encoder is None:
            return super().encode(source)
        pieces, mask = self.framed(source)
        h = torch.zeros(*mask.shape, len(self.offset_code))
        h[mask] = self.outside_encoder([row[own].tolist() for row, own in zip(pieces, mask, strict=True)])
        return h, mask

    def embedded_target(self, target: Tensor) -> Tensor:
        return self.embedding.vectors(target) * self.target_gain + self.own_codes[: target.shape[1]]

    def output_layer(self) -> tuple[Tensor, Tensor]:
        table, blank = getattr(self.output, "weight", self.embedding.table), self.blank
        return torch.cat([table[:blank], self.blank_vector[None], table[blank + 1 :]]), self.piece_bias

    def decode(
        self, source: Tensor, u: Tensor, mask: Tensor, lengths: Tensor, longest: int | None = None
    ) -> Tensor:
        """A position starts from the embeddings near its centre, and learns where in its piece it lies."""
        p = len(self.family.prompt)
        v = self.source_table.vectors(self.framed(source)[0][:, p:]) + self.input_map(u[:, p:]).float()
        stretched = length_transform(v, mask[:, p:], lengths, self.log_spread.exp(), longest)
        at = centres(mask[:, p:], lengths, longest)[..., None]  # [batch, m, 1]
        x = stretched + (at - (at + 0.5).floor()) * self.offset_code + self.embedding.positions[: at.shape[1]]
        distances = functional.pad((torch.arange(v.shape[1], device=u.device) - at).abs(), (p, 0))
        return self.decoder(x, length_mask(lengths, longest), u, mask, memory_distances=distances)


def _size(tensor: Tensor) -> float:
    return float(tensor.detach().square().mean().sqrt())


def _freeze(module: nn.Module) -> None:
    """Turn its parameters into buffers that are not saved."""
    for part in module.modules():
        for name, parameter in list(part.named_parameters(recurse=False)):
            delattr(part, name)
            part.register_buffer(name, parameter.detach(), persistent=False)


def _mirrored(teacher: Stack, student: Stack) -> Tensor:
    """A table of distances that scores a key ahead as the teacher scores one so far behind."""
    behind = MAX_POSITIONS - (torch.arange(2 * MAX_POSITIONS) - MAX_POSITIONS).abs()
    scores = teacher.distances[teacher.bucket_of[behind]]
    buckets = student.bucket_of[:, None].expand_as(scores)
    return torch.zeros_like(student.distances).scatter_reduce(0, buckets, scores, "mean", include_self=False)
