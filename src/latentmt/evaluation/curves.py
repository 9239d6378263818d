"""How quality and the bound change as inference is given more steps or samples."""

from dataclasses import dataclass, field

import torch

from latentmt.decoding.refinement import STEPS
from latentmt.engines.protocol import Encoded, Latents, Pieces, padded
from latentmt.engines.pytorch import TorchEngine, load_engine
from latentmt.evaluation.scoring import Scorer
from latentmt.evaluation.systems import Systems
from latentmt.text.subwords import PAD
from latentmt.translator.own_model import text_pipeline

Curve = dict[int, float]
_MOST_STEPS = 4
_SAMPLES = (1, 2, 4, 8, 16, 32)
_BATCH = 64


@dataclass
class Curves:
    bleu_by_samples: Curve
    bleu_by_steps: dict[str, Curve] = field(default_factory=dict)
    bound_by_steps: dict[str, Curve] = field(default_factory=dict)
    chrf_of_the_rest: Curve = field(default_factory=dict)
    bleu_by_share_sent: dict[str, Curve] = field(default_factory=dict)  # for each fallback


@torch.no_grad()
def bound(engine: TorchEngine, source: Encoded, z: Latents, outputs: list[Pieces]) -> list[float]:
    """log p(y | x, z, m) + log p(m | x, z) + log p(z | x), for each of the outputs y."""
    model, (h, mask, latents) = engine.latent, engine.inputs(source, z)
    prior = torch.distributions.Normal(*model.prior(h)).log_prob(latents).sum(dim=-1)
    u = model.join(h, latents)
    if model.length is None:
        lengths, target = model.output_lengths(u, mask), engine.tensor(padded([[*y, PAD] for y in outputs]))
        states = model.decode(source.state.pieces.repeat(len(z), 1), u, mask, lengths)
        scores = model.logits(states).log_softmax(dim=-1).transpose(0, 1)
        sizes = engine.tensor(list(map(len, outputs)))
        likelihood = -torch.nn.functional.ctc_loss(
            scores, target, lengths, sizes, model.blank, reduction="none"
        )
    else:
        lattice = engine.lattice(source, z)
        totals = torch.stack(
            [part.sum() for part in engine.tensor(lattice.scores.tolist()).split(lattice.lengths)]
        )
        likelihood = totals + model.length(u, mask).amax(dim=-1)
    return (likelihood + (prior * mask).sum(dim=1)).tolist()


def inference_curves(systems: Systems, sources: list[str], scorer: Scorer) -> Curves:
    def bleu(name: str) -> float:
        return scorer.bleu(systems.build(name).translate(sources))

    curves = Curves({count: bleu(f"search-{count}") for count in _SAMPLES})
    has_bounds = systems.model.has_weights("latent") and not systems.model.description.is_imported
    engine = load_engine(systems.model, systems.device) if has_bounds else None
    for method in (name for name in STEPS if name in systems.names()):
        if engine:
            curves.bleu_by_steps[method], curves.bound_by_steps[method] = _by_steps(
                systems, engine, method, sources, scorer
            )
        else:
            names = ["prior", *(f"{method}-{steps}" for steps in range(1, _MOST_STEPS + 1))]
            curves.bleu_by_steps[method] = dict(enumerate(map(bleu, names)))
    return curves


def _by_steps(
    systems: Systems, engine: TorchEngine, method: str, sources: list[str], scorer: Scorer
) -> tuple[Curve, Curve]:
    """BLEU and the mean bound after each step, on PyTorch."""
    lines = list(map(text_pipeline(systems.model).prepare, sources))
    sentences = sorted({tuple(sentence) for line in lines for sentence in line.sentences}, key=len)
    found: list[dict[tuple[int, ...], Pieces]] = [{} for _ in range(_MOST_STEPS + 1)]
    bounds = dict.fromkeys(range(_MOST_STEPS + 1), 0.0)
    for at in range(0, len(sentences), _BATCH):
        batch = sentences[at : at + _BATCH]
        source = engine.encode(list(map(list, batch)))
        z = source.mean
        for steps, outputs in enumerate(found):
            z = STEPS[method](engine, source, z) if steps else z
            decoded = engine.decode(source, z)
            outputs.update(zip(batch, decoded, strict=True))
            bounds[steps] += sum(bound(engine, source, z, decoded)) / len(sentences)
    texts = [
        [line.restore([outputs[*one] for one in line.sentences])[0] for line in lines] for outputs in found
    ]
    return dict(enumerate(map(scorer.bleu, texts))), bounds
