from functools import partial

import numpy as np
import pytest

from latentmt import Translator
from latentmt.decoding.lattice_search import LatticeSearch
from latentmt.engines.native.student import NativeEngine
from latentmt.engines.protocol import Lattice
from latentmt.model.folder import ModelFolder

TERMS = {"card": "Karte", "house": "Wohnung", "delete": "entfernen", "C++": "Cpp", "hub": "GitHub"}


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("I need a new card.", "Ich brauche eine neue Karte."),
        ("I need new cards.", "Ich brauche neue Karten."),
        ("I need a credit card.", "Ich brauche eine Kreditkarte."),
        ("Enter the card number.", "Gib die Kartennummer ein."),
        ("We delete it.", "Es wird entfernt."),
    ],
)
def test_the_model_sees_the_word_and_a_translation_with_the_term_is_left_alone(scripted, source, output):
    assert scripted(source, {source: [output, "Karte entfernen."]}, glossary=TERMS).translation == output


def test_a_runner_up_with_the_term_is_taken_and_its_article_put_right(scripted):
    texts = ["Das ist ein neuer Karton.", "Das ist ein neuer Karte."]
    assert scripted("This is a new card.", texts, glossary=TERMS).translation == "Das ist eine neue Karte."


def test_the_search_is_steered_to_a_term_that_the_lattice_holds(monkeypatch):
    rows = [ModelFolder().subwords().encode(text) for text in ("Das ist gut.", "Das ist schön.")]
    pieces = np.array([rows]).transpose(0, 2, 1)
    scores = np.where(np.arange(2) == 0, 0, np.where(pieces == pieces[..., :1], -np.inf, -4.9))
    lattice = Lattice.unpadded(pieces, scores, np.array([pieces.shape[1]]))
    monkeypatch.setattr(NativeEngine, "lattice", lambda *_: lattice)
    monkeypatch.setattr("latentmt.translator.student_backend.LatticeSearch", partial(LatticeSearch, nats=0.1))
    assert Translator().translate("That is fine.") == "Das ist gut."
    result = Translator().translate_detailed("That is fine.", glossary={"fine": "schön"})
    assert (result.translation, result.slots) == ("Das ist schön.", 0)


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("This is a big house.", "Das ist ein großes Haus.", "Das ist eine große Wohnung."),
        ("We live in the house.", "Wir leben im Haus.", "Wir leben in der Wohnung."),
        ("We see two houses.", "Wir sehen zwei Häuser.", "Wir sehen zwei Wohnungen."),
    ],
)
def test_the_term_takes_the_place_of_the_models_own_noun(scripted, source, output, expected):
    assert scripted(source, {source: [output]}, glossary=TERMS).translation == expected


@pytest.mark.parametrize(
    ("source", "seen", "output", "expected"),
    [
        (
            "I need a new card.",
            "I need a new [T0].",
            "Ich brauche ein neues [T0].",
            "Ich brauche eine neue Karte.",
        ),
        ("I see the cards.", "I see the [T0].", "Ich sehe das [T0].", "Ich sehe die Karten."),
        ("Delete it now.", "[T0] it now.", "[T0] Sie es.", "Entfernen Sie es."),
        ("We like the hub.", "We like the [T0].", "Wir mögen [T0].", "Wir mögen GitHub."),
    ],
)
def test_a_slot_is_the_last_resort(scripted, source, seen, output, expected):
    script = {source: ["Es ist github."], seen: [output]}
    assert scripted(source, script, glossary=TERMS).translation == expected


def test_a_term_that_is_alone_or_no_word_needs_no_trying(scripted):
    script = {"We like [T0].": ["Wir mögen [T0]."]}
    assert scripted("- Card\tWe like C++.", script, glossary=TERMS).translation == "- Karte\tWir mögen Cpp."


def test_a_slash_that_the_model_drops_gets_a_slot(scripted):
    script = {
        "Move left/right.": ["Nach links rechts."],
        "Move left [M0] right.": ["Nach links [M0] rechts."],
    }
    assert scripted("Move left/right.", script).translation == "Nach links/rechts."
