"""Timing systems against each other, from text in to text out."""

import random
import time
from dataclasses import dataclass, field

from latentmt.evaluation.systems import Lines
from latentmt.training.reporting import progress_bar

# Short enough that noise falls on all systems alike; long enough that each has the caches to itself.
_TURN_SENTENCES = 50
_WARM_UP_SENTENCES = 5


@dataclass
class Timed:
    outputs: list[str] = field(default_factory=list)
    milliseconds: list[float] = field(default_factory=list)


def one_at_a_time(systems: list[Lines], sources: list[str]) -> list[Timed]:
    """A system returns text, so whatever it started on a GPU has ended when its clock stops."""
    results = [Timed() for _ in systems]
    for translate in systems:
        for source in sources[:_WARM_UP_SENTENCES]:
            translate([source])
    turns, order = list(zip(systems, results, strict=True)), random.Random(0)
    with progress_bar("one sentence at a time", shown=True) as show:
        for at in range(0, len(sources), _TURN_SENTENCES):
            order.shuffle(turns)  # a system's time depends a little on which ran before it
            for translate, result in turns:
                for source in sources[at : at + _TURN_SENTENCES]:
                    started = time.perf_counter()
                    result.outputs += translate([source])
                    result.milliseconds.append(1000 * (time.perf_counter() - started))
            show(len(results[0].outputs), len(sources))
    return results


def sentences_per_second(translate: Lines, sources: list[str]) -> float:
    started = time.perf_counter()
    translate(sources)
    return len(sources) / (time.perf_counter() - started)
