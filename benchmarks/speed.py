"""A model against its autoregressive baselines, text in to text out. Several seeds' figures are averaged.

python benchmarks/speed.py MODEL... TEST
"""

import sys
from dataclasses import replace
from functools import partial
from statistics import fmean, quantiles

import numpy as np
from common import best_seconds, print_table, processor, test_set

from latentmt.evaluation.baselines import ctranslate2_backend, on_ctranslate2
from latentmt.evaluation.scoring import Scorer
from latentmt.evaluation.systems import Lines, Systems
from latentmt.evaluation.timing import one_at_a_time
from latentmt.model.folder import ModelFolder
from latentmt.translator.autoregressive_backend import AutoregressiveBackends
from latentmt.translator.backend import Backend

Table = dict[str, list[float]]
OURS = (
    "prior",
    "default",
    "rescored",
    "score",
    "delta",
    "search",
    "no-latent",
    "no-latent-path",
)
OPPONENTS = {
    "teacher, beam 3": ("teacher", 3),
    "teacher, greedy": ("teacher", 1),
    "shallow, greedy": ("shallow", 1),
}
BATCH_SIZES, BATCH_PIECES = (8, 16, 32, 64, 128), (64, 128, 256, 512)
ROUNDS = 3


class Benchmark:
    def __init__(self, model: ModelFolder, test: str) -> None:
        self.model, self.systems = model, Systems(model)
        self.sources, references = test_set(test, model)
        self.scorer = Scorer(references, model.description.target_language)
        held = [name for name in OURS if name in self.systems.names()]
        self.ours = {name: self.systems.build(name).translate for name in held}
        self.opponents = {name: search for name, search in OPPONENTS.items() if model.has_weights(search[0])}
        self.converted = {network: on_ctranslate2(model, network) for network, _ in self.opponents.values()}

    def scores(self, outputs: list[str]) -> list[float]:
        return [self.scorer.bleu(outputs), self.scorer.chrf(outputs)]

    def alone(self) -> Table:
        systems = dict(self.ours)
        for name, (network, beam) in self.opponents.items():
            theirs = ctranslate2_backend(self.converted[network], beam, shortlist=True)
            systems[f"{name}, CTranslate2"] = self.systems.on_text(theirs)
            systems[f"{name}, native"] = self.systems.on_text(
                AutoregressiveBackends(self.model, network).backend(beam)
            )
        timings = dict(zip(systems, one_at_a_time(list(systems.values()), self.sources), strict=True))
        means = {name: fmean(timed.milliseconds) for name, timed in timings.items()}
        return {
            name: [
                *self.scores(timed.outputs),
                means[name],
                quantiles(timed.milliseconds, n=100)[-1],
                means[name] / means["prior"],
                means[name] / means["default"],
            ]
            for name, timed in timings.items()
        }

    def fastest(self, name: str, backends: dict[str, Backend]) -> Lines:
        systems = {label: self.systems.on_text(backend) for label, backend in backends.items()}
        seconds = best_seconds([partial(translate, self.sources[::2]) for translate in systems.values()], 1)
        print(f"{name}: {(best := list(systems)[np.argmin(seconds)])}", file=sys.stderr)
        return systems[best]

    def whole_file(self) -> Table:
        systems = {name: self.ours[name] for name in ("prior", "default")}
        for name, (network, beam) in self.opponents.items():
            # CTranslate2 pools a batch's shortlists, so it may be faster without them.
            theirs = {
                f"batches of {size}{', shortlist' * short}": ctranslate2_backend(
                    self.converted[network], beam, size, short
                )
                for size in BATCH_SIZES
                for short in (False, True)
            }
            native = AutoregressiveBackends(self.model, network).backend(beam)
            sized = {f"{size} pieces": replace(native, batch_pieces=size) for size in BATCH_PIECES}
            for label, backends in ((f"{name}, CTranslate2", theirs), (f"{name}, native", sized)):
                systems[label] = self.fastest(label, backends)
        outputs: dict[str, list[str]] = {}
        works = [lambda name=name: outputs.update({name: systems[name](self.sources)}) for name in systems]
        seconds = best_seconds(works, ROUNDS)
        return {
            name: [
                *self.scores(outputs[name]),
                len(self.sources) / taken,
                taken / seconds[0],
                taken / seconds[1],
            ]
            for name, taken in zip(systems, seconds, strict=True)
        }


def print_mean(title: str, columns: dict[str, str], tables: list[Table]) -> None:
    columns = {"BLEU": ".1f", "chrF": ".1f", **columns, "Time ÷ prior's": ".2f", "÷ default's": ".2f"}
    rows = [
        [
            name,
            *map(format, np.mean([table[name] for table in tables], axis=0), columns.values()),
            ", ".join(f"{table[name][0]:.1f}" for table in tables),
        ]
        for name in tables[0]
    ]
    print_table([title, *columns, "Each model's BLEU"], rows)


if __name__ == "__main__":
    *locations, test = sys.argv[1:]
    print(f"{processor()}; one thread.\n")
    benchmarks = [Benchmark(ModelFolder(location), test) for location in locations]
    print_mean(
        "One sentence at a time",
        {"Mean ms": ".2f", "99th percentile": ".2f"},
        [*map(Benchmark.alone, benchmarks)],
    )
    print_mean("The whole file", {"Sentences/s": ",.0f"}, [*map(Benchmark.whole_file, benchmarks)])
