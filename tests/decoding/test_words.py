import random
import shutil
from dataclasses import replace
from string import ascii_lowercase

import numpy as np
import pytest

from latentmt import LatentMTError, Translator
from latentmt.architecture import SearchWeights
from latentmt.corpus.store import TokenStore, write_store
from latentmt.decoding.lattice_search import LatticeSearch
from latentmt.engines.native.library import kernels
from latentmt.engines.protocol import Lattice
from latentmt.exporting.word_filter import learn_words
from latentmt.model.folder import ModelFolder, write_description
from latentmt.model.ngrams import Ngrams

SPECIAL = ["<pad>", "<unk>", "<s>", "</s>", "<blank>", "<mask>"]
PIECES = [*SPECIAL, "▁Hilf", "▁hi", "▁Hil", "lfe", "fe", "ilfe", "▁", "-", "▁3", "▁क", "ि", *ascii_lowercase]


def learnt(folder, texts, earlier=None):
    write_store(folder, (([6], [*map(PIECES.index, text)]) for text in texts))
    return learn_words(TokenStore(folder), PIECES, earlier)


def chooser(words, cost=2):
    search = LatticeSearch(kernels(), Ngrams.empty(len(PIECES)), words, SearchWeights(0, 0, cost))

    def chosen(lattice):
        """Positions are parted by spaces. In "a|b", a is likelier by one nat."""
        rows = [[*row.split("|"), "<pad>"][:2] for row in lattice.split()]
        pieces = np.array([[[*map(PIECES.index, row)] for row in rows]])
        scores = np.where(pieces, [-0.5, -1.5], -np.inf)
        (found,) = search(Lattice.unpadded(pieces, scores, np.array([len(rows)])), 8)
        return "".join(PIECES[piece] for piece in found[0].pieces)

    return chosen


@pytest.mark.parametrize(
    ("lattice", "without", "expected"),
    [
        ("▁Hilf ilfe|e", "▁Hilfilfe", "▁Hilfe"),
        ("▁Hilf ilfe|e ▁3", "▁Hilfilfe▁3", "▁Hilfe▁3"),
        ("▁Hilf <blank>|e - a", "▁Hilf-a", "▁Hilfe-a"),
        ("▁3 ▁hi fe|lfe", "▁3▁hife", "▁3▁hilfe"),
        ("▁ h i l f x|e", "▁hilfx", "▁hilfe"),
        ("▁क <blank>|ि", "▁क", "▁कि"),
        ("▁Hilf x|y", "▁Hilfx", "▁Hilfx"),
    ],
    ids=["last", "before a space", "before a hyphen", "other case", "other pieces", "vowel sign", "no rival"],
)
def test_a_word_of_the_references_beats_one_that_does_not_exist(tmp_path, lattice, without, expected):
    words = learnt(tmp_path / "pairs", [["▁Hil", "fe", "-", "a"], ["▁क", "ि"]])
    assert (chooser(words, 0)(lattice), chooser(words)(lattice)) == (without, expected)


def test_a_growing_filter_keeps_its_words_and_admits_few_others(tmp_path):
    rng = random.Random(0)
    old, new, others = (["".join(rng.sample(ascii_lowercase, 7)) for _ in range(n)] for n in (50, 1000, 1000))
    earlier = learnt(tmp_path / "old", old)
    chosen = chooser(learnt(tmp_path / "new", new, earlier))

    def is_known(word):
        return chosen(f"{' '.join(word[:-1])} <blank>|{word[-1]}") == word

    shares = [np.mean([*map(is_known, words)]) for words in (old, new, others)]
    assert shares == pytest.approx([1, 1, 0], abs=0.05)  # the rival is admitted as often as the others are


def test_a_filter_of_an_impossible_size_is_refused(ctc_run, tmp_path):
    model = ModelFolder(shutil.copytree(ctc_run / "model", tmp_path / "model"))
    model.words()._replace(cells=np.zeros(3, np.uint32)).save(model.path)
    write_description(model.path, replace(model.description, search=SearchWeights(0, 0, 2)))
    with pytest.raises(LatentMTError, match=r"words\.bin is damaged"):
        Translator(model.path).translate("The cat sees the dog.", beam=4)
