import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from latentmt.errors import LatentMTError
from latentmt.text.glossary import Glossary
from latentmt.text.pipeline import TextPipeline
from latentmt.text.subwords import SLOT_PIECES, UNKNOWN
from latentmt.text.symbols import Kind, symbol

# In these tests "[N0]" is the symbol of the first NUMBER, and so on.
LETTERS = dict(zip("1NYHTOCM", Kind, strict=True))
NAMES = {symbol(kind, index): f"[{letter}{index}]" for letter, kind in LETTERS.items() for index in range(4)}
seeded = settings(max_examples=120, derandomize=True, deadline=None)


def shown(subwords, prepared):
    return [subwords.decode(pieces).translate(str.maketrans(NAMES)) for pieces in prepared.sentences]


def answer(subwords, prepared, *outputs):
    texts = [re.sub(r"\[(.)(\d)\]", lambda m: symbol(LETTERS[m[1]], int(m[2])), text) for text in outputs]
    return prepared.restore([subwords.encode(text) for text in texts])


@pytest.mark.parametrize(
    ("line", "sentences"),
    [
        ("We like pears.", ["We like pears."]),
        ("pears", ["pears"]),
        ("\t 2) Open the window  ", ["Open the window"]),
        ("> - [x] warm bread", ["warm bread"]),
        ("- Who? - Anna.", ["Who?", "Anna."]),
        ("Dr. Fox left. We walked 1 day in 1987!", ["Dr. Fox left.", "We walked [10] day in [Y0]!"]),
        ("We have 2, 3, 4, 5 or 6 dogs", ["We have [N0], [N1], [N2], [N3] or [N0] dogs"]),
        ("🎉 <b><i>We like it.</i></b> 🎉", ["We like it."]),
        (r"{\an8}<v Bob>We like it.", ["We like it."]),
        ("It is cold 🥶 We walked home", ["It is cold", "We walked home"]),
        ("<x1>Stop.</x1> We <x2>left. It</x2> is cold.", ["Stop.", "We [M0]left.", "It[M0] is cold."]),
        ("We like <x1>warm</x1> bread<x2/>.", ["We like [O0]warm[C0] bread[M0]."]),
        ("We asked <b>{name}</b> for %s%s.", ["We asked [T0] for [T1]."]),
        ("We like<br>warm bread", ["We like [M0] warm bread"]),
        ("Ask Dvor\u030cák or Иван Петров at 5° or → now", ["Ask [T0] or [T1] at [T2] or [M0] now"]),
        ("The un<b>big</b>s 5km away", ["The un[O0]big[C0]s [N0]km away"]),
        ("OPEN THE <b>OLD</b> CAFÉ AT example.com", ["Open the [O0]old[C0] café at [T0]"]),
        *[(line, []) for line in ("", " \t", "42", "* * *", "1.  …", "https://example.com 🎉", "Привет!")],
    ],
)
def test_what_the_model_sees_and_that_copying_it_gives_the_line_back(pipeline, subwords, line, sentences):
    prepared = pipeline.prepare(line)
    assert shown(subwords, prepared) == sentences
    assert prepared.slots == "".join(sentences).count("[")
    assert prepared.restore(prepared.sentences) == (line, 0)


def test_typography_changes_nothing(pipeline):
    odd = pipeline.prepare("It’s a\xa0 cafe\u0301.\u2028“Very” win\xaddow…")
    assert odd.sentences == pipeline.prepare('It\'s a café. "Very" window...').sentences


@pytest.mark.parametrize(
    ("line", "output", "restored", "repairs"),
    [
        ("We have 11 or 22 dogs.", "[N1] big [N0] pears.", "22 big 11 pears.", 0),
        ("We have 11 big dogs.", "the old warm bread.", "the old 11 warm bread.", 1),
        ("We have 11 dogs.", "[N0] pears [N0].", "11 pears.", 1),
        ("We have 11 dogs.", "[Y2] pears.", "11 pears.", 1),
        ("We have dogs.", "big [T0] pears.", "big pears.", 0),
        ("We have 11 or 22 dogs.", "", "11 22", 2),
        ("We have 11 or 22 dogs.", "the[N0][N1]pears.", "the 11 22 pears.", 0),
        ("We have 11 or 22 dogs.", "[N0],[N1] pears.", "11, 22 pears.", 0),
        ("So %s has %d dogs.", "[N0] pears [T0].", "%s pears %d.", 2),
        ("So %1$s has %2$d dogs.", "[N0] pears [T0].", "%2$d pears %1$s.", 0),
        ("A <b>big</b> dog.", "the[O0] old [C0]baker.", "the <b>old</b> baker.", 0),
        ("A <b>big</b> dog.", "the[O0]old[C0] baker.", "the <b>old</b> baker.", 0),
        ("A <b>big</b> dog.", "the [O0]win[C0]dow.", "the <b>window</b>.", 0),
        ("A <b>big</b> dog.", "the [C0]old[O0] baker.", "the <b>old</b> baker.", 2),
        ("A <b>big</b> dog.", "the [O0][C0] old baker.", "the <b>old</b> baker.", 1),
        ("A <b>big</b> dog.", "the old baker.", "the <b>old</b> baker.", 2),
        ("A <b>big</b> <i>dog</i>.", "[O1]fox[C1] [O0]old[C0].", "<i>fox</i> <b>old</b>.", 0),
        ("A <b>big</b> <i>dog</i>.", "[O0]a [O1]b[C0] c[C1].", "<b>a</b> b <i>c</i>.", 2),
        ("warm bread", "green pears.", "green pears", 0),
        ("WE LIKE {name}.", "größer [T0].", "GRÖSSER {name}.", 0),
    ],
)
def test_restoring_and_repairing(pipeline, subwords, line, output, restored, repairs):
    assert answer(subwords, pipeline.prepare(line), output) == (restored, repairs)


def test_sentences_are_spaced_as_the_target_language_does(subwords, casing_file):
    from_japanese = TextPipeline(subwords, casing_file, "ja", "en", 60).prepare(
        "彼は「はい。」と言った。猫が3。"
    )
    assert answer(subwords, from_japanese, "Yes.", "[N0]dogs.") == ("Yes. 3 dogs.", 0)
    to_japanese = TextPipeline(subwords, casing_file, "en", "ja", 60).prepare("Yes. I like <b>3 dogs</b>.")
    assert answer(subwords, to_japanese, "はい。", "[O0]犬[N0][C0]が好き。") == (
        "はい。<b>犬3</b>が好き。",
        0,
    )


def test_a_long_sentence_is_cut_at_its_clauses(pipeline, subwords):
    line = "we walked home in the very cold rain, " * 30 + "and so on."
    prepared = pipeline.prepare(line)
    assert all(clause.endswith(("rain,", "on.")) for clause in shown(subwords, prepared))
    assert prepared.restore(prepared.sentences) == (line, 0)


def test_a_long_paragraph_is_split_at_every_sentence(pipeline, subwords):
    assert shown(subwords, pipeline.prepare("We asked Dr. Fox. " * 400)) == ["We asked Dr. Fox."] * 400


def test_glossary_and_local_numbers(pipeline):
    glossary = Glossary({"pears": "Birnen"})
    prepared = pipeline.prepare("We like 1,500.5 pears.", glossary, "local")
    assert prepared.restore(prepared.sentences) == ("We like 1.500,5 Birnen.", 0)
    assert pipeline.prepare("- Pears", glossary).restore([]) == ("- Birnen", 0)
    with pytest.raises(LatentMTError, match="keep or local"):
        pipeline.prepare("pears", numbers="german")


SPANS = [
    "4,071",
    "9:15",
    "1987",
    "a@example.com",
    "{k}",
    "%s",
    "%d",
    "`x  y`",
    "🧑‍🚀",
    "Ж",
    "\ue010",
    "<br/>",
]
WORDS = st.sampled_from(["we", "like", "bread,", "Stop.", "COLD", "home!", "猫。", "-", "pears"])


def markup(inner):
    return st.tuples(st.sampled_from("biu"), inner).map(lambda tag: f"<{tag[0]}>{tag[1]}</{tag[0]}>")


LINES = st.recursive(
    WORDS | st.sampled_from(SPANS),
    lambda inner: markup(inner) | st.lists(inner, min_size=2, max_size=8).map(" ".join),
    max_leaves=30,
)


def mangled(pieces, subwords, rng):
    words = subwords.decode(pieces).split()
    pieces = subwords.encode(" ".join(words[:: rng.choice([1, -1])]))
    keep = rng.choice([0, 0.7, 1])
    output = [piece for piece in pieces if piece not in SLOT_PIECES and rng.random() < keep]
    for slot in [piece for piece in pieces if piece in SLOT_PIECES] + [rng.choice(SLOT_PIECES)]:
        for _ in range(rng.choice([0, 1, 1, 2])):
            output.insert(rng.randint(0, len(output)), slot)
    return output


@seeded
@given(LINES, st.integers(4, 60), st.randoms(use_true_random=True))
def test_spans_and_terms_survive_whatever_the_model_does(subwords, casing_file, line, max_pieces, rng):
    pipeline = TextPipeline(subwords, casing_file, "en", "de", max_pieces)
    prepared = pipeline.prepare(line, Glossary({"pears": "Birnen"}))
    for _ in range(3):
        output, repairs = prepared.restore([mangled(pieces, subwords, rng) for pieces in prepared.sentences])
        assert repairs <= prepared.slots
        assert output.count("Birnen") == line.count("pears")
        for span in [*SPANS, "<b>", "<i>", "<u>"]:
            assert output.count(span) == line.count(span)
        assert re.findall("%[sd]", output) == re.findall("%[sd]", line)
        unclosed = []
        for closes, name in re.findall("<(/?)([biu])>", output):
            if closes:
                assert unclosed.pop() == name
            else:
                unclosed.append(name)
        assert not unclosed


@seeded
@given(st.text(st.characters(exclude_characters="\n")) | st.text("aB <>/{}%1.。`*&;\\'\u0301\ue014"))
def test_any_line_gives_sentences_that_the_model_can_take(subwords, casing_file, line):
    prepared = TextPipeline(subwords, casing_file, "en", "de", 5).prepare(line)
    assert all(1 <= len(pieces) <= 5 and UNKNOWN not in pieces for pieces in prepared.sentences)
    assert "\n" not in prepared.restore(prepared.sentences)[0]
