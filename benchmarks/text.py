"""How many slots the packaged model places by itself, and how translating scales with the lines.

python benchmarks/text.py SOURCES.txt...
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import peak_megabytes, print_table

from latentmt import Translator


def slot_row(path: Path) -> list[object]:
    results = Translator().translate_detailed(path.read_text().split("\n"))
    slots, repaired = sum(result.slots for result in results), sum(result.repaired for result in results)
    return [Path(*path.parts[-2:]), slots, f"{1 - repaired / slots:.1%}" if slots else ""]


def scale_row(path: Path, copies: int) -> list[object]:
    with TemporaryDirectory() as folder:
        (text := Path(folder) / "text.txt").write_bytes(data := path.read_bytes() * copies)
        started = time.perf_counter()
        memory = peak_megabytes([sys.executable, "-m", "latentmt", "translate", "-i", text])
        return [data.count(b"\n"), f"{time.perf_counter() - started:.1f}", f"{memory:.0f}"]


if __name__ == "__main__":
    paths = list(map(Path, sys.argv[1:]))
    print_table(["Text", "Slots", "Placed without repair"], map(slot_row, paths))
    print_table(["Lines", "Seconds", "Peak MB"], [scale_row(paths[0], copies) for copies in (3, 30)])
