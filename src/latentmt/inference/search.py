"""From a sentence's pieces to its ranked translations."""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from latentmt.engines.protocol import Candidate, Encoded, Engine, Latents, Pieces
from latentmt.errors import LatentMTError
from latentmt.inference.refinement import Refinement, refined

MAX_STEPS = 64
MAX_SAMPLES = 256
MAX_TEMPERATURE = 10
_RESCUE_SAMPLES = 8


@dataclass(frozen=True)
class Inference:
    refine: Refinement = "none"
    steps: int = 1
    samples: int = 1
    temperature: float = 1.0
    rescore: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.refine not in get_args(Refinement):
            raise LatentMTError(f"Unknown refinement {self.refine!r}. Use {', '.join(get_args(Refinement))}.")
        for name, least, most in (
            ("steps", 0, MAX_STEPS),
            ("samples", 1, MAX_SAMPLES),
            ("temperature", 0, MAX_TEMPERATURE),
            ("seed", 0, 2**64 - 1),
        ):
            if not least <= getattr(self, name) <= most:
                raise LatentMTError(f"{name} must be from {least} to {most}, not {getattr(self, name)}.")


def infer(engine: Engine, sentence: Pieces, inference: Inference) -> list[Candidate]:
    """The distinct translations found, best first."""
    if inference.samples > 1:
        return latent_search(engine, sentence, inference)
    score_step = inference.refine == "score" and inference.steps == 1
    output = engine.shortcut(sentence, score_step) if score_step or inference.refine == "none" else None
    if output is None:
        source = engine.encode(sentence)
        (output,) = engine.decode(
            source, refined(engine, source, source.mean, inference.refine, inference.steps)
        )
    if not output:  # CTC wrote only blanks, and a sentence must not vanish
        return latent_search(engine, sentence, replace(inference, samples=_RESCUE_SAMPLES))[:1]
    return [Candidate(output)]


def draw_latents(source: Encoded, inference: Inference) -> Latents:
    """mu + tau sigma eps, the mean first. Each sentence starts from the seed, whatever its neighbours."""
    shape = inference.samples, *source.mean.shape[1:]
    noise = np.random.default_rng(inference.seed).standard_normal(shape, dtype=np.float32)
    noise[0] = 0
    return source.mean + np.float32(inference.temperature) * source.std * noise


def latent_search(engine: Engine, sentence: Pieces, inference: Inference) -> list[Candidate]:
    source = engine.encode(sentence)
    z = refined(engine, source, draw_latents(source, inference), inference.refine, inference.steps)
    if inference.rescore:
        outputs = [list(output) for output in dict.fromkeys(map(tuple, engine.decode(source, z)))]
        scores = engine.teacher_scores(sentence, outputs)
    else:
        outputs, totals = engine.decode_scored(source, z)
        # Divided by the pieces written, not by the positions: blanks are not tokens.
        scores = [total / max(1, len(output)) for output, total in zip(outputs, totals, strict=True)]
    best: dict[tuple[int, ...], Candidate] = {}
    for output, score in sorted(zip(outputs, scores, strict=True), key=lambda pair: (not pair[0], -pair[1])):
        best.setdefault(tuple(output), Candidate(output, score))
    return list(best.values())
