"""Moving the latents towards a better translation."""

from typing import Literal

from latentmt.engines.protocol import Encoded, Engine, Latents

Refinement = Literal["none", "delta", "energy", "score"]


def delta_step(engine: Engine, source: Encoded, z: Latents) -> Latents:
    """Move z to the posterior mean of its own translation: z <- E_q[z | x, decode(z)]."""
    return engine.posterior_mean(source, engine.decode(source, z))


def energy_step(engine: Engine, source: Encoded, z: Latents) -> Latents:
    """z <- z - alpha dE(z, x)/dz."""
    return z + engine.energy_move(source, z)


def score_step(engine: Engine, source: Encoded, z: Latents) -> Latents:
    """z <- z + alpha S(z, x)."""
    return z + engine.score_move(source, z)


STEPS = {"delta": delta_step, "energy": energy_step, "score": score_step}


def refined(engine: Engine, source: Encoded, z: Latents, method: Refinement, steps: int) -> Latents:
    """Take up to `steps` steps. A delta step whose output repeats leaves z as it is, which ends them."""
    for _ in range(0 if method == "none" else steps):
        previous, z = z, STEPS[method](engine, source, z)
        if steps > 1 and (z == previous).all():
            break
    return z
