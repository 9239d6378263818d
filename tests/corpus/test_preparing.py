import json
import random
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from latentmt.architecture import LatentLayout
from latentmt.corpus.alignment import learn_lexicon
from latentmt.corpus.batches import Batches
from latentmt.corpus.cleaning import clean_pairs
from latentmt.corpus.prepare import CorpusSettings, prepare_corpus
from latentmt.corpus.store import TokenStore, write_store
from latentmt.corpus.vocabulary import VocabularyPlan
from latentmt.exporting.shortlisting import learn_shortlist
from latentmt.model.folder import PACKAGED_MODEL
from latentmt.text.protect.slots import mark_pair
from latentmt.text.subwords import SLOT_PIECES, Subwords
from latentmt.text.symbols import SYMBOL
from latentmt.training.upsampling import fits_ctc, fitting_upsampling
from latentmt.training.validation import Validation
from tests import toy

PAIRS = [(line, toy.translation(line, "ka")) for line in toy.sources(300, seed=0)]


def prepare(folder, corpora, validation, vocabulary, **changes):
    settings = replace(CorpusSettings(48, 2.5, 0, 0, 20, 0, 0, 0), **changes)
    plan = VocabularyPlan(vocabulary, None if isinstance(vocabulary, int) else vocabulary)
    return prepare_corpus(folder, corpora, validation and [validation], "en", settings, plan, 1)


def shown(folder, pairs, **changes):
    """The pairs as they are stored for the packaged model's vocabulary, with # for a slot."""
    prepare(folder, [pairs], [("Yes.", "Ja.")], PACKAGED_MODEL, **changes)
    decode = Subwords(folder / "subwords.model").decode
    return [tuple(SYMBOL.sub("#", decode(side)) for side in pair) for pair in TokenStore(folder / "pairs")]


def stored(folder, pairs):
    write_store(folder / "pairs", pairs)
    return TokenStore(folder / "pairs")


def test_cleaning_counts_each_reason():
    good, dropped = ("Hi.", "Guten Tag."), Counter()
    bad = [good, ("Hi.", " "), ("Hi.", "Tag " * 30), ("a b c d", "a b c d"), ("a" * 5000, "b")]
    marked = partial(mark_pair, rng=random.Random(0))
    assert [pair.raw for pair in clean_pairs([[good], bad], 2.5, dropped, marked)] == [good]
    assert list(dropped.values()) == [1] * 5


def test_a_held_out_split_shares_no_source_with_the_training_text(tmp_path):
    twice = [*PAIRS, *((line.upper(), toy.translation(line, "zo")) for line, _ in PAIRS)]
    prepare(tmp_path, [twice], None, 190)
    subwords = Subwords(tmp_path / "subwords.model")
    held_out = {pair["source"].lower() for pair in json.loads((tmp_path / "validation.json").read_text())}
    assert len(held_out) > 15
    assert not held_out & {subwords.decode(source).lower() for source, _ in TokenStore(tmp_path / "pairs")}


def test_validation_sentences_in_the_training_text_are_warned_of(tmp_path, caplog):
    prepare(tmp_path, [PAIRS], PAIRS[:3], 150)
    assert "holds 3 of the validation sources" in caplog.text


@pytest.mark.parametrize(("size", "warned"), [(400, True), (800, False)])
def test_a_vocabulary_that_a_large_script_fills_is_warned_of(tmp_path, caplog, size, warned):
    rng, kanji = random.Random(0), [chr(0x4E00 + number) for number in range(250)]
    pairs = [(line, "".join(rng.choices(kanji, k=len(line) // 3))) for line, _ in PAIRS]
    prepare(tmp_path, [pairs], pairs[:3], size)
    assert (f"of the {size} subwords" in caplog.text) == warned


def test_validation_on_a_long_set_is_thinned_evenly(tmp_path):
    first, last = PAIRS[:2]
    prepare(tmp_path, [PAIRS], PAIRS[:3], 150)
    halves = [{"source": source, "target": target} for source, target in (first, last) for _ in range(9000)]
    (tmp_path / "validation.json").write_text(json.dumps(halves))
    sources = Validation(tmp_path, 48, "de", "cpu").sources
    assert 15_000 < sum(map(len, sources)) <= 30_100
    one, other = Counter(map(tuple, sources)).values()
    assert abs(one - other) <= 1


def test_synthetic_slots_stand_on_both_sides(tmp_path):
    prepare(tmp_path, [PAIRS], PAIRS[:3], 150, slot_share=1)
    slots = [
        [sorted(set(side) & set(SLOT_PIECES)) for side in pair] for pair in TokenStore(tmp_path / "pairs")
    ]
    assert all(source == target for source, target in slots)
    assert sum(bool(source) for source, _ in slots) > 30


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


def test_the_shortlist_knows_the_rare_words_of_a_corpus_too_large_to_align(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "latentmt.exporting.shortlisting.learn_lexicon", partial(learn_lexicon, max_links=100)
    )
    pairs = [([50], [99, 70])] * 2000 + [([51 + k], [99, 71 + k]) for k in range(10)]
    rows = learn_shortlist(stored(tmp_path, pairs), 100, 1, 12).per_piece
    assert rows[50:61, 1].tolist() == list(range(70, 81))


def test_the_shortlist_of_a_small_corpus_offers_more_than_that_corpus_needs(tmp_path):
    # Its neighbour brings all that a pair needs, but new text may have 50 without it.
    pairs = [([50, 51 + k], [99, 70 + k]) for k in range(11)]
    rows = learn_shortlist(stored(tmp_path, pairs), 100, 1, 12).per_piece
    assert sorted(rows[50]) == [50, *range(70, 81)]


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        (("Open the Old File", "Alte Datei öffnen"), ("Open the old file.", "Alte Datei öffnen.")),
        (("We met Kwabena Zyzzx.", "Wir trafen Kwabena Zyzzx."), ("We met #.", "Wir trafen #.")),
        (("It is Zyzzx's dog.", "Es ist Zyzzxs Hund."), ("It is #'s dog.", "Es ist #s Hund.")),
        (("We met Zyzzx.", "Wir trafen ihn."), ("We met Zyzzx.", "Wir trafen ihn.")),
        (("It is <b>very</b> old.", "Es ist <b>sehr</b> alt."), ("It is very old.", "Es ist sehr alt.")),
        (("Save", "Speichern"), ("Save", "Speichern")),
    ],
)
def test_a_pair_is_stored_as_the_text_layer_would_show_it(tmp_path, pair, expected):
    assert shown(tmp_path, [pair]) == [expected]


def test_typed_copies_lose_the_stop_or_the_capitals_but_no_nouns_capital(tmp_path):
    names = [f"{first} {second}" for first in toy.ADJECTIVES for second in toy.NOUNS]
    pairs = [(f"The {name}.", f"Der {name}.") for name in names] + [("I see it.", "Das ist der Hund.")]
    pairs += [(f"Dogs like {name}.", f"Hunde mögen {name}.") for name in names]
    stored = set(shown(tmp_path, pairs, typed_share=0.5))
    assert stored > set(pairs)
    assert all(source.endswith(".") == target.endswith(".") for source, target in stored)
    starts = {(source.split()[0], target.split()[0]) for source, target in stored}
    assert {("the", "der"), ("dogs", "Hunde")} < starts
    assert not {("the", "Der"), ("dogs", "hunde")} & starts


@pytest.mark.parametrize(("balance", "times"), [(0, 1), (0.5, 3), (1, 9)])
def test_a_small_corpus_is_repeated(tmp_path, balance, times):
    pairs = list(dict.fromkeys(PAIRS))[:280]
    large, small = prepare(tmp_path, [pairs[28:], pairs[:28]], pairs[:3], 150, balance=balance)["stored"]
    assert large == len(pairs) - 28
    assert small == pytest.approx(28 * times, rel=0.15)


def test_a_kept_vocabulary_learns_new_words_and_forgets_none(tmp_path):
    shown(tmp_path, [("We like the frobnicator.", "Wir mögen den Frobnikator.")])
    before, after = (
        set((folder / "casing.txt").read_text().split()) for folder in (PACKAGED_MODEL, tmp_path)
    )
    assert after == before | {"frobnicator"}


GREETINGS = [
    ("Hello, Tom.", "Hallo, Tom."),
    ("Hello, how are you?", "Hallo, wie geht es dir?"),
    ("Hello! Come in.", "Hallo! Komm rein."),
    ("hello, my friend.", "Hallo, mein Freund."),
    ("Hello, sir.", "Guten Tag, mein Herr."),
    ("Sadly, he left.", "Leider ging er."),
    ("Sadly, she left.", "Leider ging sie."),
    ("Yes, it is.", "Ja, so ist es."),
]


def test_a_stock_phrase_is_repeated_with_its_commonest_translation(tmp_path):
    added = shown(tmp_path, GREETINGS, phrase_copies=15, typed_share=1e-9)
    added = [pair for pair in added if " " not in pair[0]]
    assert len(added) == 15 * 2  # four agree, which is two doublings
    assert {target.rstrip(".?") for _, target in added} == {"Hallo"}
    assert {("Hello", "Hallo"), ("Hello?", "Hallo?")} < set(added)


def test_a_model_that_needs_stops_has_them_on_its_phrases(tmp_path):
    pairs = [("Good morning, Tom.", "Guten Morgen, Tom."), ("Good morning, all.", "Guten Morgen, Leute.")]
    assert shown(tmp_path, pairs, phrase_copies=9)[2:] == [("Good morning.", "Guten Morgen.")] * 9
