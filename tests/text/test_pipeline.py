import subprocess
import sys
from types import SimpleNamespace

import pytest

from latentmt.engines.protocol import Candidate


@pytest.mark.parametrize(
    ("line", "sentences"),
    [
        ("We like pears.", ["We like pears."]),
        ("pears", ["pears"]),
        ("\t 2) Open the window  ", ["Open the window."]),
        ("> - [x] warm bread:", ["warm bread."]),
        ("- Who? - Tom.", ["Who?", "Tom."]),
        ("Dr. Tom left. We walked 1 day in 1987!", ["Dr. Tom left.", "We walked [10] day in [Y0]!"]),
        ("We have 2, 3, 4, 5 or 6 dogs.", ["We have [N0], [N1], [N2], [N3] or [N0] dogs."]),
        ("🎉 <b><i>We like it.</i></b> 🎉", ["We like it."]),
        (r"{\an8}<v Bob>We like it.", ["We like it."]),
        ("It is cold 🥶 We walked home", ["It is cold.", "We walked home."]),
        ("It is 7 p.m. We are late.", ["It is [N0].", "We are late."]),
        ("<x1>Stop.</x1> We <x2>left. It</x2> is cold.", ["Stop.", "We [M0]left.", "It[M0] is cold."]),
        ('"Go home. Now," he said. "Why?" she asked.', ["Go home.", 'Now," he said.', '"Why?" she asked.']),
        ("We asked <b>{name}</b> for %s%s.", ["We asked [T0] for [T1]."]),
        ("We like<br>warm bread.", ["We like [M0] warm bread."]),
        ("OPEN THE <b>OLD</b> CAFÉ AT example.com.", ["Open the [O0]old[C0] café at [T0]."]),
        ("Name\tHouse\t\tWater", ["Name", "House", "Water"]),
        ("| Name | House |", ["Name", "House"]),
        ("It is old.<sup>2</sup> It is big.² It is red.", ["It is old.", "It is big.", "It is red."]),
        ('It is old.<sup><a href="#n">[2]</a></sup> It is big.', ["It is old.", "It is big."]),
        ("Hello %s,%nthe door is open.%nGo in.", ["Hello [T0],", "the door is open.", "Go in."]),
        ("We met %name and %n dogs.", ["We met [T0] and [N0] dogs."]),
        ("one apple|many apples", ["one apple.", "many apples."]),
        ("{n} apple|{n} apples", ["[T0] apple.", "[T0] apples."]),
        ("Use on|off to stop it.", ["Use [T0] to stop it."]),
        ("Yes/No", ["Yes", "No"]),
        ("Move left/right or up/down.", ["Move left/right or up/down."]),
        ("Open the red/green folder.", ["Open the [T0] folder."]),
        ("Your name*", ["Your name."]),
        ("It is old.[3] It is big.[4][5]", ["It is old.", "It is big."]),
        ("I thought-- no, wait—", ["I thought.", "no, wait."]),
        *[(line, []) for line in ("", " \t", "42", "* * *", "1.  …", "https://example.com 🎉", "“5”")],
    ],
)
def test_what_the_model_sees_and_that_copying_it_gives_the_line_back(model, line, sentences):
    prepared = model.prepare(line)
    assert model.sees(line) == sentences
    assert prepared.slots == "".join(sentences).count("[")
    assert prepared.restore(prepared.sentences) == (line, 0)


def test_typography_changes_nothing(model):
    assert model.sees("It’s a\xa0 cafe\u0301.\u2028A “very” old win\xaddow…") == model.sees(
        'It\'s a café. A "very" old window...'
    )


@pytest.mark.parametrize(
    ("line", "output", "restored", "repairs"),
    [
        ("We have 11 or 22 dogs.", "[N1] big [N0] pears.", "22 big 11 pears.", 0),
        ("We have 11 big dogs.", "das alte warme Brot.", "das alte 11 warme Brot.", 1),
        ("We have 11 dogs.", "[N0] pears [N0].", "11 pears.", 1),
        ("We have 11 dogs.", "[Y2] pears.", "11 pears.", 1),
        ("We have dogs.", "big [T0] (pears.", "big pears.", 0),
        ("We have 11 or 22 dogs.", "", "We have 11 or 22 dogs.", 2),
        ("We have dogs.", ".", "We have dogs.", 0),
        ("We have 11 or 22 dogs.", "die[N0][N1]Hunde.", "die 11 22 Hunde.", 0),
        ("We have 11 or 22 dogs.", "[N0],[N1] pears.", "11, 22 pears.", 0),
        ("Come at 3 p.m. today.", "Komm um [N0].", "Komm um 3 p.m.", 0),
        ("So %s has %d dogs.", "[N0] pears [T0].", "%s pears %d.", 2),
        ("So %1$s has %2$d dogs.", "[N0] pears [T0].", "%2$d pears %1$s.", 0),
        ("A <b>big</b> dog.", "der[O0] alte [C0]Hund.", "der <b>alte</b> Hund.", 0),
        ("A <b>big</b> dog.", "der[O0]alte[C0] Hund.", "der <b>alte</b> Hund.", 0),
        ("A <b>big</b> dog.", "the [O0]win[C0]dow.", "the <b>window</b>.", 0),
        ("A <b>big</b> dog.", "the [C0]old[O0] baker.", "the <b>old</b> baker.", 2),
        ("A <b>big</b> dog.", "the [O0][C0] old baker.", "the <b>old</b> baker.", 1),
        ("A <b>big</b> dog.", "the old baker.", "the <b>old</b> baker.", 2),
        ("A <b>big</b> <i>dog</i>.", "[O1]fox[C1] [O0]old[C0].", "<i>fox</i> <b>old</b>.", 0),
        ("A <b>big</b> <i>dog</i>.", "[O0]a [O1]b[C0] c[C1].", "<b>a</b> b <i>c</i>.", 2),
        ('Say "yes" or "no" now.', 'Sag "ja oder "nein" jetzt.', 'Sag "ja" oder "nein" jetzt.', 0),
        ("A dog (a big one) ran.", "Ein Hund (ein großer lief.", "Ein Hund (ein großer) lief.", 0),
        ("Say “yes” or ‘no’ now.", 'Sag "ja" oder "nein".', "Sag „ja“ oder ‚nein‘.", 0),
        ("“Go home.”", "Geh heim.", "„Geh heim.“", 0),
        ("warm bread", "green pears.", "green pears", 0),
        ("WE LIKE {name}.", "größer [T0].", "GRÖSSER {name}.", 0),
    ],
)
def test_restoring_and_repairing(model, line, output, restored, repairs):
    assert model.answers(line, output) == (restored, repairs)


@pytest.mark.parametrize(
    ("outputs", "rank", "restored"),
    [
        (["Sag [N0] mal (ja).", None], 0, "Sag 3 mal (ja)."),
        (["", "Sag mal (ja).", "Sag [N0] mal (ja.", "Sage [N0] mal (ja).", None], 3, "Sage 3 mal (ja)."),
        (["Sag mal ja.", "Sage oft (ja).", "Sag oft (ja)."], 1, "Sage 3 oft (ja)."),
    ],
)
def test_the_first_sound_candidate_wins_and_later_ones_are_not_read(model, outputs, rank, restored):
    line = model.prepare("Say 3 times (yes).")
    chosen = [line.segments[0].choose(SimpleNamespace(pieces=model.pieces(output)) for output in outputs)]
    assert (chosen[0][0], line.text(chosen)) == (rank, restored)


def test_sentences_are_spaced_as_the_target_language_does(small):
    assert small("ja", "en").answers("彼は「はい。」と言った。猫が3。", 'I like "Yes".', "[N0]dogs.") == (
        "I like “Yes”. 3 dogs.",
        0,
    )
    assert small("en", "ja").answers(
        'Yes. I like <b>3 "big" dogs</b>.', "はい。", "[O0]「犬」[N0][C0]が好き。"
    ) == ("はい。<b>「犬」3</b>が好き。", 0)


def test_a_long_sentence_is_cut_at_its_clauses(model):
    line = "we walked home in the very cold rain, " * 30 + "and so on."
    assert all(clause.endswith(("rain,", "on.")) for clause in model.sees(line))
    assert model.copies(line) == line


def test_a_long_paragraph_is_split_at_every_sentence(model):
    assert model.sees("We asked Dr. Tom. " * 400) == ["We asked Dr. Tom."] * 400


def test_a_plain_sentence_imports_only_what_it_needs():
    program = "import sys, latentmt; latentmt.Translator().translate('Where is Tom?'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.split()
    assert b"latentmt.text.pipeline" in modules
    assert {b"babel", b"sentencex", b"latentmt.text.protect.scanning"}.isdisjoint(modules)


@pytest.mark.parametrize(
    ("source", "first", "rank"),
    [
        ("Print", "Drucken drucken", 1),
        ("It is very very cold.", "Es ist sehr sehr kalt.", 0),
        ("Those who know the way.", "Die, die die Straße kennen.", 0),
    ],
)
def test_a_word_that_only_the_translation_doubles_is_a_fault(model, source, first, rank):
    (segment,) = model.prepare(source).segments
    candidates = [Candidate(model.pieces(text)) for text in (first, "Drucken")]
    assert segment.choose(candidates)[0] == rank


@pytest.mark.parametrize(
    ("source", "texts", "rank"),
    [
        ("Please wait here.", ["Bitte warte bitte hier.", "Bitte warte da.", "Bitte warte hier."], 2),
        ("Please wait here.", ["Bitte warte bitte hier.", "Warte bitte hier."], 1),
        ("Please wait here.", ["Bitte warte bitte hier.", "Bitte warte bitten hier."], 0),
        ("Please wait, please.", ["Bitte warte bitte.", "Bitte warte."], 0),
        ("A dog and a cat.", ["Ein Hund und ein Kater.", "Ein Hund und Kater."], 0),
    ],
)
def test_a_runner_up_that_only_leaves_out_a_repeated_word_is_chosen(model, source, texts, rank):
    (segment,) = model.prepare(source).segments
    assert segment.choose([Candidate(model.pieces(text)) for text in texts])[0] == rank
