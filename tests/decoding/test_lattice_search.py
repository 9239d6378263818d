import math
import random
from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from latentmt import Translator
from latentmt.architecture import SearchWeights
from latentmt.corpus import kneser_ney
from latentmt.corpus.store import TokenStore, write_store
from latentmt.decoding.lattice_search import LatticeSearch
from latentmt.engines.native.library import kernels
from latentmt.engines.protocol import Lattice, collapse
from latentmt.evaluation.scoring import Scorer
from latentmt.exporting.ngram_table import hash_table
from latentmt.model.ngrams import Ngrams
from latentmt.model.words import Words
from latentmt.text.subwords import BLANK, END
from tests.decoding.everyday import PAIRS

PIECES, WORDS = 16, range(6, 14)  # the last two pieces never occur


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    rng, folder = random.Random(0), tmp_path_factory.mktemp("store") / "pairs"
    phrases = [rng.choices(WORDS, k=rng.randint(1, 4)) for _ in range(25)]
    write_store(folder, (([6], [*rng.choice(phrases), *rng.choice(phrases)]) for _ in range(400)))
    return TokenStore(folder)


def as_function(levels):
    entries = {int(key): rest for level in levels for key, *rest in zip(*level, strict=True)}

    def probability(context, piece):
        key = sum(one << 16 * back for back, one in enumerate(reversed([*context[-3:], piece])))
        if key in entries:
            return entries[key][0]
        return entries.get(key >> 16, (0, 1))[1] * probability(context[-3:][1:], piece)

    return probability


@pytest.mark.parametrize("most", [1, 60, 200, 10**6])
def test_the_probabilities_sum_to_1_however_much_is_pruned(store, most):
    levels = kneser_ney.estimate_ngrams(store, PIECES, most)
    assert sum(len(level.keys) for level in levels) <= max(most, PIECES - 1)
    assert bool(len(levels[-1].keys)) >= (most >= 200)
    probability = as_function(levels)
    seen = [[END, *store[at][1][:cut]] for at in range(10) for cut in range(5)]
    for context in [*seen, [15, 6, 6], [6, 6, 15]]:
        assert sum(probability(context, piece) for piece in range(1, PIECES)) == pytest.approx(1)


def test_more_ngrams_and_more_text_predict_better(store, monkeypatch):
    def log_probability(most):
        probability = as_function(kneser_ney.estimate_ngrams(store, PIECES, most))
        texts = [[END, *target, END] for _, target in store]
        return sum(math.log(probability(text[:at], text[at])) for text in texts for at in range(1, len(text)))

    scores = [log_probability(most) for most in (1, 60, 200, 10**6)]
    assert scores == sorted(set(scores))
    monkeypatch.setattr(kneser_ney, "MOST_PIECES", 300)
    assert scores[0] < log_probability(10**6) < scores[-1]


@pytest.mark.parametrize("seed", range(12))
def test_a_wide_beam_equals_exhaustive_enumeration(store, seed):
    rng, weights = np.random.default_rng(seed), SearchWeights(seed % 3 / 2, 0.3)
    positions, keep = [(3, 4), (6, 2), (1, 5)][seed // 4]  # 64 alignments at most, so none is pruned
    pieces = np.array([rng.choice([BLANK, 6, 7, 8, 15], keep, replace=False) for _ in range(positions)])
    scores = np.log(-np.sort(-rng.dirichlet([4] * keep, positions)))
    paths = defaultdict(float)
    for ranks in product(range(keep), repeat=positions):
        paths[*collapse(pieces[range(positions), ranks].tolist())] += math.exp(
            scores[range(positions), ranks].sum()
        )
    levels = kneser_ney.estimate_ngrams(store, PIECES, 200)
    probability = as_function(levels)

    def whole(output):
        text = [END, *output, END]
        fluency = sum(math.log(probability(text[:at], text[at])) for at in range(1, len(text)))
        fluency -= sum(math.log(probability([], piece)) for piece in output)
        return math.log(paths[output]) + weights.ngram_weight * fluency + weights.bonus * len(output)

    search = LatticeSearch(kernels(), hash_table(levels), Words.empty(PIECES), weights, nats=50)
    found, again = search(
        Lattice.unpadded(np.stack([pieces] * 2), np.stack([scores] * 2), np.full(2, positions)), 64
    )
    assert found == again
    assert sorted(tuple(one.pieces) for one in found) == sorted(filter(None, paths))
    best = max(paths, key=whole)
    expected = np.array([whole(tuple(one.pieces)) for one in found])
    ours = np.array([one.score for one in found])
    assert list(ours) == sorted(ours, reverse=True)
    rounding = 1e-4 + weights.ngram_weight * 0.06 * (positions + 2)  # the table holds twelfths of a nat
    np.testing.assert_allclose((ours - ours[0]) * max(1, len(best)), expected - expected[0], atol=rounding)
    if not weights.ngram_weight and best:
        assert ours[0] * len(best) == pytest.approx(math.log(paths[best]), abs=1e-4)


def test_each_sequence_of_a_batch_keeps_the_lattice_that_its_candidates_came_from(store):
    rng, lengths = np.random.default_rng(0), np.array([5, 2, 7])
    pieces, scores = rng.integers(6, 14, (3, 7, 2)), np.log(-np.sort(-rng.dirichlet([4, 4], (3, 7))))
    ngrams = hash_table(kneser_ney.estimate_ngrams(store, PIECES, 200))
    search = LatticeSearch(kernels(), ngrams, Words.empty(PIECES), SearchWeights(0.5, 0))
    found = search(Lattice.unpadded(pieces, scores, lengths), 4)
    assert [search(own.lattice, 4)[0] for own in found] == found


@pytest.mark.parametrize("rows", [(0,), (1, 2), (0, 2, 4)])
def test_positions_with_only_a_blank_part_repeats_and_keep_their_probability(rows):
    pieces = np.array([[[BLANK] if row in rows else [6] for row in range(5)]])
    search = LatticeSearch(kernels(), Ngrams.empty(PIECES), Words.empty(PIECES), SearchWeights(0, 0))
    ((found,),) = search(Lattice.unpadded(pieces, np.full((1, 5, 1), -0.5), np.array([5])), 4)
    assert list(found.pieces) == collapse(pieces.ravel().tolist())
    assert found.score * len(found.pieces) == pytest.approx(-2.5)


def test_the_packaged_model_stays_above_its_floor():
    sources, references = map(list, zip(*PAIRS, strict=True))
    outputs, scorer = Translator().translate(sources), Scorer(references, "de")
    assert scorer.bleu(outputs) > 70
    assert scorer.chrf(outputs) > 83


def test_the_packaged_model_knows_common_labels_and_greetings():
    labels = {"Save": "Speichern", "Settings": "Einstellungen", "File": "Datei", "Delete": "Löschen"}
    labels |= {"Cancel": "Abbrechen", "Help": "Hilfe", "Hello": "Hallo", "Good morning": "Guten Morgen"}
    assert Translator().translate(list(labels)) == list(labels.values())


@pytest.mark.parametrize("beam", [1, None])
def test_a_word_never_comes_out_empty(beam):
    words = ["edge", "a", "the", "of", "to", "do", "up", "Oh", "x", "zz"]
    assert all(output.strip() for output in Translator().translate(words, beam=beam))
