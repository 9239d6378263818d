"""Translating with the student: choosing latents, decoding them, and ranking what comes out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from typing import get_args

import numpy as np

from latentmt.decoding.refinement import Refinement, refined
from latentmt.engines.native.library import MAX_BEAM
from latentmt.engines.protocol import Candidate, Encoded, Engine, Latents, Lattice, Pieces
from latentmt.errors import LatentMTError

Search = Callable[[Lattice, int], list[list[Candidate]]]

MAX_STEPS = 64
MAX_SAMPLES = 256
MAX_TEMPERATURE = 10
LATTICE_PIECES = 6  # at each position
_RESCUE_SAMPLES = 8
_COPIED_SCORE = -10.0  # of a sentence that stands for its own translation: under that of any guess


@dataclass(frozen=True)
class Inference:
    refine: Refinement = "none"
    steps: int = 1
    samples: int = 1
    temperature: float = 1.0
    rescore: bool = False
    seed: int = 0
    beam: int = 1

    def __post_init__(self) -> None:
        if self.refine not in get_args(Refinement):
            raise LatentMTError(f"Unknown refinement {self.refine!r}. Use {', '.join(get_args(Refinement))}.")
        for name, least, most in (
            ("steps", 0, MAX_STEPS),
            ("samples", 1, MAX_SAMPLES),
            ("temperature", 0, MAX_TEMPERATURE),
            ("seed", 0, 2**64 - 1),
            ("beam", 1, MAX_BEAM),
        ):
            if not least <= getattr(self, name) <= most:
                raise LatentMTError(f"{name} must be from {least} to {most}, not {getattr(self, name)}.")

    @property
    def candidates(self) -> int:
        return max(self.samples, self.beam)


def infer(
    engine: Engine, search: Search | None, inference: Inference, sentences: list[Pieces]
) -> list[list[Candidate]]:
    """Translate a batch with the student, and return each sentence's distinct translations, best first.

    The encoder gives a prior over the latents z. We take its mean, and `inference.samples - 1` draws around
    it; refine each; and decode each in one pass to a lattice. With a beam of 1 a translation is the lattice's
    best piece at each position. A wider beam needs `search`, which finds the best paths through it. With
    `inference.rescore` the teacher ranks what was found.
    """
    found = _found(engine, search, inference, sentences)
    for at, own in enumerate(found):
        if not own:  # CTC wrote only blanks, and a sentence must not vanish
            wider = replace(inference, samples=max(inference.samples, _RESCUE_SAMPLES))
            rescued = _found(engine, search, wider, [sentences[at]])[0][: inference.candidates]
            found[at] = rescued or [Candidate(sentences[at], _COPIED_SCORE)]
    if inference.rescore and inference.candidates > 1:
        outputs = [[list(candidate.pieces) for candidate in own] for own in found]
        scores = engine.teacher_scores(sentences, outputs)
        return [_ranked(map(Candidate, *pair)) for pair in zip(outputs, scores, strict=True)]
    return found


def draw_latents(engine: Engine, source: Encoded, inference: Inference) -> Latents:
    """Draw from the prior: mean + temperature * deviation * noise, as [samples, pieces, latent size].

    The first sample is the mean itself. Each sentence starts from the seed, whatever its neighbours.
    """
    shapes = [(inference.samples, len(sentence), source.mean.shape[2]) for sentence in source.sentences]
    draws = [np.random.default_rng(inference.seed).standard_normal(one, dtype=np.float32) for one in shapes]
    noise = np.concatenate(draws, axis=1)
    noise[0] = 0
    return source.mean + np.float32(inference.temperature) * engine.prior_std(source) * noise


def _found(
    engine: Engine, search: Search | None, inference: Inference, sentences: list[Pieces]
) -> list[list[Candidate]]:
    source, samples = engine.encode(sentences), inference.samples
    z = source.mean if samples == 1 else draw_latents(engine, source, inference)
    z = refined(engine, source, z, inference.refine, inference.steps)
    if inference.beam == 1:
        lists = [[path] if path.pieces else [] for path in engine.lattice(source, z).best_paths(engine.marks)]
    else:
        assert search is not None
        lists = search(engine.lattice(source, z, LATTICE_PIECES), inference.beam)
    if samples == 1:
        return lists
    return [_pooled(lists[at :: len(sentences)], inference.candidates) for at in range(len(sentences))]


def _pooled(samples: list[list[Candidate]], most: int) -> list[Candidate]:
    """Every sample's best comes before any runner-up, as samples differ more than runners-up do."""
    distinct: dict[tuple[int, ...], Candidate] = {}
    for rank in zip_longest(*samples):
        for candidate in _ranked(filter(None, rank)):
            distinct.setdefault(tuple(candidate.pieces), candidate)
    return _ranked(islice(distinct.values(), most))


def _ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.score)
