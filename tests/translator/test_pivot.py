import math
import multiprocessing
import re
from string import ascii_letters, punctuation

import pytest

from latentmt import Translator, translate_file
from latentmt.decoding.confidence import autoregressive_confidence
from latentmt.engines.protocol import Candidate
from latentmt.text.characters import Characters
from latentmt.text.lexicon import Lexicon
from latentmt.text.pipeline import TextPipeline
from latentmt.translator.backend import Backend
from latentmt.translator.pivot import Pivot
from latentmt.translator.route import Route
from tests.mirror import install_toy

WORDS = [
    ("el", "the", "der"),
    ("perro", "dog", "Hund"),
    ("gato", "cat", "Kater"),
    ("ve", "sees", "sieht"),
    ("cuesta", "costs", "kostet"),
    ("raro", "odd", "komisch"),
    ("feo", "ugly", "hässlich"),
    ("niebla", "fog", "fog"),
    ("status", "status", "Zustand"),
]


class WordForWord:
    """A model that is sure of all but one word, and also offers each sentence with "wohl" in it."""

    location = fingerprint = ""

    def __init__(self, languages, column, doubted, confidence):
        self.languages, self.seen, self._doubt = languages, [], (doubted, confidence)
        self._words = {row[column]: row[column + 1] for row in WORDS}
        characters, lexicon = Characters(ascii_letters + punctuation), Lexicon(None, None, languages[0])
        self._pipeline = TextPipeline(characters, lexicon, *languages, 200, needs_stops=False)

    def route(self, options):
        backend = Backend(lambda batch: [*map(self._candidates, batch)], 1000)
        return Route(self._pipeline, backend, autoregressive_confidence)

    def _candidates(self, sentence):
        self.seen.append(sentence)
        text = re.sub("[A-Za-z]+", lambda word: self._words.get(word[0].lower(), word[0]), sentence)
        text = text[0].upper() + text[1:]
        score = math.log(self._doubt[1] if self._doubt[0] in sentence else 0.9)
        return [Candidate(text, score), Candidate(text.replace("sieht", "sieht wohl"), score - 1)]


@pytest.fixture
def legs():
    return WordForWord(("es", "en"), 0, "raro", 0.3), WordForWord(("en", "de"), 1, "ugly", 0.4)


@pytest.fixture
def pivot(legs):
    return Translator(Pivot(*legs))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "El <b>perro</b> ve {name}, %s, https://a.example/x.",
            "Der <b>Hund</b> sieht {name}, %s, https://a.example/x.",
        ),
        ("- El perro ve (el gato).  \n\nEl gato ve", "- Der Hund sieht (der Kater).  \n\nDer Kater sieht"),
        ("El gato ve {a} {b} {c}, {d}, {e}, {f}.", "Der Kater sieht {a} {b} {c}, {d}, {e}, {f}."),
        ("El perro cuesta 1.500,25 €.", "Der Hund kostet 1.500,25 €."),
        ("EL PERRO VE EL GATO.", "DER HUND SIEHT DER KATER."),
    ],
)
def test_spans_survive_both_legs(pivot, source, expected):
    assert pivot.translate(source) == expected


def test_each_leg_reads_a_number_in_its_own_language(pivot, legs):
    result = pivot.translate_detailed("El perro ve 1 gato, 2,5 gato, {name}.")
    assert [re.findall(r" (\d\S*)", leg.seen[0]) for leg in legs] == [["1", "2,5"], ["1", "2.5"]]
    assert result.translation == "Der Hund sieht 1 Kater, 2,5 Kater, {name}."
    assert (result.slots, result.repaired) == (3, 0)


def test_a_span_that_a_leg_drops_is_put_back_and_counted(legs):
    whole = legs[0]._candidates
    legs[0]._candidates = lambda sentence: whole(re.sub(r"X\d ", "", sentence))
    result = Translator(Pivot(*legs)).translate_detailed("El perro ve {name} el gato.")
    assert result.translation.count("{name}") == 1 and result.repaired == 1 and result.confidence < 0.9


def test_a_sentence_has_its_weaker_legs_confidence(pivot):
    result = pivot.translate_detailed("El perro ve. El perro raro ve. El perro feo ve.")
    assert [one.confidence for one in result.sentences] == [0.9, 0.3, 0.4] and result.confidence == 0.3


@pytest.mark.parametrize(
    ("text", "expected"), [("Sin sentido.", "Sin sentido."), ("Niebla", "Fog"), ("Status", "Zustand")]
)
def test_what_either_leg_only_copies_is_reported(pivot, text, expected):
    result = pivot.translate_detailed(text)
    assert (result.translation, result.confidence, result.untranslated) == (expected, 0, 1)


def test_glossary_and_memory_go_from_the_source_to_the_target(pivot, tmp_path):
    assert (
        pivot.translate("El perro ve el gato.", glossary={"perro": "Dackel"}) == "Der Dackel sieht der Kater."
    )
    (tmp_path / "memory.tsv").write_text("El gato ve.\tDie Katze schaut.\n")
    result = pivot.translate_detailed("El gato ve. El perro ve.", memory=tmp_path / "memory.tsv")
    assert result.translation == "Die Katze schaut. Der Hund sieht."
    assert [one.origin for one in result.sentences] == ["memory", "model"]


def test_alternatives_are_the_second_legs(pivot):
    assert pivot.alternatives("El perro ve {name}.", 1)[1:] == ["Der Hund sieht wohl {name}."]


def test_a_documents_markup_survives(pivot, tmp_path):
    (tmp_path / "a.md").write_text("El **perro** ve `x`, [el gato](a.md).\n")
    translate_file(pivot, tmp_path / "a.md", tmp_path / "b.md")
    assert (tmp_path / "b.md").read_text() == "Der **Hund** sieht `x`, [der Kater](a.md).\n"


def test_a_pivot_is_two_translations_in_any_process(store, monkeypatch):
    install_toy(store, "fr-en", "en-es")
    texts = ["The shy fish finds the dog.", "The horse sees the cat."]
    pivot = Translator(source_language="fr", target_language="de")
    expected = Translator().translate(Translator(store / "fr-en").translate(texts))
    assert pivot.translate(texts) == expected
    monkeypatch.setenv("LATENTMT_MODELS", str(store / "elsewhere"))  # a worker opens the same models
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(pivot.translate, texts) == expected


def test_several_targets_are_named_as_typed(store, command, tmp_path):
    install_toy(store, "en-pt")
    (tmp_path / "a.txt").write_text("The dog finds the fish.")
    command("translate", "--to", "de,pt-BR", "-i", tmp_path / "a.txt", "-o", tmp_path / "{lang}.txt")
    assert (tmp_path / "pt-BR.txt").read_text() == "kagod kanif kasif."
    assert "Hund" in (tmp_path / "de.txt").read_text()
