"""Where one pass pulls ahead: by model size and sentence length, with random weights and a forced length.

python benchmarks/capacity.py PLOT.png
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import ctranslate2
import numpy as np
from common import best_seconds, print_table, processor
from matplotlib.figure import Figure

from latentmt.architecture import Depth, LatentLayout
from latentmt.decoding.beam_search import greedy
from latentmt.engines.ctranslate.transformer_conversion import convert_transformer, write_vocabulary_map
from latentmt.engines.native.autoregressive import NativeTransformer, Steps
from latentmt.engines.native.student import NativeEngine
from latentmt.engines.torch_networks import build_network
from latentmt.model.description import Description
from latentmt.model.design import VocabularyLayout
from latentmt.model.folder import ModelFolder, write_description
from latentmt.model.shortlist import Shortlist
from latentmt.schema import narrowed
from latentmt.training.finishing.model_writer import write_int8_weights
from latentmt.training.recipe import load_recipe

SIZES = {
    "d = 128, 3 + 3, our decoder 2": ("small", {}),
    "d = 256, 6 + 6": ("iwslt16-de-en", {"latent.output": "ctc"}),
    "d = 512, 6 + 6": ("base", {}),
    "d = 512, 6 + 6, our decoder 2": ("base", {"latent.decoder_layers": 2}),
}
LENGTHS, LENGTH = (2, 5, 15, 30, 60), 30
OPPONENTS = ("Greedy, on our kernels", "Greedy, CTranslate2", "Beam 3, CTranslate2")


class Contest:
    """A student and a teacher of one recipe, with the same random shortlist."""

    def __init__(self, name: str, changes: dict[str, object], folder: Path) -> None:
        recipe, self.random = load_recipe(name, changes), np.random.default_rng(0)
        self.pieces = pieces = recipe.subwords.size
        self.rounds = 2048 // recipe.shape.width  # short timings are the noisiest
        joint = VocabularyLayout(pieces)
        layouts = narrowed(Depth, recipe.teacher), narrowed(LatentLayout, recipe.latent)
        description = Description("en", "de", joint, joint, max(LENGTHS), recipe.shape, *layouts)
        networks = {name: build_network(name, description) for name in ("teacher", "latent")}
        per_piece = self.random.integers(100, pieces, (pieces, recipe.shortlist.per_piece), np.uint16)
        shortlist = Shortlist(np.arange(4, 4 + recipe.shortlist.common, dtype=np.uint16), per_piece)
        write_int8_weights(folder, networks)
        shortlist.save(folder)
        write_description(folder, description)
        model, vocabulary = ModelFolder(folder), list(map(str, range(pieces)))
        self.student, self.teacher = NativeEngine(model), NativeTransformer(model, "teacher")
        convert_transformer(networks["teacher"], vocabulary, folder / "converted")
        write_vocabulary_map(shortlist, vocabulary, folder / "converted")
        self.converted = ctranslate2.Translator(str(folder / "converted"), intra_threads=1)

    def one_pass(self, sentence: list[int]) -> None:
        source = self.student.encode([sentence])
        self.student.decode(source, source.mean)

    def on_our_kernels(self, sentence: list[int]) -> None:
        (((_, written, _),),) = greedy(Steps(self.teacher, [sentence], 1), [len(sentence)])
        assert len(written) == len(sentence)

    def on_ctranslate2(self, beam: int, sentence: list[int]) -> None:
        lengths = {"min_decoding_length": len(sentence), "max_decoding_length": len(sentence)}
        self.converted.translate_batch([list(map(str, sentence))], beam_size=beam, use_vmap=True, **lengths)

    def seconds(self, length: int) -> list[float]:
        """One pass's, then the opponents'. A first call in each turn fills the caches."""
        sentence = self.random.integers(100, self.pieces, length).tolist()
        systems = self.one_pass, self.on_our_kernels, *(partial(self.on_ctranslate2, beam) for beam in (1, 3))
        return best_seconds([partial(system, sentence) for system in systems for _ in range(2)], self.rounds)[
            1::2
        ]


def main(path: Path) -> None:
    figure, rows = Figure((12, 3.8), layout="constrained"), []
    figure.suptitle(
        f"Speed-up of one pass, on one thread. Random weights, forced length. {processor()}", fontsize=10
    )
    plots = figure.subplots(1, len(OPPONENTS), sharey=True)
    for label, size in SIZES.items():
        with TemporaryDirectory() as folder:
            seconds = np.array(list(map(Contest(*size, Path(folder)).seconds, LENGTHS)))
        ratios, at = seconds[:, 1:] / seconds[:, :1], LENGTHS.index(LENGTH)
        for axes, own in zip(plots, ratios.T, strict=True):
            axes.plot(LENGTHS, own, "o-", label=label)
        rows.append([label, f"{1000 * seconds[at, 0]:.1f}", *(f"{ratio:.1f}×" for ratio in ratios[at])])
    for axes, opponent in zip(plots, OPPONENTS, strict=True):
        axes.axhline(1, color="black", linewidth=0.8)
        axes.set(title=opponent, xlabel="tokens", ylim=(0, None))
        axes.grid(alpha=0.3)
    plots[0].set_ylabel("times faster")
    plots[0].legend(fontsize="small")
    figure.savefig(path, dpi=100)
    print_table([f"{LENGTH} tokens", "One pass, ms", *OPPONENTS], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
