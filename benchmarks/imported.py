"""Imported models on our kernels against other engines, text in to text out, on one thread.

python benchmarks/imported.py NEWS FIREFOX_FILES [--only firefox t5 opus] [--keep FOLDER] [--processor-time]
python benchmarks/imported.py NEWS --quality HUB_ID... [--lines N]

NEWS is an English-German test set, and FIREFOX_FILES has the vocabulary and the shortlist of Firefox's model
for that pair. It needs the `hub` extra and `fxtranslate`.

t5-small runs through our whole text layer, and the opponents through none. The other two models have random
weights, whose words no text layer would pass, so both sides only cut, translate and join, for equal steps.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from common import peak_megabytes, print_table, processor, test_set
from random_shapes import classic_opus, firefox_tiny

from latentmt import Translator
from latentmt.decoding.previewing import add_previews
from latentmt.evaluation.scoring import Scorer
from latentmt.model.folder import ModelFolder
from latentmt.model.importers.cache import imported
from latentmt.translator.imported_model import ImportedModel

System = Callable[[list[str]], list[str]]
T5 = "google-t5/t5-small"
CTRANSLATE2_BATCHES = (32, 96)  # sentences; the faster counts
FILE_ROUNDS = len(CTRANSLATE2_BATCHES)
ALONE, IN_A_FILE = 50, 192  # sentences. Firefox's small model gets three times as many.


class CTranslate2:
    """In int8, from its own converter. With `equal_steps`, a batch writes as many pieces as it reads."""

    def __init__(self, original: str, ours: ModelFolder, keep: Path, equal_steps: bool = False) -> None:
        os.environ.setdefault("CT2_USE_EXPERIMENTAL_PACKED_GEMM", "1")  # faster, on Intel's processors
        import ctranslate2

        if not (folder := keep / f"{Path(original).name}.ctranslate2").exists():
            ctranslate2.converters.TransformersConverter(original).convert(str(folder), quantization="int8")
        self._model = ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=1)
        self._vocabularies, self._equal_steps = ours.vocabularies, equal_steps
        self._numbers = {piece: number for number, piece in enumerate(ours.vocabularies.target.pieces)}

    def __call__(self, sentences: list[str], batch: int = CTRANSLATE2_BATCHES[0]) -> list[str]:
        source, target = self._vocabularies.source, self._vocabularies.target
        inputs = [[source.pieces[at] for at in self._vocabularies.encoder_input(one)] for one in sentences]
        order, outputs = sorted(range(len(inputs)), key=lambda at: len(inputs[at])), {}
        for first in range(0, len(order), batch):
            part = [inputs[at] for at in order[first : first + batch]]
            steps = sum(map(len, part)) // len(part) if self._equal_steps else 2 * len(part[-1]) + 10
            found = self._model.translate_batch(part, beam_size=1, max_decoding_length=steps)
            for at, one in zip(order[first:], found, strict=False):
                outputs[at] = target.decode(
                    [self._numbers.get(piece, target.unknown) for piece in one.hypotheses[0]]
                )
        return [outputs[at] for at in range(len(inputs))]


def without_text_layer(folder: Path, threads: int = 1, steps: Callable[[int], int] | None = None) -> System:
    """`steps` gives the pieces to write for so many read."""
    model = ImportedModel(ModelFolder(folder), threads)

    def translate(sentences: list[str]) -> list[str]:
        return [own[0].text for own in model.search(sentences, 1)]

    return patch("latentmt.decoding.beam_search.longest_output", steps)(translate) if steps else translate


class Race:
    def __init__(self, sources: list[str], clock: Callable[[], float]) -> None:
        self._sources, self._clock = sources, clock
        self.rows: list[list[str]] = []

    def _timed(self, system: System, sentences: list[str]) -> tuple[float, int]:
        started, words = self._clock(), sum(len(one.split()) for one in system(sentences))
        return self._clock() - started, words

    def run(self, name: str, ours: System, on_two: System, opponents: list[System], size: int = 1) -> None:
        """The opponents are one engine's settings for a file. Each sentence's turn has both sides."""
        alone, file = self._sources[: size * ALONE], self._sources[-size * IN_A_FILE :]
        for system in (ours, on_two, opponents[0]):
            system(self._sources[size * ALONE :][:3])
        turns = [[self._timed(system, [one])[0] for system in (ours, opponents[0])] for one in alone]
        our_mean, their_mean = (1000 * sum(side) / len(alone) for side in zip(*turns, strict=True))
        settings = islice(cycle(opponents), FILE_ROUNDS)
        rounds = [[self._timed(system, file) for system in (ours, on_two, other)] for other in settings]
        (one, our_words), (two, _), (theirs, their_words) = map(min, zip(*rounds, strict=True))
        self.rows.append(
            [
                name,
                f"{our_mean:.1f} / {their_mean:.1f}",
                f"{their_mean / our_mean:.1f}x",
                f"{len(file) / one:.0f} / {len(file) / theirs:.0f}",
                f"{theirs / one:.1f}x",
                f"{one / two:.2f}x",
                f"{our_words} / {their_words}",
            ]
        )


def race_firefox(race: Race, published: Path, keep: Path) -> None:
    import fxtranslate

    with TemporaryDirectory(dir=keep) as scratch:
        weights, vocabulary, shortlist = firefox_tiny(published, folder := Path(scratch, "firefox"))
        engine = fxtranslate.Translator(weights, vocabulary, vocabulary, shortlist)
        ours = (without_text_layer(folder, threads, lambda read: 2 * read + 4) for threads in (1, 2))
        opponents = [lambda sentences: list(map(engine.translate, sentences))]  # it has no batches
        race.run(f"Firefox's tiny shape, fxtranslate ({engine.backend()})", *ours, opponents, 3)
        # The text layer rejects random words, after asking again, so this is more work than a real model's.
        command = ["sh", "-c", '"$@" 2>&1 | grep noon', "sh"]
        command += ["env", "PYTHONDONTWRITEBYTECODE=", f"PYTHONPYCACHEPREFIX={scratch}"]  # as once installed
        command += [sys.executable, "-m", "latentmt", "translate", "-m", folder, "The train leaves at noon."]
        seconds = []
        for _ in range(5):
            started = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            seconds.append(time.perf_counter() - started)
        print(
            f"Firefox's shape, a first translation: {min(seconds):.2f} s, {peak_megabytes(command):.0f} MB\n"
        )


def settings_of(engine: CTranslate2) -> list[System]:
    return [partial(engine, batch=batch) for batch in CTRANSLATE2_BATCHES]


def race_t5(race: Race, published: Path, keep: Path) -> None:
    folder = imported(T5, "en", "de", add_previews)
    ours = (Translator(folder, cache=0, threads=threads).translate for threads in (1, 2))
    race.run("t5-small, CTranslate2", *ours, settings_of(CTranslate2(T5, ModelFolder(folder), keep)))


def race_opus(race: Race, published: Path, keep: Path) -> None:
    if not (folder := keep / "opus").exists():
        classic_opus(published, folder)
    ours = (without_text_layer(folder, threads, lambda read: read) for threads in (1, 2))
    engine = CTranslate2(str(folder.with_suffix(".files")), ModelFolder(folder), keep, equal_steps=True)
    race.run("OPUS-MT's shape, CTranslate2", *ours, settings_of(engine))


def quality_row(name: str, sources: list[str], references: list[str], keep: Path) -> list[str]:
    folder, scorer = imported(name, "en", "de", add_previews), Scorer(references, "de")
    systems = without_text_layer(folder), CTranslate2(name, ModelFolder(folder), keep)
    ours, theirs = (scorer.bleu(system(sources)) for system in systems)
    return [name, f"{ours:.2f}", f"{theirs:.2f}", f"{ours - theirs:+.2f}"]


def main() -> None:
    races = {"firefox": race_firefox, "t5": race_t5, "opus": race_opus}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("news")
    parser.add_argument("firefox_files", nargs="?", type=Path)
    parser.add_argument("--only", nargs="+", choices=races, default=races)
    parser.add_argument("--keep", type=Path, help="keep the converted models here, for the next run")
    parser.add_argument("--processor-time", action="store_true", help="for a busy machine; it hides threads")
    parser.add_argument("--quality", nargs="+", help="score these models, greedy and with no text layer")
    parser.add_argument("--lines", type=int, help="of the shuffled test set, for --quality; by default all")
    arguments = parser.parse_args()
    if not arguments.quality and not arguments.firefox_files:
        parser.error("Give FIREFOX_FILES, or --quality.")
    sources, references = (side[: arguments.lines] for side in test_set(arguments.news, ModelFolder()))
    print(f"{processor()}\n")
    with TemporaryDirectory() as scratch:
        (keep := arguments.keep or Path(scratch)).mkdir(exist_ok=True)
        if arguments.quality:
            rows = [quality_row(name, sources, references, keep) for name in arguments.quality]
            print_table([f"BLEU, {len(sources)} lines", "Ours", "CTranslate2, int8", "Difference"], rows)
            return
        race = Race(sources, time.process_time if arguments.processor_time else time.perf_counter)
        for name in arguments.only:
            races[name](race, arguments.firefox_files, keep)
    headings = ["One sentence, ms", "Speed", "A file, sentences/s", "Speed", "Two threads", "Words written"]
    print_table(["Ours / the opponent's", *headings], race.rows)


if __name__ == "__main__":
    main()
