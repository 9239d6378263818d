"""The autoregressive Transformer: the teacher, and the baseline."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from latentmt.architecture import Depth, Shape, longest_output
from latentmt.models.layers import Embedding, LayerCache, Stack
from latentmt.text.subwords import END, PAD, START


class EncoderDecoder(nn.Module):
    """The parts that every translation model here has, and can take over from a teacher."""

    def __init__(self, pieces: int, shape: Shape, depth: Depth, dropout: float = 0.0, cross: bool = True):
        super().__init__()
        self.embedding = Embedding(pieces, shape.width)
        self.encoder = Stack(shape, depth.encoder_layers, dropout)
        self.decoder = Stack(shape, depth.decoder_layers, dropout, cross=cross)

    def encode(self, source: Tensor) -> tuple[Tensor, Tensor]:
        """Source pieces [batch, n] to states h [batch, n, width] and their mask."""
        mask = source != PAD
        return self.encoder(self.embedding(source), mask), mask

    def start_from(self, other: "EncoderDecoder") -> None:
        self.embedding.load_state_dict(other.embedding.state_dict())
        self.encoder.start_from(other.encoder)
        self.decoder.start_from(other.decoder)


def with_end(target: Tensor) -> Tensor:
    """Padded pieces [batch, m] to [batch, m + 1], with an end mark after each sentence."""
    lengths = (target != PAD).sum(dim=1, keepdim=True)
    return functional.pad(target, (0, 1), value=PAD).scatter(1, lengths, END)


class Transformer(EncoderDecoder):
    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """Teacher forcing: the states [batch, m + 1, width] that predict `with_end(target)`."""
        previous = functional.pad(target, (1, 0), value=START)
        # One source may serve many targets.
        h, mask = (part.expand(len(target), *part.shape[1:]) for part in self.encode(source))
        return self.decoder(self.embedding(previous), previous != PAD, h, mask, causal=True)

    def mean_log_probability(self, source: Tensor, target: Tensor) -> Tensor:
        """[batch]: the mean over each target's pieces and its end mark."""
        wanted = with_end(target)
        logits = self.embedding.logits(self(source, target)).float()
        losses = functional.cross_entropy(logits.transpose(1, 2), wanted, ignore_index=PAD, reduction="none")
        return -losses.sum(dim=1) / (wanted != PAD).sum(dim=1)

    @torch.no_grad()
    def search(self, source: Tensor, beam: int) -> list[list[int]]:
        """Beam search with cached keys and values, ranked by mean log-probability. Beam 1 is greedy."""
        batch, device = len(source), source.device
        memory, mask = (part.repeat_interleave(beam, dim=0) for part in self.encode(source))
        limits = torch.tensor([longest_output(n) for n in mask.sum(dim=1).tolist()], device=device)
        cache = [LayerCache() for _ in self.decoder]
        written = torch.full((batch * beam, 1), START, device=device)
        totals = torch.full((batch, beam), -torch.inf, device=device)
        totals[:, 0] = 0
        first_rows = torch.arange(batch, device=device)[:, None] * beam
        finished = torch.zeros(batch * beam, dtype=torch.bool, device=device)
        while not finished.all():
            step = written.shape[1] - 1
            newest = self.embedding(written[:, -1:], step)
            states = self.decoder(newest, written != PAD, memory, mask, cache=cache)
            scores = self.embedding.logits(states[:, 0]).float().log_softmax(dim=-1)
            scores[:, PAD] = -torch.inf
            # A finished hypothesis keeps its place and its score by writing padding.
            scores[finished] = -torch.inf
            scores[finished, PAD] = 0
            totals, best = (totals.view(-1, 1) + scores).view(batch, -1).topk(beam)
            rows, pieces = (first_rows + best // scores.shape[1]).flatten(), best.flatten() % scores.shape[1]
            written = torch.cat([written[rows], pieces[:, None]], dim=1)
            finished = finished[rows] | (pieces == END) | (step + 1 >= limits)
            if beam > 1:
                for layer in cache:
                    layer.select(rows)
        lengths = (written[:, 1:] != PAD).sum(dim=1).view(batch, beam)
        winners = written[first_rows[:, 0] + (totals / lengths).argmax(dim=1), 1:]
        return [[piece for piece in row if piece not in (PAD, END)] for row in winners.tolist()]
