"""The packaged model's default against earlier releases' and against its own teacher, text in to text out.

python benchmarks/releases.py TEST CHECKOUT...

A checkout needs its kernels: run `python hatch_build.py` in it. Each system has a process of its own, they
take turns, and a time is that process's processor time.
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

from common import print_table, processor, test_set

from latentmt.evaluation.scoring import Scorer
from latentmt.model.folder import ModelFolder

HERE = Path(__file__).resolve().parent
TURN_SENTENCES, FILE_ROUNDS = 25, 2
WARM_UP = 0.1  # of the sentences. They load what is loaded on first use, and are not timed.


class System:
    def __init__(self, checkout: Path, **options: object) -> None:
        self._process = subprocess.Popen(
            [sys.executable, HERE / "timed_translator.py", json.dumps(options)],
            env=os.environ | {"PYTHONPATH": str(checkout / "src")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.outputs: list[str] = []
        self.seconds, self.file_seconds = 0.0, float("inf")

    def timed(self, calls: list[list[str]]) -> tuple[list[str], float]:
        print(json.dumps(calls), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def one_at_a_time(self, sources: list[str]) -> None:
        outputs, seconds = self.timed([[source] for source in sources])
        self.outputs += outputs
        self.seconds += seconds


def main(test: str, *checkouts: str) -> None:
    for checkout in checkouts:
        if not Path(checkout, "src", "latentmt").is_dir():
            sys.exit(f"{checkout} is no checkout of latentmt.")
    sources, references = test_set(test, ModelFolder())
    systems = {
        "The default": System(HERE.parent),
        "Its teacher, greedy": System(HERE.parent, use="teacher", beam=1),
        **{f"The default in {checkout}": System(Path(checkout).resolve()) for checkout in checkouts},
    }
    first, turns, order = int(WARM_UP * len(sources)), list(systems.values()), random.Random(0)
    for system in turns:
        system.outputs += system.timed([sources[:first]])[0]
    for at in range(first, len(sources), TURN_SENTENCES):
        for system in order.sample(turns, len(turns)):
            system.one_at_a_time(sources[at : at + TURN_SENTENCES])
    for system in turns * FILE_ROUNDS:
        system.file_seconds = min(system.file_seconds, system.timed([sources])[1])
    scorer, ours = Scorer(references, "de"), turns[0]
    print(f"{processor()}; one thread.\n")
    print_table(
        ["", "BLEU", "Mean ms", "÷ the default", "A file: sentences/s", "Time ÷"],
        [
            [
                name,
                f"{scorer.bleu(system.outputs):.1f}",
                f"{1000 * system.seconds / (len(sources) - first):.2f}",
                f"{system.seconds / ours.seconds:.2f}",
                f"{len(sources) / system.file_seconds:,.0f}",
                f"{system.file_seconds / ours.file_seconds:.2f}",
            ]
            for name, system in systems.items()
        ],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
