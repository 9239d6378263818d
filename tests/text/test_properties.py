"""What holds for any text and any model. The model here drops, repeats, invents and reverses."""

import random
import re
from types import SimpleNamespace

import pytest

from latentmt.corpus.glossary import Glossary
from latentmt.text.passage import Markup, Role, Verbatim
from latentmt.text.protect.slots import mark_pair
from latentmt.text.subwords import SLOT_PIECES, UNKNOWN
from latentmt.text.symbols import SYMBOL

WORDS = ["we", "like", "bread,", "Stop.", "COLD", "home!", "the", "-", "zorps", "(very old)", '"no way"']
SIGNS = "#$%&*+/<=>@[\\]^_`{|}~"
ANY = "abXY019" * 3 + SIGNS + ".,:;!?'\"()-éЖ🎉€"


def tokens(rng, count):
    """Arbitrary runs of characters with no syntax in mind. A serial number keeps each from being a word."""

    def run():
        return "".join(rng.choices(ANY, k=rng.randrange(5)))

    edge = "abX019" + SIGNS
    return [
        f"{rng.choice(edge)}{run()}{rng.choice(SIGNS)}{700 + at}{run()}{rng.choice(edge)}"
        for at in range(count)
    ]


def mangled(pieces, subwords, rng):
    words = subwords.decode(pieces).split()
    pieces = subwords.encode(" ".join(words[:: rng.choice([1, -1])]))
    keep = rng.choice([0, 0.7, 1])
    output = [piece for piece in pieces if piece not in SLOT_PIECES and rng.random() < keep]
    for slot in [piece for piece in pieces if piece in SLOT_PIECES] + [rng.choice(SLOT_PIECES)]:
        for _ in range(rng.choice([0, 1, 1, 2])):
            output.insert(rng.randint(0, len(output)), slot)
    return output


def translated(model, text, rng):
    line = model.prepare(text, Glossary({"zorps": "Birnen"}), "keep")
    found = [[SimpleNamespace(pieces=mangled(pieces, model.subwords, rng))] for pieces in line.sentences]
    return line.passage([segment.choose(own) for segment, own in zip(line.segments, found, strict=True)])


@pytest.fixture(scope="module")
def models(packaged):
    return [
        packaged(max_pieces=most, translations=own)
        for most in (5, 12, 40)
        for own in (None, lambda piece: [piece])
    ]


def test_every_token_that_is_no_word_comes_back_exactly_once(models):
    rng = random.Random(0)
    for _ in range(1000):
        kept = tokens(rng, rng.randint(1, 4))
        parts = [*kept, *rng.choices(WORDS, k=rng.randint(1, 8))]
        rng.shuffle(parts)
        output = "".join(translated(rng.choice(models), " ".join(parts), rng))
        assert [output.count(token) for token in kept] == [1] * len(kept), (parts, output)


def passage_of(rng, depth=0):
    parts = []
    for _ in range(rng.randint(1, 5)):
        choice = rng.random()
        if choice < 0.2 and depth < 3:
            parts += Markup(Role.OPEN), *passage_of(rng, depth + 1), Markup(Role.CLOSE)
        elif choice < 0.4:
            parts.append(Markup(rng.choice([Role.WORD, Role.NUMBER, Role.MARK, Role.BREAK, Role.END])))
        else:
            parts.append(rng.choice([*WORDS, "%s", "%d", "4,071"]))
        parts.append(" ")
    return parts


def outline(parts):
    """Each piece of markup's enclosing pair, and the order of those that may not move."""
    unclosed, parents = [None], {}
    for part in parts:
        if isinstance(part, Markup):
            assert part not in parents
            parents[part] = unclosed.pop() if part.role is Role.CLOSE else unclosed[-1]
            unclosed += [part] * (part.role is Role.OPEN)
    return parents, [part for part in parents if part.role in (Role.MARK, Role.BREAK, Role.END)]


def test_a_passage_keeps_its_markup_placeholders_terms_and_brackets(models):
    rng = random.Random(0)
    for _ in range(1000):
        passage = passage_of(rng)
        parts = translated(rng.choice(models), passage, rng)
        source, output = (
            "".join(part for part in side if isinstance(part, str)) for side in (passage, parts)
        )
        assert outline(parts) == outline(passage), source
        assert re.findall("%[sd]", output) == re.findall("%[sd]", source)
        assert (output.count("Birnen"), output.count("4,071")) == (
            source.count("zorps"),
            source.count("4,071"),
        )
        assert sorted(re.findall('[()"]', output)) == sorted(re.findall('[()"]', source))
        assert not any("%" in part for part in parts if type(part) is str)
        assert not SYMBOL.search(output)


def test_a_passage_with_nothing_to_translate_comes_back_equal(model):
    passage = ["  1.", " ", Markup(Role.OPEN), "“5”\n", Markup(Role.CLOSE), Markup(Role.CLOSE)]
    parts = model.prepare(passage).passage([])
    assert parts == passage and isinstance(parts[0], Verbatim)


def test_any_line_gives_sentences_that_the_model_can_take(models):
    rng = random.Random(0)
    characters = "aaaB    " + ANY + "雪。「»…—\t\r\x00\xad\u0301\u200b\ue014\ufffc\ud800İßǅ"
    for _ in range(2000):
        text = "".join(rng.choices(characters, k=rng.randrange(16)))
        line = models[0].prepare(text)
        assert all(1 <= len(pieces) <= 5 and UNKNOWN not in pieces for pieces in line.sentences), text
        output = line.restore([[] for _ in line.sentences])[0]
        assert output.count("\t") == text.count("\t") and bool(output.strip()) == bool(text.strip()), text


def test_the_short_way_for_plain_sentences_gives_what_the_long_way_does(model):
    rng = random.Random(0)
    words = ["we", "like", "the", "dog's", "I", "I'm", "Tom", "Tom’s", "Germany", "Bill", "May"]
    words += ["well-known", "zorp", "Okonkwo", "US", "OK", "it,", "THE", "café", "-"]
    for _ in range(1500):
        text = " ".join(rng.choices(words, k=rng.randint(1, 4))) + rng.choice(["", ".", "?"])
        text = rng.choice([text, text[0].upper() + text[1:]])
        assert model.sees(text) == model.sees([text, ""]), text


def test_training_sees_the_same_spans_as_translating(model):
    rng = random.Random(0)
    for _ in range(300):
        text = "We like {} and {} very much.".format(*tokens(rng, 2))
        trained = mark_pair(text, text, rng)[0]
        seen = " ".join(map(model.subwords.decode, model.prepare(text).sentences))
        assert SYMBOL.sub("#", trained) == SYMBOL.sub("#", seen), text
