"""The speed-up against model size, sentence length and threads, with random weights and a forced length.

python benchmarks/capacity.py PLOT.png
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import ctranslate2
import numpy as np
from common import best_seconds, print_table, processor
from matplotlib.figure import Figure

from latentmt.engines.ctranslate import convert_transformer, write_vocabulary_map
from latentmt.engines.onnx import open_session
from latentmt.engines.shortlist import Shortlist
from latentmt.models.latent import LatentModel
from latentmt.models.transformer import Transformer
from latentmt.training.export.graphs import write_graphs
from latentmt.training.recipe import load_recipe

SIZES = {
    "d = 128, 3 + 3": ("small", {}),
    "d = 256, 6 + 6": ("iwslt16-de-en", {"latent.output": "ctc"}),
    "d = 512, 6 + 6": ("base", {}),
    "d = 512, our decoder 2": ("base", {"latent.decoder_layers": 2}),
}
LENGTHS, LENGTH = (5, 15, 30, 60), 30
THREADS, FILE_SENTENCES = (1, 2), 64
OPPONENTS = {"beam 3": (3, True), "greedy": (1, True), "beam 3, no shortlist": (3, False)}


class Contest:
    """A student and a teacher of one recipe, with the same random shortlist."""

    def __init__(self, name: str, changes: dict[str, object], folder: Path) -> None:
        recipe, self.random = load_recipe(name, changes), np.random.default_rng(0)
        self.pieces, self.converted = recipe.subwords.size, folder / "teacher"
        self.rounds = 2048 // recipe.shape.width  # short timings are the noisiest
        teacher = Transformer(self.pieces, recipe.shape, recipe.teacher)
        student = LatentModel(self.pieces, recipe.shape, recipe.latent).requires_grad_(False)
        per_piece = self.random.integers(self.pieces, size=(self.pieces, recipe.shortlist.per_piece))
        shortlist = Shortlist(
            np.arange(recipe.shortlist.common, dtype=np.uint16), per_piece.astype(np.uint16)
        )
        write_graphs(folder, student, None, teacher, shortlist, max(LENGTHS))
        vocabulary = list(map(str, range(self.pieces)))
        convert_transformer(teacher, vocabulary, self.converted)
        write_vocabulary_map(shortlist, vocabulary, self.converted)
        self.session = open_session(folder / "one_pass.onnx")
        self.engines = {
            count: ctranslate2.Translator(str(self.converted), inter_threads=count, intra_threads=1)
            for count in THREADS
        }

    def ours(self, sentence: np.ndarray) -> None:
        self.session.run(None, {"source": sentence[None]})

    def theirs(self, sentences: np.ndarray, beam: int, shortlist: bool, threads: int = 1) -> None:
        length = sentences.shape[1]
        self.engines[threads].translate_batch(
            sentences.astype(str).tolist(),
            beam_size=beam,
            use_vmap=shortlist,
            max_batch_size=FILE_SENTENCES // max(THREADS),
            min_decoding_length=length,
            max_decoding_length=length,
        )

    def alone(self, length: int) -> list[float]:
        """Seconds for one sentence: ours, then the opponents. A first call in each turn fills the caches."""
        sentences = self.random.integers(100, self.pieces, size=(1, length))
        works = [
            partial(self.ours, sentences[0]),
            *(partial(self.theirs, sentences, *how) for how in OPPONENTS.values()),
        ]
        return best_seconds([work for work in works for _ in range(2)], self.rounds)[1::2]

    def whole_file(self, threads: int) -> float:
        """The speed-up over greedy search in batches."""
        sentences = self.random.integers(100, self.pieces, size=(FILE_SENTENCES, LENGTH))
        theirs = [partial(self.theirs, sentences, 1, shortlist, threads) for shortlist in (False, True)]
        with ThreadPoolExecutor(threads) as pool:
            ours, *others = best_seconds(
                [lambda: list(pool.map(self.ours, sentences)), *theirs], self.rounds // 4
            )
        return min(others) / ours


def main(path: Path) -> None:
    figure = Figure((12, 3.8), layout="constrained")
    figure.suptitle(
        f"Speed-up of one pass over CTranslate2. Random weights, forced length. {processor()}", fontsize=10
    )
    by_size, by_length, by_threads = figure.subplots(1, 3)
    rows, at_length = [], []
    for label, size in SIZES.items():
        with TemporaryDirectory() as folder:
            contest = Contest(*size, Path(folder))
            seconds = {length: np.array(contest.alone(length)) for length in LENGTHS}
            in_batches = list(map(contest.whole_file, THREADS))
        at_length.append(seconds[LENGTH][1:] / seconds[LENGTH][0])
        by_length.plot(LENGTHS, [beam / ours for ours, beam, *_ in seconds.values()], "o-", label=label)
        by_threads.plot(THREADS, in_batches, "o-", label=label)
        rows.append(
            [
                label,
                f"{1000 * seconds[LENGTH][0]:.1f}",
                *(f"{ratio:.1f}×" for ratio in [*at_length[-1], *in_batches]),
            ]
        )
    names = [label.replace(", ", "\n") for label in SIZES]
    for label, ratios, style in zip(OPPONENTS, np.transpose(at_length), ("ks-", "k^--", "kx:"), strict=True):
        by_size.plot(names, ratios, style, label=label)
    by_size.set(title=f"One sentence of {LENGTH} tokens", ylabel="times faster")
    by_length.set(title="One sentence, against beam 3", xlabel="tokens")
    by_threads.set(title="A file, against greedy in batches", xlabel="threads", xticks=THREADS)
    for axes in figure.axes:
        axes.set_ylim(bottom=0)
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    figure.savefig(path, dpi=100)
    print_table(
        [f"{LENGTH} tokens", "Our ms", *OPPONENTS, *(f"A file, threads: {count}" for count in THREADS)], rows
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
