import re

import pytest

from latentmt import Translator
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
