"""The latent-variable model: prior, posterior, length and decoder.

Axes: n source positions, m target positions, D latent dimensions.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from latentmt.architecture import STD_FLOOR, LatentLayout, Shape
from latentmt.networks.layers import Stack, length_mask
from latentmt.networks.length import LengthPredictor, length_transform
from latentmt.networks.transformer import EncoderDecoder, with_end
from latentmt.text.subwords import PAD


class Gaussian(NamedTuple):
    mean: Tensor  # [batch, n, D]
    std: Tensor

    @classmethod
    def from_head(cls, output: Tensor) -> "Gaussian":
        mean, a = output.float().chunk(2, dim=-1)
        return cls(mean, functional.softplus(a) + STD_FLOOR)

    def sample(self) -> Tensor:
        return self.mean + self.std * torch.randn_like(self.std)


def kl_divergence(q: Gaussian, p: Gaussian) -> Tensor:
    """KL(q || p) for each source position, [batch, n]."""
    return ((p.std / q.std).log() + (q.std**2 + (q.mean - p.mean) ** 2) / (2 * p.std**2) - 0.5).sum(dim=-1)


class LatentModel(EncoderDecoder):
    def __init__(self, pieces: int, shape: Shape, layout: LatentLayout, dropout: float = 0.0) -> None:
        super().__init__(pieces, shape, layout, dropout, layout.cross_attention)
        self.layout = layout
        self.prior_head = nn.Linear(shape.width, 2 * layout.latent_size)
        self.target_encoder = Stack(shape, 1, dropout)
        self.target_reader = Stack(shape, 1, dropout, cross=True)
        self.posterior_offset = nn.Linear(shape.width, 2 * layout.latent_size)
        self.latent_in = nn.Linear(layout.latent_size, shape.width, bias=False)
        self.log_spread = nn.Parameter(torch.tensor(-0.5))
        self.length = LengthPredictor(shape.width) if layout.output == "length" else None

    def start_from(self, other: EncoderDecoder) -> None:
        super().start_from(other)
        self.target_encoder.start_from(other.encoder)

    def prior(self, h: Tensor) -> Gaussian:
        """p(z | x)."""
        return Gaussian.from_head(self.prior_head(h))

    def posterior(self, h: Tensor, mask: Tensor, target: Tensor) -> Gaussian:
        """q(z | x, y), as an offset from the prior. The end mark keeps an empty target readable."""
        target = with_end(target)
        target_mask = target != PAD
        g = self.target_encoder(self.embedding(target), target_mask)
        offset = self.posterior_offset(self.target_reader(h, mask, g, target_mask))
        return Gaussian.from_head(self.prior_head(h).float() + offset.float())

    def join(self, h: Tensor, z: Tensor) -> Tensor:
        """u = h + W z."""
        return h + self.latent_in(z).float()

    def output_lengths(self, u: Tensor, mask: Tensor) -> Tensor:
        """m for each sentence, [batch]."""
        if self.length is not None:
            return self.length.likeliest(u, mask)[:, 0]
        return (self.layout.upsampling * mask.sum(dim=1).double()).ceil().long() + self.layout.ctc_length(0)

    def decode(self, u: Tensor, mask: Tensor, lengths: Tensor, longest: int | None = None) -> Tensor:
        """The states [batch, m, width] whose logits are p(y | x, z, m)."""
        stretched = length_transform(u, mask, lengths, self.log_spread.exp(), longest)
        positions = self.embedding.positions[: stretched.shape[1]]
        return self.decoder(stretched + positions, length_mask(lengths, longest), u, mask)
