"""What the benchmarks share."""

import os
import platform
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from latentmt.engines.native.library import instruction_set
from latentmt.evaluation.pairs import TestSet, read_test_set
from latentmt.model.folder import ModelFolder

# Or an installed model would be timed in place of the packaged one.
os.environ["LATENTMT_MODELS"] = os.devnull


def processor() -> str:
    import torch

    name = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    return f"{name} ({instruction_set()}), {os.cpu_count()} cores"


def test_set(name: str, model: ModelFolder) -> TestSet:
    """Shuffled. `TEST:10` takes every tenth pair, and `+` joins sets."""
    pairs = []
    for test, _, every in (part.partition(":") for part in name.split("+")):
        pairs += list(zip(*read_test_set(test, model), strict=True))[:: int(every or 1)]
    random.Random(0).shuffle(pairs)
    return TestSet(*map(list, zip(*pairs, strict=True)))


def print_table(headings: list[str], rows: Iterable[Iterable[object]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def best_seconds(works: list[Callable[[], object]], rounds: int) -> list[float]:
    """The shortest time of each, with the works taking turns."""
    best = [float("inf")] * len(works)
    for _ in range(rounds):
        for index, work in enumerate(works):
            started = time.perf_counter()
            work()
            best[index] = min(best[index], time.perf_counter() - started)
    return best


def peak_megabytes(command: list[str | Path]) -> float:
    """On Linux. A small launcher runs the command, because a child's peak starts from its parent's size."""
    launcher = (
        "import resource, subprocess, sys; subprocess.check_call(sys.argv[1:], stdout=subprocess.DEVNULL);"
        " print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", launcher, *command])) * 1024 / 1e6
