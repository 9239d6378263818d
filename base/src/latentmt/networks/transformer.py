"""The autoregressive Transformer: the teacher, and the baseline."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from latentmt.architecture import Depth, Shape, longest_output
from latentmt.networks.layers import Embedding, LayerCache, Stack
from latentmt.text.subwords import END, PAD, START

# Dropping sentences from a search copies its caches, so it waits until this share of them is done.
_DONE_SHARE = 0.25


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
        """Beam search with cached keys and values, ranked by mean log-probability. Beam 1 is greedy.

        Each sentence of `source` [batch, n] has `beam` adjacent rows, one for each hypothesis. A hypothesis
        that has ended keeps its row and its total by writing padding, until all of its sentence's have.
        """
        device = source.device
        found: dict[int, list[int]] = {}
        memory, mask = (part.repeat_interleave(beam, dim=0) for part in self.encode(source))
        limits = torch.tensor([longest_output(n) for n in mask.sum(dim=1).tolist()], device=device)
        cache = [LayerCache() for _ in self.decoder]
        sentences = torch.arange(len(source), device=device)
        first_rows = sentences[:, None] * beam
        written = torch.full((len(memory), 1), START, device=device)
        only_first = torch.tensor([0.0] + [-torch.inf] * (beam - 1), device=device)
        totals, ended = only_first.repeat(len(source)), written[:, 0] != START
        while len(sentences):
            step = written.shape[1] - 1
            newest = self.embedding(written[:, -1:], step)
            states = self.decoder(newest, written != PAD, memory, mask, cache=cache)
            scores = self.embedding.logits(states[:, 0]).log_softmax(dim=-1, dtype=torch.float32)
            scores[:, PAD] = -torch.inf
            offers, pieces = scores.topk(beam) if beam > 1 else scores.max(dim=-1, keepdim=True)
            offers = totals[:, None] + torch.where(ended[:, None], only_first, offers)  # [rows, beam]
            pieces = pieces.masked_fill(ended[:, None], PAD)
            if beam > 1:
                offers, best = offers.view(len(sentences), -1).topk(beam)
                pieces = pieces.view(len(sentences), -1).gather(1, best).view(-1, 1)
                parents = (first_rows[: len(sentences)] + best // beam).flatten()
                written, ended = written[parents], ended[parents]
                for layer in cache:
                    layer.select(parents)
            totals, written = offers.flatten(), torch.cat([written, pieces], dim=1)
            ended = ended | (pieces[:, 0] == END) | (step + 1 >= limits)
            is_done = ended.view(-1, beam).all(dim=1)
            if int(is_done.sum()) >= _DONE_SHARE * len(sentences):
                winners = _winners(written[:, 1:], totals, beam)[is_done]
                found.update(zip(sentences[is_done].tolist(), winners.tolist(), strict=True))
                sentences, rows = sentences[~is_done], (~is_done).repeat_interleave(beam).nonzero()[:, 0]
                memory, mask, limits, written, totals, ended = (
                    part[rows] for part in (memory, mask, limits, written, totals, ended)
                )
                for layer in cache:
                    layer.keep(rows)
        return [[piece for piece in found[at] if piece not in (PAD, END)] for at in range(len(source))]


def _winners(written: Tensor, totals: Tensor, beam: int) -> Tensor:
    """Of each sentence's rows, the one with the best mean log-probability."""
    best = (totals / (written != PAD).sum(dim=1)).view(-1, beam).argmax(dim=1)
    return written.unflatten(0, (-1, beam))[torch.arange(len(best), device=best.device), best]
