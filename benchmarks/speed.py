"""A model against its own teacher and its shallow baseline on CTranslate2, text in to text out.

python benchmarks/speed.py MODEL TEST
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import fmean, median, quantiles
from tempfile import TemporaryDirectory

import numpy as np
from common import best_seconds, peak_megabytes, print_table, processor

from latentmt import Translator
from latentmt.engines.folder import STUDENT_WEIGHTS, ModelFolder
from latentmt.engines.onnx import open_session
from latentmt.evaluation.run import read_test_set
from latentmt.evaluation.scoring import Scorer
from latentmt.evaluation.systems import Lines, Systems
from latentmt.evaluation.timing import one_at_a_time
from latentmt.training.export.builder import FLOAT, Graph, WeightFile
from latentmt.training.export.layers import int8_product

BATCH_SIZES = (8, 16, 32, 64, 128)
ROUNDS = 5
# The least that translating with CTranslate2 takes. It would import PyTorch if it could.
BARE_CTRANSLATE2 = """
import sys; sys.modules.update(torch=None, transformers=None)
import ctranslate2, sentencepiece
model = ctranslate2.Translator(sys.argv[1], intra_threads=1)
subwords = sentencepiece.SentencePieceProcessor(sys.argv[2])
for line in open(sys.argv[3]):
    (result,) = model.translate_batch([subwords.encode(line, out_type=str)], beam_size=1)
    print(subwords.decode(result.hypotheses[0]))
"""


class Benchmark:
    def __init__(self, model: ModelFolder, test: str, scratch: Path) -> None:
        self.model, self.scratch, self.systems = model, scratch, Systems(model)
        self.sources, references = read_test_set(test, model)
        self.scorer = Scorer(references, model.description.target_language)
        self.prior = self.systems.build("prior").translate
        networks = [name for name in ("teacher", "shallow") if model.has_weights(name)]
        self.engines = {name: self.systems.autoregressive(name) for name in networks}

    def opponent(self, network: str, beam: int, shortlist: bool, batch_size: int = 1) -> tuple[str, Lines]:
        name = f"{network}, {f'beam {beam}' if beam > 1 else 'greedy'}{', shortlist' * shortlist}"
        search = partial(self.engines[network].search, beam=beam, batch_size=batch_size, shortlist=shortlist)
        return name, self.systems.on_text(search)

    def settings(self) -> list[tuple[str, int, bool]]:
        searches = [("teacher", 3), *((network, 1) for network in self.engines)]
        return [(*search, shortlist) for search in searches for shortlist in (False, True)]

    def alone(self) -> float:
        """Returns one pass's mean time, in seconds."""
        ours = [name for name in ("prior", "score", "delta", "search") if name in self.systems.names()]
        systems = {name: self.systems.build(name).translate for name in ours}
        systems |= dict(self.opponent(*setting) for setting in self.settings())
        timings = dict(zip(systems, one_at_a_time(list(systems.values()), self.sources), strict=True))
        one_pass, rows = fmean(timings["prior"].milliseconds), []
        for name, timed in timings.items():
            times = timed.milliseconds
            figures = fmean(times), median(times), quantiles(times, n=100)[-1], fmean(times) / one_pass
            rows.append(
                [name, f"{self.scorer.bleu(timed.outputs):.1f}", *(f"{figure:.2f}" for figure in figures)]
            )
        print_table(
            ["One sentence at a time", "BLEU", "Mean ms", "Median", "99th percentile", "Mean ÷ prior's"], rows
        )
        return one_pass / 1000

    def whole_file(self) -> None:
        two_threads = Translator(self.model.path, threads=2)
        systems = {"prior": self.prior, "prior, 2 threads": partial(two_threads.translate, refine="none")}
        for setting in self.settings():
            sizes = {size: self.opponent(*setting, size) for size in BATCH_SIZES}
            best = min(sizes, key=lambda size: best_seconds([partial(sizes[size][1], self.sources)], 1))
            systems[f"{sizes[best][0]}, batches of {best}"] = sizes[best][1]
        seconds = best_seconds([partial(translate, self.sources) for translate in systems.values()], ROUNDS)
        rows = [
            [
                name,
                f"{self.scorer.bleu(translate(self.sources)):.1f}",
                f"{len(self.sources) / taken:,.0f}",
                f"{taken / seconds[0]:.2f}",
            ]
            for (name, translate), taken in zip(systems.items(), seconds, strict=True)
        ]
        print_table(["The whole file", "BLEU", "Sentences/s", "Time ÷ prior's"], rows)

    def footprint(self) -> None:
        text, subwords = self.scratch / "sources.txt", self.model.file("subwords.model")
        text.write_text("\n".join(self.sources))
        command = [sys.executable, "-m", "latentmt", "translate", "-m", self.model.path]
        needed = STUDENT_WEIGHTS, "score_pass.onnx"
        found = {"latentmt translate": ([*command, "-i", text], list(map(self.model.file, needed)))}
        for network in self.engines:
            self.systems.convert(network, folder := self.scratch / network)
            found[network] = (
                [sys.executable, "-c", BARE_CTRANSLATE2, folder, subwords, text],
                [folder / "model.bin"],
            )
        rows = [
            [name, f"{peak_megabytes(line):.0f}", f"{sum(path.stat().st_size for path in files) / 1e6:.1f}"]
            for name, (line, files) in found.items()
        ]
        print_table(["Footprint", "Peak memory, MB", "Network on disk, MB"], rows)
        starts = [*command, self.sources[0]], [sys.executable, "-c", "import onnxruntime, sentencepiece"]
        ours, bare = best_seconds([partial(subprocess.check_output, line) for line in starts], 7)
        print(f"Start to first translation: {1000 * ours:.0f} ms, {ours / bare:.2f} times the bare imports.")

    def shares(self, one_pass_seconds: float) -> None:
        pipeline, subwords = self.model.pipeline(), self.model.subwords()
        lines = list(map(pipeline.prepare, self.sources))
        outputs = [subwords.encode(text) for text in self.prior(self.sources)]

        def handle_text() -> None:
            for source, output in zip(self.sources, outputs, strict=True):
                line = pipeline.prepare(source)
                line.restore([output] * len(line.sentences))

        (handling,) = best_seconds([handle_text], ROUNDS)
        print(
            f"Text handling, subwords included: {handling / len(lines) / one_pass_seconds:.1%} of one pass."
        )
        operations = sum(self._int8_operations(len(one)) for line in lines for one in line.sentences) / len(
            lines
        )
        reached, peak = operations / one_pass_seconds, self._int8_peak()
        print(
            f"int8: {reached / 1e9:.0f} of a measured peak of {peak / 1e9:.0f} GOP/s, {reached / peak:.0%}."
        )

    def _int8_operations(self, n: int) -> int:
        shape, layout = self.model.description.shape, self.model.description.latent
        m, square = layout.ctc_length(n) if layout.output == "ctc" else n, shape.width**2
        layer = 4 * square + 2 * shape.width * shape.feed_forward
        cross = 2 * square * (m + n) * layout.cross_attention
        return 2 * (layout.encoder_layers * layer * n + layout.decoder_layers * (layer * m + cross))

    def _int8_peak(self) -> float:
        """The rate of one large product in the same runtime."""
        size, graph = 1024, Graph(WeightFile(self.scratch / "peak.bin"))
        matrix = np.random.default_rng(0).standard_normal((size, size), np.float32)
        graph.output("y", int8_product(graph, graph.input("x", FLOAT, size, size), matrix), FLOAT)
        graph.save(self.scratch / "peak.onnx")
        session = open_session(self.scratch / "peak.onnx")
        return 2 * size**3 / best_seconds([partial(session.run, None, {"x": matrix})], 20)[0]


if __name__ == "__main__":
    print(f"{processor()}; one thread unless stated.\n")
    with TemporaryDirectory() as temporary:
        benchmark = Benchmark(ModelFolder(sys.argv[1]), sys.argv[2], Path(temporary))
        one_pass = benchmark.alone()
        benchmark.whole_file()
        benchmark.footprint()
        benchmark.shares(one_pass)
