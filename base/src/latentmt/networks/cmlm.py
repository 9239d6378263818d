"""The conditional masked language model and its mask-predict decoding: a baseline."""

import torch
from torch import Tensor

from latentmt.architecture import Depth, Shape
from latentmt.networks.layers import length_mask
from latentmt.networks.length import LengthPredictor
from latentmt.networks.transformer import EncoderDecoder
from latentmt.text.subwords import MASK, PAD


def lowest(values: Tensor, counts: Tensor) -> Tensor:
    """A mask of the `counts[row]` lowest values in each row."""
    return values.argsort(dim=1, stable=True).argsort(dim=1) < counts[:, None]


class MaskedModel(EncoderDecoder):
    def __init__(self, pieces: int, shape: Shape, depth: Depth, dropout: float = 0.0) -> None:
        super().__init__(pieces, shape, depth, dropout)
        self.length = LengthPredictor(shape.width)

    def decode(self, h: Tensor, mask: Tensor, partial: Tensor) -> Tensor:
        """States [batch, m, width] for a target of which some pieces are MASK."""
        return self.decoder(self.embedding(partial), partial != PAD, h, mask)

    @torch.no_grad()
    def mask_predict(self, source: Tensor, passes: int, candidates: int = 5) -> list[list[int]]:
        """Decode the likeliest lengths, and keep the one with the best mean log-probability."""
        h, mask = self.encode(source)
        lengths = self.length.likeliest(h, mask, candidates).flatten()
        h, mask = (part.repeat_interleave(candidates, dim=0) for part in (h, mask))
        real = length_mask(lengths)
        pieces = torch.full_like(real, PAD, dtype=torch.long)
        confidence = torch.zeros_like(real, dtype=torch.float)
        for done in range(passes):
            masked = lowest(confidence.masked_fill(~real, torch.inf), lengths * (passes - done) // passes)
            states = self.decode(h, mask, pieces.masked_fill(masked, MASK))[masked]
            confidence[masked], pieces[masked] = self.embedding.logits(states).float().log_softmax(-1).max(-1)
        best = (confidence.sum(dim=1) / lengths).view(-1, candidates).argmax(dim=1)
        winners = pieces.unflatten(0, (-1, candidates))[torch.arange(len(source)), best]
        return [row[row != PAD].unique_consecutive().tolist() for row in winners]
