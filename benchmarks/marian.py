"""A model that Marian trained, written as Firefox's files, on Marian, on fxtranslate and on our kernels.

python benchmarks/marian.py PYTHON MODEL.npz VOCABULARY.spm TRAIN TEST OUT

PYTHON is an interpreter that has pymarian and fxtranslate. TRAIN and TEST are prefixes of .en and .de files,
and the shortlist is counted from TRAIN. OUT gets Firefox's files. Every search is greedy.
"""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import sentencepiece
from common import print_table
from marian_arithmetic import PlainModel

from latentmt import Translator
from latentmt.evaluation.scoring import Scorer
from latentmt.model.folder import ModelFolder
from latentmt.model.importers.firefox import import_firefox
from latentmt.model.vocabulary_files import bytes_of, text_of
from latentmt.translator.imported_model import ImportedModel

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.model.importers.firefox_models import model_bytes, shortlist_bytes

WEIGHTS, VOCABULARY, SHORTLIST = "model.ende.intgemm.alphas.bin", "vocab.ende.spm", "lex.50.50.ende.s2t.bin"
LISTED, SAMPLE = 50, 100
MARIAN = """import sys, pymarian
model, vocabulary = sys.argv[1:]
options = f"-m {model} -v {vocabulary} {vocabulary} -b 1 --n-best --cpu-threads 1 --mini-batch 32 --quiet"
print(*pymarian.Translator(options).translate(sys.stdin.read().splitlines()), sep="\\n")"""
FXTRANSLATE = """import sys, fxtranslate
model, vocabulary, *shortlist = (open(name, "rb").read() for name in sys.argv[1:])
translator = fxtranslate.Translator(model, vocabulary, vocabulary, *shortlist)
print(*map(translator.translate, sys.stdin.read().splitlines()), sep="\\n")"""


def lines(path: str) -> list[str]:
    return Path(path).read_text().splitlines()


def counted_shortlist(vocabulary: str, train: str) -> bytes:
    """Each source piece lists the target pieces that go with it most, by Dice's coefficient."""
    processor = sentencepiece.SentencePieceProcessor(vocabulary)
    together, alone = np.zeros((len(processor),) * 2, np.float32), np.zeros((2, len(processor)), np.float32)
    for pair in zip(*(processor.encode(lines(f"{train}.{code}")) for code in ("en", "de")), strict=True):
        together[np.ix_(*pair)] += 1
        alone[0, pair[0]] += 1
        alone[1, pair[1]] += 1
    dice = together / (alone[0, :, None] + alone[1] + 1)
    # The commonest pieces come first in a vocabulary, after any bytes.
    first = LISTED + sum(map(processor.is_byte, range(len(processor))))
    return shortlist_bytes(np.argsort(-dice)[:, :LISTED].tolist(), first)


def main(python: str, npz: str, vocabulary: str, train: str, test: str, out: str) -> None:
    sources, scorer, files = lines(f"{test}.en"), Scorer(lines(f"{test}.de"), "de"), Path(out)

    def outside(script: str, *arguments: str | Path) -> list[str]:
        text = "\n".join(sources)
        return subprocess.check_output([python, "-c", script, *arguments], input=text, text=True).splitlines()

    def fxtranslate(*shortlist: Path) -> list[str]:
        """It leaves byte pieces as <0xC3><0x84>, which is not held against it."""
        written = outside(FXTRANSLATE, files / WEIGHTS, vocabulary, *shortlist)
        return [text_of(map(bytes_of, re.split(r"(<0x..>)", line))) for line in written]

    def ours(with_text_layer: bool = False) -> list[str]:
        with TemporaryDirectory() as scratch:
            import_firefox(files, Path(scratch), "en", "de")
            if with_text_layer:
                return Translator(scratch).translate(sources)
            return [own[0].text for own in ImportedModel(ModelFolder(scratch), 1).search(sources, 1)]

    def pieces(texts: list[str]) -> list[list[int]]:
        return processor.encode(texts[:SAMPLE], add_eos=True)

    tensors, processor = dict(np.load(npz)), sentencepiece.SentencePieceProcessor(vocabulary)
    settings = tensors.pop("special:model.yml").tobytes().rstrip(b"\0").decode()
    heads = int(re.findall(r"transformer-heads: (\d+)", settings)[0])
    marian = [line.split(" ||| ") for line in outside(MARIAN, npz, vocabulary) if line]
    texts, scores, rows = [one[1] for one in marian], [float(one[3]) for one in marian], []
    for positions in ("sinusoids", "marian_sinusoids"):
        plain = PlainModel(tensors, heads, positions)
        found = list(map(plain.log_probability, pieces(sources), pieces(texts)))
        rows.append([positions, f"{np.median(np.abs(np.subtract(found, scores[:SAMPLE]))):.5f}"])
    print_table(["Position codes, in float32", "Median distance from Marian's scores, nats"], rows)

    # fxtranslate needs a fixed scale for each matrix's input, as Firefox's files have.
    plain.largest_inputs.clear()
    list(map(plain.log_probability, pieces(lines(f"{train}.en")), pieces(lines(f"{train}.de"))))
    input_scales = {
        f"{name}_QuantMultA": np.full((1, 1), 127 / most) for name, most in plain.largest_inputs.items()
    }
    files.mkdir(parents=True, exist_ok=True)
    (files / SHORTLIST).unlink(missing_ok=True)
    (files / WEIGHTS).write_bytes(model_bytes(tensors | input_scales, settings))
    (files / VOCABULARY).write_bytes(Path(vocabulary).read_bytes())
    outputs = {
        "Marian, float32": texts,
        "fxtranslate": fxtranslate(),
        "Our kernels": ours(),
    }
    (files / SHORTLIST).write_bytes(counted_shortlist(vocabulary, train))
    outputs |= {
        "fxtranslate, shortlist": fxtranslate(files / SHORTLIST),
        "Our kernels, shortlist": ours(),
        "The same, with our text layer": ours(with_text_layer=True),
    }
    rows = [
        [name, f"{scorer.bleu(own):.2f}", f"{np.mean(np.equal(own, texts)):.0%}"]
        for name, own in outputs.items()
    ]
    print_table([test, "BLEU", "Lines that equal Marian's"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
