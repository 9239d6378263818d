"""Time and memory to prepare a large corpus and start training, on pairs spliced from a smaller one.

python benchmarks/corpus_size.py PREFIX [PAIRS]     (PREFIX.en and PREFIX.de)
"""

import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from common import print_table


def generate(prefix: str, pairs: int, folder: Path) -> None:
    for language in ("en", "de"):
        lines, rng = Path(f"{prefix}.{language}").read_text().split("\n")[:-1], random.Random(0)
        with (folder / f"big.{language}").open("w") as file:
            file.writelines(f"{rng.choice(lines)} {rng.choice(lines)}\n" for _ in range(pairs))


def measure(prefix: str, pairs: int) -> list[object]:
    with TemporaryDirectory() as temporary:
        generate(prefix, pairs, folder := Path(temporary))
        options = ["--train", folder / "big", "--from", "en", "--to", "de", "--out", folder / "run"]
        started, peak = time.perf_counter(), 0
        with subprocess.Popen([sys.executable, "-m", "latentmt", "train", *options]) as training:
            # The teacher's curves appear after its first steps.
            while training.poll() is None and not any(folder.glob("run/teacher/events.*")):
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, psutil.Process(training.pid).memory_info().rss)
                time.sleep(0.05)
            assert training.poll() is None, "Training ended early."
            training.terminate()
        return [f"{pairs:,}", f"{time.perf_counter() - started:.0f}", f"{peak / 1e9:.2f}"]


if __name__ == "__main__":
    most = int(sys.argv[2]) if sys.argv[2:] else 4_500_000
    print_table(
        ["Pairs", "Seconds", "Peak GB"], [measure(sys.argv[1], pairs) for pairs in (most // 10, most)]
    )
