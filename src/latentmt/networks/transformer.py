"""The autoregressive Transformer: the teacher, and the baseline.

Sentences come as their own pieces, with no prompt and no end mark, and filled up with PAD.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from latentmt.architecture import Depth, Shape, longest_output
from latentmt.model.design import Design, SpecialPieces, StackDesign
from latentmt.networks.layers import OURS, Embedding, LayerCache, Stack, length_mask
from latentmt.text.subwords import END, MASK, PAD

# Dropping sentences from a search copies its caches, so it waits until this share of them is done.
_DONE_SHARE = 0.25


@dataclass(frozen=True)
class Family:
    """What a network needs of a model's description beside its sizes. The defaults are our own models'."""

    design: Design = Design()
    encoder: StackDesign = OURS
    decoder: StackDesign = OURS
    special: SpecialPieces = SpecialPieces()  # the target's
    source_pieces: int = 0  # where the source has a table of its own
    prompt: tuple[int, ...] = ()
    source_end: int | None = None  # where one follows each source
    buckets: int = 0  # of the distances that a stack scores
    marks: frozenset[int] = frozenset(range(MASK + 1))  # the pieces that write nothing


OWN_FAMILY = Family()


def with_end(sentences: Tensor, end: int = END) -> tuple[Tensor, Tensor]:
    """Pieces [batch, m] to [batch, m + 1], with an end mark after each sentence; and their mask."""
    lengths = (sentences != PAD).sum(dim=1)
    ended = functional.pad(sentences, (0, 1), value=PAD).scatter(1, lengths[:, None], end)
    return ended, length_mask(lengths + 1, ended.shape[1])


class EncoderDecoder(nn.Module):
    """The parts that every translation model here has, and can take over from a teacher."""

    is_autoregressive = False
    prompt: Tensor

    def __init__(
        self,
        pieces: int,
        shape: Shape,
        depth: Depth,
        dropout: float = 0.0,
        family: Family = OWN_FAMILY,
        cross: bool = True,
    ) -> None:
        super().__init__()
        self.family, design, width = family, family.design, shape.width
        self.embedding = Embedding(pieces, width, family.decoder)
        if not design.shares_embedding:
            self.source_embedding = Embedding(family.source_pieces, width, family.encoder)
        self.encoder = Stack(
            shape, depth.encoder_layers, dropout, design=family.encoder, buckets=family.buckets
        )
        self.decoder = Stack(
            shape,
            depth.decoder_layers,
            dropout,
            cross=cross,
            design=family.decoder,
            buckets=family.buckets,
            both_ways=not self.is_autoregressive,
        )
        self.output = nn.Module()  # holds what the output layer does not share with the embedding
        if not design.has_tied_output:
            self.output.weight = nn.Parameter(torch.zeros(pieces, width))
        if design.has_output_bias:
            self.output.bias = nn.Parameter(torch.zeros(pieces))
        self.register_buffer("prompt", torch.tensor([family.prompt], dtype=torch.long), persistent=False)

    @property
    def source_table(self) -> Embedding:
        return self.embedding if self.family.design.shares_embedding else self.source_embedding

    def unframed(self, sentences: list[list[int]]) -> list[list[int]]:
        """The sentences' own pieces, from all that the encoder reads."""
        start, ends = len(self.family.prompt), self.family.source_end is not None
        return [sentence[start : len(sentence) - ends] for sentence in sentences]

    def framed(self, source: Tensor) -> tuple[Tensor, Tensor]:
        """What the encoder reads, [batch, n], and its mask: the prompt, the source and its end mark."""
        end = self.family.source_end
        pieces, mask = (source, source != PAD) if end is None else with_end(source, end)
        if not (count := len(self.family.prompt)):
            return pieces, mask
        pieces = torch.cat([self.prompt.expand(len(source), -1), pieces], dim=1)
        return pieces, functional.pad(mask, (count, 0), value=True)

    def encode(self, source: Tensor) -> tuple[Tensor, Tensor]:
        """The states h [batch, n, width] and their mask."""
        pieces, mask = self.framed(source)
        return self.encoder(self.source_table(pieces), mask), mask

    def output_layer(self) -> tuple[Tensor, Tensor | None]:
        """Each piece's weights [pieces, width] and bias."""
        return getattr(self.output, "weight", self.embedding.table), getattr(self.output, "bias", None)

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, *self.output_layer())

    def start_from(self, other: "EncoderDecoder") -> None:
        self.embedding.load_state_dict(other.embedding.state_dict())
        self.encoder.start_from(other.encoder)
        self.decoder.start_from(other.decoder)


class Transformer(EncoderDecoder):
    is_autoregressive = True

    def _first_input(self, count: int) -> Tensor:
        """[count, 1, width]: the start piece at position 0, or that position's code alone."""
        start, codes = self.family.special.start, self.embedding.positions
        if start is None:
            return codes[:1].expand(count, 1, -1)
        return self.embedding(torch.full((count, 1), start, device=codes.device))

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """Teacher forcing: the states [batch, m + 1, width] that predict `with_end(target)`."""
        previous = torch.cat([self._first_input(len(target)), self.embedding(target, 1)], dim=1)
        # One source may serve many targets.
        h, mask = (part.expand(len(target), *part.shape[1:]) for part in self.encode(source))
        return self.decoder(previous, functional.pad(target != PAD, (1, 0), value=True), h, mask, causal=True)

    def mean_log_probability(self, source: Tensor, target: Tensor) -> Tensor:
        """[batch]: the mean over each target's pieces and its end mark."""
        wanted, real = with_end(target, self.family.special.end)
        scores = self.logits(self(source, target)).float().log_softmax(dim=-1).gather(2, wanted[..., None])
        return (scores[..., 0] * real).sum(dim=1) / real.sum(dim=1)

    @torch.no_grad()
    def search(self, source: Tensor, beam: int) -> list[list[int]]:
        """Beam search with cached keys and values, ranked by mean log-probability. Beam 1 is greedy.

        Each sentence of `source` [batch, n] has `beam` adjacent rows, one for each hypothesis. A hypothesis
        that has ended keeps its row and its total by writing end marks, until all of its sentence's have.
        """
        device, special = source.device, self.family.special
        found: dict[int, list[int]] = {}
        memory, mask = (part.repeat_interleave(beam, dim=0) for part in self.encode(source))
        limits = torch.tensor([longest_output(n) for n in mask.sum(dim=1).tolist()], device=device)
        cache = [LayerCache() for _ in self.decoder]
        sentences = torch.arange(len(source), device=device)
        first_rows = sentences[:, None] * beam
        written, lengths = (
            torch.zeros(len(memory), 0, dtype=torch.long, device=device),
            torch.zeros_like(limits),
        )
        only_first = torch.tensor([0.0] + [-torch.inf] * (beam - 1), device=device)
        totals, ended = only_first.repeat(len(source)), lengths > 0
        while len(sentences):
            step = written.shape[1]
            newest = self.embedding(written[:, -1:], step) if step else self._first_input(len(written))
            states = self.decoder(newest, mask.new_ones(len(written), step + 1), memory, mask, cache=cache)
            scores = self.logits(states[:, 0]).log_softmax(dim=-1, dtype=torch.float32)
            if special.pad is not None:
                scores[:, special.pad] = -torch.inf
            offers, pieces = scores.topk(beam) if beam > 1 else scores.max(dim=-1, keepdim=True)
            offers = totals[:, None] + torch.where(ended[:, None], only_first, offers)  # [rows, beam]
            pieces = pieces.masked_fill(ended[:, None], special.end)
            if beam > 1:
                offers, best = offers.view(len(sentences), -1).topk(beam)
                pieces = pieces.view(len(sentences), -1).gather(1, best).view(-1, 1)
                parents = (first_rows[: len(sentences)] + best // beam).flatten()
                written, ended, lengths = written[parents], ended[parents], lengths[parents]
                for layer in cache:
                    layer.select(parents)
            totals, written, lengths = offers.flatten(), torch.cat([written, pieces], dim=1), lengths + ~ended
            ended = ended | (pieces[:, 0] == special.end) | (step + 1 >= limits)
            is_done = ended.view(-1, beam).all(dim=1)
            if int(is_done.sum()) >= _DONE_SHARE * len(sentences):
                winners = _winners(written, totals / lengths, beam)[is_done]
                found.update(zip(sentences[is_done].tolist(), winners.tolist(), strict=True))
                sentences, rows = sentences[~is_done], (~is_done).repeat_interleave(beam).nonzero()[:, 0]
                memory, mask, limits, written, lengths, totals, ended = (
                    part[rows] for part in (memory, mask, limits, written, lengths, totals, ended)
                )
                for layer in cache:
                    layer.keep(rows)
        return [[piece for piece in found[at] if piece != special.end] for at in range(len(source))]


def _winners(written: Tensor, scores: Tensor, beam: int) -> Tensor:
    """Of each sentence's rows, the one with the best score."""
    best = scores.view(-1, beam).argmax(dim=1)
    return written.unflatten(0, (-1, beam))[torch.arange(len(best), device=best.device), best]
