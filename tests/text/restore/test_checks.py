import numpy as np
import pytest

from latentmt import Translator
from latentmt.engines.native.student import NativeEngine
from latentmt.engines.protocol import Lattice
from latentmt.model.folder import ModelFolder
from latentmt.text.characters import Characters
from latentmt.text.restore.letters import with_lost_letters
from latentmt.text.rewording import as_if_asked, is_unrelated, rewordings


@pytest.mark.parametrize(
    ("source", "wrong", "right"),
    [
        ("A page is missing.", "Es fehlt keine Seite.", "Es fehlt eine Seite."),
        ("We sell bread.", "Wir verkaufen kein Brot.", "Wir verkaufen Brot."),
        ("It costs £4 million.", "Es kostet [N0] Millionen Euro.", "Es kostet [N0] Millionen."),
        ("We need two million.", "Wir brauchen zwei Millionen Dollar.", "Wir brauchen zwei Millionen."),
        ("Wait some days.", "Warte 3 Tage.", "Warte einige Tage."),
        ("{n} days", "[T0]-K Tage", "[T0] Tage"),
        ("{n} days", "[T0]- Tage", "[T0] Tage"),
        ("Open the door.", "Öffne die T Tür.", "Öffne die Tür."),
        ("%d second", "[N0] Sekunden Sekunde", "[N0] Sekunde"),
        ("A big dog.", "Ein großes großer Hund.", "Ein großer Hund."),
        ("{a} of {b}", "[T0] of [T1]", "[T0] von [T1]"),
        ("{a} with {b}", "[T0] with [T1]", "[T0] mit [T1]"),
        ("Yes, please.", "Ja ja ja ja bitte.", "Ja, bitte."),
        ("No parking.", "The room was very clean.", "Parken verboten."),
    ],
)
def test_what_the_source_does_not_account_for_gives_way_and_is_no_alternative(scripted, source, wrong, right):
    expected = scripted(source, [right]).translation
    for candidates in ([wrong, right], [right, wrong]):
        result = scripted(source, candidates)
        assert [result.translation] == [one.translation for one in result.alternatives] == [expected]


@pytest.mark.parametrize(
    ("source", "right"),
    [
        ("I dislike tea.", "Ich mag keinen Tee."),
        ("It is impossible.", "Es ist nicht möglich."),
        ("It costs €4 million.", "Es kostet [N0] Millionen Euro."),
        ("It costs ten bucks.", "Es kostet zehn Dollar."),
        ("Wait twenty days.", "Warte 20 Tage."),
        ("Send an email.", "Sende z. B. eine E-Mail."),
        ("We play a game.", "Wir wollen ein Spiel spielen."),
        ("We saw the Bank of England.", "Wir sahen die Bank of England."),
        ("No, no, no, no!", "Nein, nein, nein, nein!"),
    ],
)
def test_what_it_does_account_for_stays(scripted, source, right):
    assert scripted(source, [right, "Anders."]).translation != "Anders."


def test_an_alternative_keeps_the_negation(scripted):
    texts = ["Wir verkaufen kein Brot.", "Wir verkaufen Brot.", "Wir verkaufen Brot nicht."]
    alternatives = scripted("We do not sell bread.", texts).alternatives
    assert [one.translation for one in alternatives] == texts[::2]


def test_a_currency_that_every_candidate_invents_is_kept_out_of_a_second_search(monkeypatch):
    encode = ModelFolder().subwords().encode
    pieces = np.array([encode("Es kostet zehn Euro.")])[..., None]
    lattice = Lattice.unpadded(pieces, np.zeros(pieces.shape), np.array([pieces.shape[1]]))
    monkeypatch.setattr(NativeEngine, "lattice", lambda *_: lattice)
    assert Translator().translate(["It costs ten."]) == ["Es kostet zehn."]
    assert Translator().translate(["It costs ten euros."]) == ["Es kostet zehn Euro."]


@pytest.mark.parametrize(
    "output",
    [
        "b b b b",
        "The staff were very helpful.",
        "Das Hotel liegt zentral und bietet eine gute Anbindung an alle öffentlichen Verkehrsmittel.",
        "No hot water.",
    ],
)
def test_what_is_no_translation_is_left_as_the_source_and_counted(scripted, output):
    result = scripted("No hot water.", [output])
    assert (result.translation, result.confidence, result.untranslated) == ("No hot water.", 0, 1)


@pytest.mark.parametrize("text", ["Okonkwo", "[laughs]", "Je voudrais réserver une table pour demain soir."])
def test_words_that_the_model_is_not_shown_are_doubtful_and_counted(scripted, text):
    result = scripted(f"Yes.\t{text}", {"Yes.": ["Ja."]})
    assert (result.translation, result.confidence, result.untranslated) == (f"Ja.\t{text}", 0, 1)


@pytest.mark.parametrize("text", ["42", "https://example.org", "{count}", "MMMM yyyy"])
def test_text_without_words_is_beyond_doubt(scripted, text):
    result = scripted(text, {})
    assert (result.confidence, result.untranslated) == (1, 0)


def test_a_word_that_is_left_in_a_sentence_makes_it_doubtful(scripted):
    left, done = (
        scripted("We need a wheelbarrow.", [f"Wir brauchen eine {one}."]) for one in ("wheelbarrow", "Karre")
    )
    assert left.confidence <= 0.25 < done.confidence


@pytest.mark.parametrize(
    ("language", "lacking", "written", "restored"),
    [
        ("de", "ÄÖ", "\ufffdnderungen in \ufffdsterreich", "Änderungen in Österreich"),
        ("de", "ä", "Die L\ufffdnder \ufffd.", "Die Länder ."),
        ("de", "ÄÖ", "\ufffdffnen Sie", "Öffnen Sie"),
        ("fr", "É", "Les \ufffdtats", "Les États"),
        ("xx", "", "\ufffdbc", "bc"),
    ],
)
def test_a_letter_that_the_vocabulary_lacks_is_restored(language, lacking, written, restored):
    alphabet = Characters(set(map(chr, range(32, 0x250))) - set(lacking))
    assert with_lost_letters(written, alphabet, language) == restored


def test_a_long_and_unsure_answer_to_a_short_sentence_is_unrelated():
    review = "Das Hotel ist sehr zentral gelegen."
    assert is_unrelated("No parking.", review, -1.1)
    assert not is_unrelated("No parking.", "Parken verboten.", -1.1)
    assert not is_unrelated("Show all.", "Zeigen Sie sie bitte alle an.", -0.4)


@pytest.mark.parametrize(
    ("sentence", "answers", "meant"),
    [
        ("No parking.", ["Kein Parkplatz", "„Kein Parkplatz“."], "Kein Parkplatz."),
        ("Save", ["Sichern.", '"Sichern"'], "Sichern"),
    ],
)
def test_a_reworded_sentence_gets_its_own_punctuation_back(sentence, answers, meant):
    pairs = zip(answers, rewordings(sentence), strict=True)
    assert [as_if_asked(answer, asked, sentence) for answer, asked in pairs] == [meant, meant]
