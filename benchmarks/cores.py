"""The command on one core and on all, start-up included: a file, and one sentence on standard input.

python benchmarks/cores.py SOURCES.txt [MODEL]
"""

import subprocess
import sys
from functools import partial
from pathlib import Path

from common import best_seconds, print_table, processor


def main(path: str, model: str = "starter") -> None:
    command, rows = [sys.executable, "-m", "latentmt", "translate", "-m", model], []
    whole = Path(path).read_bytes()
    for name, text, rounds in (("The file", whole, 3), ("One sentence", whole.partition(b"\n")[0], 15)):
        outputs: set[bytes] = set()

        def run(*options: str, text: bytes = text, outputs: set[bytes] = outputs) -> None:
            outputs.add(
                subprocess.run([*command, *options], input=text, capture_output=True, check=True).stdout
            )

        one, every = best_seconds([partial(run, "--threads", "1"), run], rounds)
        rows.append([name, f"{one:.2f}", f"{every:.2f}", f"{one / every:.2f}×", len(outputs) == 1])
    print(processor())
    print_table(["Input", "Seconds, one core", "Seconds, by default", "Gain", "Same output"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
