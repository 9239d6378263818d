import random

from latentmt.text.protect.slots import mark_pair
from latentmt.text.symbols import SYMBOLS_PER_KIND, Kind, symbol


def marked(source, target):
    return {mark_pair(source, target, random.Random(seed)) for seed in range(40)}


def test_numbers_match_by_their_digits_and_train_every_symbol():
    numbers = [(symbol(Kind.NUMBER, i), symbol(Kind.NUMBER, i + 1)) for i in range(SYMBOLS_PER_KIND)]
    assert marked("$2.50 buys 3,000.", "3.000 für 2,50 $.") == {
        (f"{a} buys {b}.", f"{b} für {a}.") for a, b in numbers
    }


def test_a_pair_of_tags_shares_its_index():
    tags = [(symbol(Kind.OPEN, i), symbol(Kind.CLOSE, i)) for i in range(SYMBOLS_PER_KIND)]
    assert marked("A <i>big</i> one", "Ein <i>großer</i>") == {
        (f"A {a}big{b} one", f"Ein {a}großer{b}") for a, b in tags
    }


def test_what_one_side_lacks_stays_as_text():
    assert marked("<i>It’s</i> $5 or 2", "<i>5 Dollar oder zwei") == {
        ("<i>It's</i> $5 or 2", "<i>5 Dollar oder zwei")
    }


def test_no_stray_symbol_is_left():
    assert marked("Yes \ue001 sir", "Ja\ue002") | marked("Yes sir", "Ja\ue002") == {("Yes sir", "Ja")}
