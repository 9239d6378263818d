"""The time and memory that a large translation memory takes to load, made from a corpus's sentences.

python benchmarks/memory.py CORPUS [ENTRIES]
"""

import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import peak_megabytes, processor

from latentmt.corpus.readers import read_pairs


def main(corpus: str, entries: str = "1000000") -> None:
    pairs, rng = list(read_pairs(corpus, "en", "de")), random.Random(0)
    words = sorted(
        {word for source, _ in pairs for word in source.split() if word.isalpha() and word.islower()}
    )
    with TemporaryDirectory() as folder:
        prefix = Path(folder) / "memory"
        with prefix.with_suffix(".en").open("w") as sources, prefix.with_suffix(".de").open("w") as targets:
            for number in range(int(entries)):
                # A word makes the entry differ from the others, and every fifth has a span too.
                (source, target), added = rng.choice(pairs), rng.choice(words) + ("" if number % 5 else " %s")
                print(added, source[:1].lower() + source[1:], file=sources)
                print(added, target, file=targets)
        started = time.perf_counter()
        memory = peak_megabytes([sys.executable, "-m", "latentmt", "translate", "--memory", prefix, "Hello."])
        seconds = time.perf_counter() - started
    print(f"{processor()}: {int(entries):,} entries take {seconds:.0f} s and {memory:.0f} MB.")


if __name__ == "__main__":
    main(*sys.argv[1:])
