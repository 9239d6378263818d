import re

import pytest

from latentmt import Translator
from latentmt.text.stand_ins import with_stand_ins, with_symbols
from latentmt.text.symbols import Kind, symbol
from tests.decoding.everyday import PAIRS


@pytest.fixture(scope="module")
def translator():
    return Translator()


def test_tags_change_no_word(translator):
    for source, _ in PAIRS:
        tagged = re.sub(r"(?<= )[a-z]{4,}(?= )", r"<b>\g<0></b>", source)
        result = translator.translate_detailed(tagged)
        assert re.sub("</?b>", "", result.translation) == translator.translate(source)
        assert (result.translation.count("<b>"), result.repaired) == (tagged.count("<b>"), 0)


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("Where is the **red** car?", r"das \*\*rote\*\* Auto"),
        ("He wants to <b>marry</b> my daughter.", r"Tochter <b>heiraten</b>\."),
        ("I see <a>the <b>big</b> dog</a> there.", r"<a>\w+ <b>großen</b> Hund</a>"),
        ("I bought <b>3 books</b> and <i>a car</i> today.", r"<b>3 Bücher.*</b> .*<i>.*Auto.*</i>"),
    ],
)
def test_tags_follow_their_words(translator, text, pattern):
    assert re.search(pattern, translator.translate(text))


def test_a_pretrained_model_is_shown_text_that_it_can_copy():
    one, thing, time, mark = (symbol(kind, 0) for kind in (Kind.ONE, Kind.THING, Kind.TIME, Kind.MARK))
    opens, closes = ([symbol(kind, at) for at in range(2)] for kind in (Kind.OPEN, Kind.CLOSE))
    sentence = f"Ask{thing}now {mark} at {time}, {opens[0]}{one} {opens[1]}dog{closes[1]}{closes[0]}."
    assert with_stand_ins(sentence) == "Ask X2 now at 7:35, [1 [dog]]."
    assert with_symbols("Frag X2 um 7.35 Uhr 12, [1 [Hund]].", sentence) == (
        f"Frag {thing} um {time} Uhr 12, {opens[0]}{one} {opens[1]}Hund{closes[1]}{closes[0]}."
    )
