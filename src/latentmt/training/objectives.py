"""What each network minimises, and how it is validated."""

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn

from latentmt.corpus.store import Indices, TokenStore
from latentmt.decoding.refinement import refined, score_step
from latentmt.engines.pytorch import TorchEngine
from latentmt.networks.cmlm import MaskedModel, lowest
from latentmt.networks.latent import LatentModel, kl_divergence
from latentmt.networks.losses import cross_entropy, ctc_loss
from latentmt.networks.refiners import Refiner
from latentmt.networks.transformer import Transformer, with_end
from latentmt.text.subwords import MASK, PAD, SLOT_PIECES
from latentmt.training.recipe import LatentSettings, RefinerSettings, TeacherSettings
from latentmt.training.upsampling import fits_ctc
from latentmt.training.validation import Validation


@dataclass
class Loss:
    total: Tensor  # summed over the batch; the loop divides by the target pieces of all batches and ranks
    curves: dict[str, Tensor] = field(default_factory=dict)


class Objective(nn.Module):
    """Called with sources [batch, n], targets [batch, m] and the share of training done, it gives a Loss."""

    network: nn.Module

    def usable(self, store: TokenStore) -> Indices:
        return np.arange(len(store))

    def validate(self, validation: Validation) -> dict[str, float]:
        """Scores, of which `bleu` and `chrf` choose the checkpoint."""
        raise NotImplementedError


class NextPiece(Objective):
    network: Transformer

    def __init__(self, network: Transformer, settings: TeacherSettings) -> None:
        super().__init__()
        self.network, self.settings = network, settings

    def forward(self, source: Tensor, target: Tensor, progress: float) -> Loss:
        states, table = self.network(source, target), self.network.embedding.table
        return Loss(cross_entropy(states, table, with_end(target)[0], self.settings.sampled_pieces))

    def validate(self, validation: Validation) -> dict[str, float]:
        return validation.scores([self.network.search(source, 1) for source in validation.padded_sources])


def kl_budget(progress: float, final: float) -> float:
    """b: 1 for the first half of training, then linearly to `final`."""
    return 1 + (final - 1) * max(0, 2 * progress - 1)


class _Decoding(Objective):
    """What the student and the baseline without a latent share."""

    network: LatentModel

    def __init__(self, network: LatentModel, settings: LatentSettings) -> None:
        super().__init__()
        self.network, self.settings = network, settings

    def usable(self, store: TokenStore) -> Indices:
        if self.settings.output != "ctc":
            return super().usable(store)
        return np.flatnonzero(fits_ctc(store, self.settings, self.network.family.design.ends_source))

    def output_loss(self, source: Tensor, u: Tensor, mask: Tensor, target: Tensor) -> Tensor:
        """-log p(y | x, z, m) - log p(m | x, z)."""
        model, sampled = self.network, self.settings.sampled_pieces
        table, biases = model.output_layer()
        if model.length is None:
            lengths = model.output_lengths(u, mask)
            longest = model.layout.ctc_length(mask.shape[1] - len(model.family.prompt))
            states = model.decode(source, u, mask, lengths, longest)
            return ctc_loss(states, lengths, table, target, sampled, biases, model.blank)
        lengths = (target != PAD).sum(dim=1)
        pieces = cross_entropy(
            model.decode(source, u, mask, lengths, target.shape[1]), table, target, sampled
        )
        return pieces - model.length.log_probability(u, mask, lengths).sum()


class WithoutLatent(_Decoding):
    """The student with W = 0 in u = h + W z, so that every engine runs it and z has no effect."""

    def __init__(self, network: LatentModel, settings: LatentSettings) -> None:
        super().__init__(network, settings)
        nn.init.zeros_(network.latent_in.weight)
        for name, parameter in network.named_parameters():
            parameter.requires_grad_(not name.startswith(("prior_", "posterior_", "target_", "latent_in")))

    def forward(self, source: Tensor, target: Tensor, progress: float) -> Loss:
        return Loss(self.output_loss(source, *self.network.encode(source), target))

    def validate(self, validation: Validation) -> dict[str, float]:
        engine = TorchEngine(self.network)
        sources = (engine.encode(sentences) for sentences, _ in validation.batches)
        return validation.scores([engine.decode(source, source.mean) for source in sources])


class EvidenceLowerBound(_Decoding):
    """loss = -log p(y | x, z, m) - log p(m | x, z) + sum_i max(b, KL_i), for one sample z of q(z | x, y).

    A network that `is_continued` has been through the schedule of b, and stays at its end.
    """

    def __init__(self, network: LatentModel, settings: LatentSettings, is_continued: bool = False) -> None:
        super().__init__(network, settings)
        self.is_continued = is_continued

    def forward(self, source: Tensor, target: Tensor, progress: float) -> Loss:
        model = self.network
        h, mask = model.encode(source)
        posterior = model.posterior(h, mask, self._noised(target))
        output = self.output_loss(source, model.join(h, posterior.sample()), mask, target)
        kl = kl_divergence(posterior, model.prior(h))
        budget = kl_budget(1 if self.is_continued else progress, self.settings.final_kl_budget)
        return Loss(output + (kl.clamp(min=budget) * mask).sum(), {"kl": (kl * mask).sum() / mask.sum()})

    def _noised(self, target: Tensor) -> Tensor:
        replaced = (torch.rand_like(target, dtype=torch.float) < self.settings.posterior_noise) & (
            target != PAD
        )
        others = torch.randint_like(target, SLOT_PIECES.stop, len(self.network.embedding.table))
        return torch.where(replaced, others, target)

    def validate(self, validation: Validation) -> dict[str, float]:
        """The three health scores: from the prior mean, after a delta step, and from the reference."""
        engine = TorchEngine(self.network)
        prior, delta, reference = [], [], []
        for sentences, references in validation.batches:
            source = engine.encode(sentences)
            prior.append(engine.decode(source, source.mean))
            delta.append(engine.decode(source, engine.posterior_mean(source, prior[-1])))
            reference.append(engine.decode(source, engine.posterior_mean(source, references)))
        return {
            "bleu_prior": validation.bleu(prior),
            **validation.scores(delta),
            "bleu_posterior": validation.bleu(reference),
        }


class ImitateDelta(Objective):
    """loss = |G(z, x) - (z' - z)|^2, where delta steps lead from z to z'."""

    network: Refiner

    def __init__(self, network: Refiner, latent: LatentModel, settings: RefinerSettings) -> None:
        super().__init__()
        self.network, self.settings = network, settings
        # The engine is no module, so the frozen model stays out of training mode and of the optimiser.
        self.engine = TorchEngine(latent.eval(), score=network)

    def forward(self, source: Tensor, target: Tensor, progress: float) -> Loss:
        engine = self.engine
        pieces, real = (part.cpu() for part in engine.latent.framed(source))
        encoded = engine.encode([row[own].tolist() for row, own in zip(pieces, real, strict=True)])
        noise = torch.rand(len(source), 1, 1) * torch.randn(*real.shape, encoded.mean.shape[2])
        z = encoded.mean + engine.prior_std(encoded) * noise[real].numpy()
        move = engine.tensor(refined(engine, encoded, z, "delta", self.settings.delta_steps) - z)[0]
        h, mask, latents = engine.inputs(encoded, z)
        predicted = self.network(h, mask, latents)[mask]
        cosine = torch.cosine_similarity(predicted, move, dim=-1).mean()
        return Loss((predicted - move).square().sum(), {"cosine": cosine})

    def validate(self, validation: Validation) -> dict[str, float]:
        outputs = []
        for sentences, _ in validation.batches:
            source = self.engine.encode(sentences)
            outputs.append(self.engine.decode(source, score_step(self.engine, source, source.mean)))
        return validation.scores(outputs)


class MaskedPieces(Objective):
    """Mask k target positions, k uniform in 1..m, and predict them and the length."""

    network: MaskedModel

    def __init__(self, network: MaskedModel, settings: TeacherSettings) -> None:
        super().__init__()
        self.network, self.settings = network, settings

    def forward(self, source: Tensor, target: Tensor, progress: float) -> Loss:
        model, real = self.network, target != PAD
        lengths = real.sum(dim=1)
        counts = (torch.rand_like(lengths, dtype=torch.float) * lengths).long() + 1
        masked = lowest(torch.rand_like(target, dtype=torch.float).masked_fill(~real, 2), counts) & real
        h, mask = model.encode(source)
        states = model.decode(h, mask, target.masked_fill(masked, MASK))
        wanted = target.masked_fill(~masked, PAD)
        pieces = cross_entropy(states, model.embedding.table, wanted, self.settings.sampled_pieces)
        return Loss(pieces - model.length.log_probability(h, mask, lengths).sum())

    def validate(self, validation: Validation) -> dict[str, float]:
        outputs = [self.network.mask_predict(source, 4, candidates=1) for source in validation.padded_sources]
        return validation.scores(outputs)
