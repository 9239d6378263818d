"""What text handling costs, how many slots the packaged model places by itself, and how both scale.

python benchmarks/text.py SOURCES.txt...
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from common import peak_megabytes, print_table

from latentmt import Translator
from latentmt.translator.backend import Backend

HOSTILE = [
    "a",
    "a ",
    "Ab. ",
    "1 ",
    "(",
    '"a ',
    "<",
    "<b>a ",
    "{",
    "`a",
    "%",
    "*a ",
    "[a ",
    "&a;",
    "é\u0301",
    "猫。",
]


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least processor time of several runs."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def text_row(translator: Translator, path: Path) -> list[object]:
    """One sentence a call. The text's time is that of the same calls with the model's answers replayed."""
    lines = path.read_text(encoding="utf-8").splitlines()
    backend, answers = translator.request.route.backend, {}

    def replayed(sentences: list[list[int]]) -> list:
        return [
            answers.get(key := tuple(one)) or answers.setdefault(key, backend([one])[0]) for one in sentences
        ]

    replaying = translator.with_backend(Backend(replayed, backend.batch_pieces))
    whole, text = (
        seconds(lambda one=one: [*map(one.translate, lines)], 3) for one in (translator, replaying)
    )
    results = replaying.translate_detailed(lines)
    slots, repaired = sum(result.slots for result in results), sum(result.repaired for result in results)
    placed = f"{1 - repaired / slots:.1%}" if slots else ""
    return [Path(*path.parts[-2:]), f"{1e6 * text / len(lines):.0f}", f"{text / whole:.1%}", slots, placed]


def hostile_row(translator: Translator, unit: str, length: int = 2_000_000) -> list[object]:
    """Both ways through the text layer, around a model that copies."""

    def handle(characters: int) -> None:
        (line,) = translator.request.prepared([unit * (characters // len(unit))])
        line.restore(line.sentences)

    tenth, whole = seconds(partial(handle, length // 10)), seconds(partial(handle, length))
    return [f"`` {unit} ``", f"{whole:.2f}", f"{whole / tenth:.1f}"]


def scale_row(path: Path, copies: int) -> list[object]:
    with TemporaryDirectory() as folder:
        (text := Path(folder) / "text.txt").write_bytes(data := path.read_bytes() * copies)
        started = time.perf_counter()
        memory = peak_megabytes([sys.executable, "-m", "latentmt", "translate", "-i", text, "--cache", "0"])
        return [data.count(b"\n"), f"{time.perf_counter() - started:.1f}", f"{memory:.0f}"]


if __name__ == "__main__":
    paths, translator = list(map(Path, sys.argv[1:])), Translator(cache=0)
    print_table(
        ["Text", "Text handling, µs a line", "Share of the time", "Slots", "Placed without repair"],
        [text_row(translator, path) for path in paths],
    )
    print_table(["Lines", "Seconds", "Peak MB"], [scale_row(paths[0], copies) for copies in (3, 30)])
    print_table(
        ["2,000,000 characters of", "Seconds", "Times a tenth of them"],
        [hostile_row(translator, unit) for unit in HOSTILE],
    )
