"""Memory, start-up time, and the int8 rate that one pass reaches.

python benchmarks/footprint.py MODEL TEST
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from common import best_seconds, peak_megabytes, print_table, processor

from latentmt.evaluation.baselines import convert
from latentmt.evaluation.pairs import read_test_set
from latentmt.evaluation.systems import Systems
from latentmt.model.folder import ModelFolder
from latentmt.translator.own_model import text_pipeline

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


def memory_and_start(model: ModelFolder, sources: list[str], scratch: Path) -> None:
    (text := scratch / "sources.txt").write_text("\n".join(sources))
    convert(model, "teacher", teacher := scratch / "teacher")
    command = [sys.executable, "-m", "latentmt", "translate", "-m", model.path]
    lines = {
        "latentmt translate": [*command, "-i", text],
        "CTranslate2, bare": [
            sys.executable,
            "-c",
            BARE_CTRANSLATE2,
            teacher,
            model.file("subwords.model"),
            text,
        ],
    }
    print_table(
        ["The whole file", "Peak memory, MB"],
        [[name, f"{peak_megabytes(line):.0f}"] for name, line in lines.items()],
    )
    starts = [*command, sources[0]], [sys.executable, "-c", "import numpy, sentencepiece"]
    ours, bare = best_seconds([partial(subprocess.check_output, line) for line in starts], 15)
    print(f"Start to first translation: {1000 * ours:.0f} ms, {ours / bare:.2f} times the bare imports.")


def operations(model: ModelFolder, n: int) -> int:
    """Of the layers' products in one pass. The output layer and attention are not counted."""
    shape, layout = model.description.shape, model.description.latent
    m, square = layout.ctc_length(n) if layout.output == "ctc" else n, shape.width**2
    layer = 4 * square + 2 * shape.width * shape.feed_forward
    cross = 2 * square * (m + n) * layout.cross_attention
    return 2 * (layout.encoder_layers * layer * n + layout.decoder_layers * (layer * m + cross))


def int8_rate(model: ModelFolder, sources: list[str]) -> None:
    translate = Systems(model).build("prior").translate
    works = [lambda: [translate([source]) for source in sources], partial(translate, sources)]
    alone, together = best_seconds(works, 5)
    lines = map(text_pipeline(model).prepare, sources)
    total = sum(operations(model, len(sentence)) for line in lines for sentence in line.sentences)
    print(
        f"One pass reaches {total / alone / 1e9:.0f} GOP/s one sentence at a time, "
        f"and {total / together / 1e9:.0f} on the whole file."
    )


if __name__ == "__main__":
    print(f"{processor()}; one thread.\n")
    folder = ModelFolder(sys.argv[1])
    sentences = read_test_set(sys.argv[2], folder)[0]
    with TemporaryDirectory() as temporary:
        memory_and_start(folder, sentences, Path(temporary))
        int8_rate(folder, sentences)
