"""The engine on PyTorch: every method, in float32 on a CPU and in half precision on CUDA."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

import torch
from torch import Tensor

from latentmt.engines.folder import ModelFolder
from latentmt.engines.networks import checked_device, load_network
from latentmt.engines.protocol import Encoded, Latents, Pieces, collapse, padded
from latentmt.models.latent import Gaussian, LatentModel
from latentmt.models.layers import length_mask
from latentmt.models.refiners import Refiner
from latentmt.models.transformer import Transformer
from latentmt.text.subwords import BLANK, PAD


@dataclass
class TorchEngine:
    latent: LatentModel
    score: Refiner | None = None
    energy: Refiner | None = None
    teacher: Transformer | None = None
    blank_penalty: float = 0.0
    half: bool = False

    @contextmanager
    def _inferring(self) -> Iterator[None]:
        with torch.no_grad(), torch.autocast("cuda", torch.float16) if self.half else nullcontext():
            yield

    def tensor(self, values: object) -> Tensor:
        return torch.as_tensor(values, device=self.latent.embedding.table.device)

    def states(self, source: Encoded, candidates: int) -> tuple[Tensor, Tensor]:
        """h and its mask, with a row for each candidate."""
        h, mask = source.state
        return h.expand(candidates, -1, -1), mask.expand(candidates, -1)

    def shortcut(self, sentence: Pieces, score_step: bool) -> None:
        return None

    def encode(self, sentence: Pieces) -> Encoded:
        return self.encode_batch(self.tensor([sentence]))

    def encode_batch(self, sentences: Tensor) -> Encoded:
        with self._inferring():
            h, mask = self.latent.encode(sentences)
            prior = self.latent.prior(h)
            return Encoded(prior.mean.cpu().numpy(), prior.std.cpu().numpy(), (h, mask))

    def decode(self, source: Encoded, z: Latents) -> list[Pieces]:
        logits, real = self._logits(source, z)
        # NumPy's argmax is vectorised on a CPU, and PyTorch's is not.
        best = logits.argmax(dim=-1) if logits.is_cuda else self.tensor(logits.numpy().argmax(axis=-1))
        return [collapse(row) for row in best.masked_fill(~real, PAD).tolist()]

    def decode_scored(self, source: Encoded, z: Latents) -> tuple[list[Pieces], list[float]]:
        logits, real = self._logits(source, z)
        scores, best = logits.log_softmax(dim=-1).max(dim=-1)
        outputs = [collapse(row) for row in best.masked_fill(~real, PAD).tolist()]
        return outputs, (scores * real).sum(dim=1).tolist()

    def _logits(self, source: Encoded, z: Latents) -> tuple[Tensor, Tensor]:
        with self._inferring():
            h, mask = self.states(source, len(z))
            u = self.latent.join(h, self.tensor(z))
            lengths = self.latent.output_lengths(u, mask)
            logits = self.latent.embedding.logits(self.latent.decode(u, mask, lengths)).float()
            logits[..., BLANK] -= self.blank_penalty
            return logits, length_mask(lengths)

    def posterior(self, source: Encoded, outputs: list[Pieces]) -> Gaussian:
        with self._inferring():
            return self.latent.posterior(*self.states(source, len(outputs)), self.tensor(padded(outputs)))

    def posterior_mean(self, source: Encoded, outputs: list[Pieces]) -> Latents:
        return self.posterior(source, outputs).mean.cpu().numpy()

    def score_move(self, source: Encoded, z: Latents) -> Latents:
        return self._move(self.score, source, z)

    def energy_move(self, source: Encoded, z: Latents) -> Latents:
        return self._move(self.energy, source, z)

    def _move(self, refiner: Refiner | None, source: Encoded, z: Latents) -> Latents:
        with self._inferring():
            assert refiner is not None
            return (refiner.step_size * refiner(*self.states(source, len(z)), self.tensor(z))).cpu().numpy()

    def teacher_scores(self, sentence: Pieces, outputs: list[Pieces]) -> list[float]:
        with self._inferring():
            assert self.teacher is not None
            return self.teacher.mean_log_probability(
                self.tensor([sentence]), self.tensor(padded(outputs))
            ).tolist()


def load_engine(model: ModelFolder, device: str = "cpu") -> TorchEngine:
    """Results return to the host as arrays or lists, so a call has ended on the device when it returns."""
    place, description = checked_device(device), model.description
    names = [name for name in ("latent", "score", "energy", "teacher") if getattr(description, name)]
    networks = {name: load_network(name, description, model.weights(name)).to(place) for name in names}
    return TorchEngine(**networks, blank_penalty=description.blank_penalty, half=device == "cuda")
