import json
import random
from collections import Counter

import numpy as np
import pytest

from latentmt.architecture import LatentLayout
from latentmt.corpus.batches import Batches
from latentmt.corpus.cleaning import clean_pairs
from latentmt.corpus.prepare import CorpusSettings, prepare_corpus
from latentmt.corpus.store import TokenStore, write_store
from latentmt.text.subwords import SLOT_PIECES, Subwords
from latentmt.training.export.shortlist import learn_shortlist
from latentmt.training.upsampling import fits_ctc, fitting_upsampling
from latentmt.training.validation import Validation
from tests import toy

PAIRS = [(line, toy.translation(line, "ka")) for line in toy.sources(300, seed=0)]


def stored(folder, pairs):
    write_store(folder / "pairs", pairs)
    return TokenStore(folder / "pairs")


def test_cleaning_counts_each_reason():
    good, dropped = ("Hi.", "Guten Tag."), Counter()
    bad = [good, ("Hi.", " "), ("Hi.", "Tag " * 30), ("a b c d", "a b c d"), ("a" * 5000, "b")]
    assert [pair.raw for pair in clean_pairs([good, *bad], 2.5, dropped, random.Random(0))] == [good]
    assert list(dropped.values()) == [1] * 5


def test_a_held_out_split_shares_no_source_with_the_training_text(tmp_path):
    twice = [*PAIRS, *((line.upper(), toy.translation(line, "zo")) for line, _ in PAIRS)]
    prepare_corpus(tmp_path, twice, None, CorpusSettings(48, 2.5, 0, 0, 20), 190, 1)
    subwords = Subwords(tmp_path / "subwords.model")
    held_out = {pair["source"].lower() for pair in json.loads((tmp_path / "validation.json").read_text())}
    assert len(held_out) > 15
    assert not held_out & {subwords.decode(source).lower() for source, _ in TokenStore(tmp_path / "pairs")}


def test_validation_sentences_in_the_training_text_are_warned_of(tmp_path, caplog):
    prepare_corpus(tmp_path, PAIRS, PAIRS[:3], CorpusSettings(48, 2.5, 0, 0, 20), 150, 1)
    assert "holds 3 of the validation sources" in caplog.text


@pytest.mark.parametrize(("size", "warned"), [(400, True), (800, False)])
def test_a_vocabulary_that_a_large_script_fills_is_warned_of(tmp_path, caplog, size, warned):
    rng, kanji = random.Random(0), [chr(0x4E00 + number) for number in range(250)]
    pairs = [(line, "".join(rng.choices(kanji, k=len(line) // 3))) for line, _ in PAIRS]
    prepare_corpus(tmp_path, pairs, pairs[:3], CorpusSettings(48, 2.5, 0, 0, 20), size, 1)
    assert (f"of the {size} subwords" in caplog.text) == warned


def test_validation_on_a_long_set_is_thinned_evenly(tmp_path):
    first, last = PAIRS[:2]
    prepare_corpus(tmp_path, PAIRS, PAIRS[:3], CorpusSettings(48, 2.5, 0, 0, 20), 150, 1)
    halves = [{"source": source, "target": target} for source, target in (first, last) for _ in range(9000)]
    (tmp_path / "validation.json").write_text(json.dumps(halves))
    sources = Validation(tmp_path, 48, "de", "cpu").sources
    assert 15_000 < sum(map(len, sources)) <= 30_100
    one, other = Counter(map(tuple, sources)).values()
    assert abs(one - other) <= 1


def test_synthetic_slots_stand_on_both_sides(tmp_path):
    prepare_corpus(tmp_path, PAIRS, PAIRS[:3], CorpusSettings(48, 2.5, 1, 0, 20), 150, 1)
    slots = [
        [sorted(set(side) & set(SLOT_PIECES)) for side in pair] for pair in TokenStore(tmp_path / "pairs")
    ]
    assert all(source == target for source, target in slots)
    assert sum(bool(source) for source, _ in slots) > 50


def test_an_epoch_holds_each_pair_once_and_any_batch_can_come_first(tmp_path):
    store = stored(tmp_path, [([k] * (1 + k % 7), [k] * (1 + k % 5)) for k in range(1, 200)])
    batches = Batches(store, np.arange(len(store)), 40, seed=3)
    epoch = [batches[batches.per_epoch + k] for k in range(batches.per_epoch)]
    assert sorted(np.concatenate([source[:, 0] for source, _ in epoch])) == list(range(1, 200))
    assert max(source.size + target.size for source, target in epoch) <= 80
    np.testing.assert_equal(
        Batches(store, np.arange(len(store)), 40, seed=3)[batches.per_epoch + 5], epoch[5]
    )


@pytest.mark.parametrize(("long_ones", "upsampling"), [(2, 1.5), (3, 2.0)])
def test_upsampling_is_raised_only_when_over_2_percent_do_not_fit(tmp_path, long_ones, upsampling):
    repeating = [50] * 4, [60, 60, 60, 61, 62, 63, 64, 65]  # 10 positions with its blanks
    store = stored(tmp_path, [repeating] * long_ones + [([50] * 4, [50, 61])] * (100 - long_ones))
    layout = LatentLayout(1, 1, True, 8, "ctc", 1.5)
    assert (~fits_ctc(store, layout)).sum() == long_ones
    assert fitting_upsampling(store, layout, 64) == upsampling


def test_the_shortlist_offers_each_piece_itself_and_its_translation(tmp_path):
    rng = random.Random(0)
    sources = [rng.sample(range(50, 70), 4) for _ in range(200)]
    shortlist = learn_shortlist(
        stored(tmp_path, [(s, [99, *(k + 20 for k in s)]) for s in sources]), 100, 1, 2
    )
    assert shortlist.common[-1] == 99
    assert shortlist.per_piece[50:70].tolist() == [[k, k + 20] for k in range(50, 70)]
