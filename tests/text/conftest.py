import re

import pytest

from latentmt import Translator
from latentmt.engines.protocol import Candidate
from latentmt.model.folder import ModelFolder
from latentmt.text.lexicon import Lexicon, learn_casing
from latentmt.text.pipeline import TextPipeline
from latentmt.text.subwords import Subwords, train_subwords
from latentmt.text.symbols import Kind, symbol
from latentmt.translator.backend import Backend

# In these tests "[N0]" is the symbol of the first NUMBER, and so on.
LETTERS = dict(zip("1NYHTOCM", Kind, strict=True))
NAMES = {ord(symbol(kind, at)): f"[{letter}{at}]" for letter, kind in LETTERS.items() for at in range(4)}
SENTENCES = [
    "Der Mann sagte, dass der Hund und die Frau heute nach Hause gehen.",
    'Yes. I like dogs, and the quick brown fox jumps over a lazy cat (a big one): 100% "23456789"?',
    "彼は「はい。」と言った。猫が好きです、犬は？",
]


class Model:
    """A pipeline, with the model's side of it in readable text."""

    def __init__(self, subwords, casing, source="en", target="de", max_pieces=40, translations=None):
        self.subwords = subwords
        self.prepare = TextPipeline(
            subwords, Lexicon(casing, subwords, source), source, target, max_pieces, translations
        ).prepare

    def sees(self, text, **options):
        sentences = self.prepare(text, **options).sentences
        return [self.subwords.decode(pieces).translate(NAMES) for pieces in sentences]

    def pieces(self, output):
        return self.subwords.encode(
            re.sub(r"\[(.)(\d)\]", lambda name: symbol(LETTERS[name[1]], int(name[2])), output)
        )

    def answers(self, text, *outputs, **options):
        return self.prepare(text, **options).restore(list(map(self.pieces, outputs)))

    def copies(self, text, **options):
        line = self.prepare(text, **options)
        return line.restore(line.sentences)[0]


@pytest.fixture(scope="session")
def packaged():
    """Makes a model with the packaged vocabulary and lexicon."""
    folder = ModelFolder(None)
    subwords, casing = folder.subwords(), folder.file("casing.txt")
    return lambda **settings: Model(subwords, casing, **settings)


@pytest.fixture(scope="session")
def model(packaged):
    return packaged()


@pytest.fixture(scope="session")
def scripted(model):
    """Translates with the packaged text layer around a model that gives the listed candidates.

    The script is a list of them for any sentence, or a dictionary from each sentence that may be seen.
    """
    packaged = Translator(cache=0)

    def translate(text, script, **options):
        def answer(pieces):
            seen = model.subwords.decode(pieces).translate(NAMES)
            texts = script[seen] if isinstance(script, dict) else script
            return [Candidate(model.pieces(one), -0.1 * (1 + rank)) for rank, one in enumerate(texts)]

        backend = Backend(lambda batch: list(map(answer, batch)), batch_pieces=100, candidates=8)
        return packaged.with_options(options).with_backend(backend).translate_detailed(text)

    return translate


@pytest.fixture(scope="session")
def subwords(tmp_path_factory):
    path = tmp_path_factory.mktemp("subwords") / "subwords.model"
    path.write_bytes(train_subwords(SENTENCES * 3, size=200, threads=1))
    return Subwords(path)


@pytest.fixture(scope="session")
def small(subwords, tmp_path_factory):
    """Makes a model that has a few words of German, English and Japanese."""
    casing = tmp_path_factory.mktemp("casing") / "casing.txt"
    casing.write_text(learn_casing(SENTENCES), encoding="utf-8")
    return lambda source, target: Model(subwords, casing, source, target, 60)
