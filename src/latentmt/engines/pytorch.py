"""The engine on PyTorch: every method, in float32 on a CPU and in half precision on CUDA."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from latentmt.engines.protocol import Encoded, Engine, Latents, Lattice, Pieces, collapse, padded
from latentmt.engines.torch_networks import checked_device, half_precision, open_network
from latentmt.model.folder import ModelFolder
from latentmt.networks.latent import Gaussian, LatentModel
from latentmt.networks.layers import length_mask
from latentmt.networks.refiners import Refiner
from latentmt.networks.transformer import Transformer

_CUDA_BATCH_PIECES = 4096


class _Source(NamedTuple):
    h: Tensor
    mask: Tensor
    pieces: Tensor


@dataclass
class TorchEngine(Engine):
    """Inside, a batch is padded, and has a row for each candidate of each sentence."""

    latent: LatentModel
    score: Refiner | None = None
    energy: Refiner | None = None
    teacher: Transformer | None = None
    blank_penalty: float = 0.0
    half: bool = False
    batch_pieces: int = (
        0  # a float product's rounding depends on its shape, and so on a sentence's neighbours
    )

    def __post_init__(self) -> None:
        self.marks = self.latent.family.marks

    @contextmanager
    def _inferring(self) -> Iterator[None]:
        precision = torch.autocast("cuda", half_precision(self.latent)) if self.half else nullcontext()
        with torch.no_grad(), precision:
            yield

    def tensor(self, values: object) -> Tensor:
        return torch.as_tensor(values, device=self.latent.embedding.table.device)

    def inputs(self, source: Encoded, z: Latents) -> tuple[Tensor, Tensor, Tensor]:
        """h, its mask and z."""
        h, mask = self._states(source, len(z))
        latents = torch.zeros(*mask.shape, z.shape[-1], device=h.device)
        latents[mask] = self.tensor(z).flatten(0, 1)
        return h, mask, latents

    def _states(self, source: Encoded, copies: int) -> tuple[Tensor, Tensor]:
        h, mask, _ = source.state
        return h.repeat(copies, 1, 1), mask.repeat(copies, 1)

    def encode(self, sentences: list[Pieces]) -> Encoded:
        with self._inferring():
            h, mask = self.latent.encode(pieces := self.tensor(padded(self.latent.unframed(sentences))))
            return Encoded(sentences, _unpadded(self.latent.prior(h).mean, mask), _Source(h, mask, pieces))

    def prior_std(self, source: Encoded) -> Latents:
        with self._inferring():
            return _unpadded(self.latent.prior(source.state.h).std, source.state.mask)

    def decode(self, source: Encoded, z: Latents) -> list[Pieces]:
        logits, lengths = self._logits(source, z)
        # NumPy's argmax is vectorised on a CPU, and PyTorch's is not.
        best = logits.argmax(dim=-1) if logits.is_cuda else self.tensor(logits.numpy().argmax(axis=-1))
        return [
            collapse(row, self.marks)
            for row in best.masked_fill(~length_mask(lengths), self.latent.blank).tolist()
        ]

    def lattice(self, source: Encoded, z: Latents, keep: int = 1) -> Lattice:
        logits, lengths = self._logits(source, z)
        scores, pieces = logits.log_softmax(dim=-1).topk(keep)
        return Lattice.unpadded(*(part.cpu().numpy() for part in (pieces, scores, lengths)))

    def _logits(self, source: Encoded, z: Latents) -> tuple[Tensor, Tensor]:
        with self._inferring():
            h, mask, latents = self.inputs(source, z)
            u = self.latent.join(h, latents)
            lengths = self.latent.output_lengths(u, mask)
            states = self.latent.decode(source.state.pieces.repeat(len(z), 1), u, mask, lengths)
            logits = self.latent.logits(states).float()
            logits[..., self.latent.blank] -= self.blank_penalty
            return logits, lengths

    def posterior(self, source: Encoded, outputs: list[Pieces]) -> Gaussian:
        with self._inferring():
            states = self._states(source, len(outputs) // len(source.sentences))
            return self.latent.posterior(*states, self.tensor(padded(outputs)))

    def posterior_mean(self, source: Encoded, outputs: list[Pieces]) -> Latents:
        return _unpadded(self.posterior(source, outputs).mean, source.state.mask)

    def score_move(self, source: Encoded, z: Latents) -> Latents:
        return self._move(self.score, source, z)

    def energy_move(self, source: Encoded, z: Latents) -> Latents:
        return self._move(self.energy, source, z)

    def _move(self, refiner: Refiner | None, source: Encoded, z: Latents) -> Latents:
        with self._inferring():
            assert refiner is not None
            return _unpadded(refiner.step_size * refiner(*self.inputs(source, z)), source.state.mask)

    def teacher_scores(self, sentences: list[Pieces], outputs: list[list[Pieces]]) -> list[list[float]]:
        with self._inferring():
            assert self.teacher is not None
            return [
                self.teacher.mean_log_probability(self.tensor([sentence]), self.tensor(padded(own))).tolist()
                for sentence, own in zip(self.teacher.unframed(sentences), outputs, strict=True)
            ]


def _unpadded(rows: Tensor, mask: Tensor) -> Latents:
    """From [candidates * sentences, n, D], given the sentences' mask."""
    return rows.unflatten(0, (-1, len(mask)))[:, mask].cpu().numpy()


def load_engine(model: ModelFolder, device: str = "cpu") -> TorchEngine:
    """Results return to the host as arrays or lists, so a call has ended on the device when it returns."""
    model.description.require_student()
    place, is_cuda = checked_device(device), device == "cuda"
    names = ["latent", *(name for name in ("score", "energy", "teacher") if model.has_weights(name))]
    return TorchEngine(
        **{name: open_network(model, name).to(place) for name in names},
        blank_penalty=model.description.blank_penalty,
        half=is_cuda,
        batch_pieces=_CUDA_BATCH_PIECES * is_cuda,
    )
