from functools import partial

import numpy as np
import pytest

from latentmt import Translator
from latentmt.decoding.lattice_search import LatticeSearch
from latentmt.decoding.pinning import pinned
from latentmt.engines.native.student import NativeEngine
from latentmt.engines.protocol import Candidate, Lattice
from latentmt.model.folder import ModelFolder
from latentmt.text.restore.negation import negation
from latentmt.translator.own_model import text_pipeline


@pytest.mark.parametrize(
    ("source", "translation", "is_kept"),
    [
        ("Do not drink the water.", "Trinken Sie das Wasser.", False),
        ("I don't have a car.", "Ich habe kein Auto.", True),
        ("NO SMOKING", "RAUCHEN", False),
        ("He did not see the accident.", "Er sah den Unfall.", False),
        ("I do not know Carlos.", "Ich kenne Carlos.", False),
        ("She is not downstairs.", "Sie ist unten.", False),
        ("Not a valid name", "Ungültiger Name", True),
        ("THIS IS NOT VALID", "DAS IST UNGÜLTIG", True),
        ("He never came to us.", "Er kam zu uns und unseren Kindern.", False),
        ("It is not possible.", "Es ist unmöglich.", True),
        ("No car is sold without wheels.", "Autos werden ohne Räder verkauft.", False),
        ("It is not in the Union.", "Es ist in der Union.", False),
        ("Unfortunately I can't come.", "Leider kann ich nicht kommen.", True),
        ("No-one came.", "Einer kam.", False),
        ("It is cold, isn't it?", "Es ist kalt, oder?", True),
        ("Not only Tom came.", "Auch Tom kam.", True),
        ("It doesn't matter.", "Es ist egal.", True),
        ("The key is missing, and I can't come.", "Der Schlüssel fehlt, und ich kann kommen.", False),
        ("Take note of it.", "Merk es dir.", True),
    ],
)
def test_a_lost_negation_is_told_from_another_wording(source, translation, is_kept):
    wanted = negation("en-GB", "de").wanted(source)
    assert (wanted is None or not wanted.is_lost(translation)) == is_kept


@pytest.mark.parametrize(
    ("source", "translation", "is_doubled"),
    [
        ("Not a valid date.", "Nicht kein gültiges Datum.", True),
        ("I don't know and I never will.", "Ich weiß es nicht und werde es nie wissen.", False),
        ("It is not late, but it is impossible.", "Es ist nicht spät, aber nicht möglich.", False),
    ],
)
def test_a_doubled_negation_is_told_from_two_real_ones(source, translation, is_doubled):
    assert negation("en", "de").wanted(source).is_doubled(translation) == is_doubled


def test_other_languages_are_not_judged():
    assert not negation("de", "en").wanted("Ich habe kein Auto.").is_lost("I don't have a car.")
    assert negation("en", "ja") is None


@pytest.mark.parametrize("source", ["I can’t swim.", "I can't swim <b>today</b>."])
def test_a_runner_up_that_keeps_it_is_chosen(source):
    pipeline = text_pipeline(ModelFolder())
    (segment,) = pipeline.prepare(source).segments
    texts = "Ich kann heute schwimmen.", "Ich kann heute nicht schwimmen."
    wrong, right = (Candidate(pipeline.vocabulary.encode(text)) for text in texts)
    doubled = Candidate(pipeline.vocabulary.encode("Ich kann nicht heute nicht schwimmen."))
    assert segment.choose([wrong, doubled, right])[0] == 2
    assert segment.choose([wrong, doubled])[0] == 1
    assert segment.choose([wrong])[1].faults > segment.choose([right])[1].faults


@pytest.mark.parametrize("method", ["translate", "translate_detailed"])
@pytest.mark.parametrize(
    ("first", "second", "expected", "retries"),
    [
        ("Ich schwimme.", "Ich schwimme nicht.", "Ich schwimme nicht.", 1),
        ("Ich schwimme.", "Ich laufe.", "Ich schwimme.", 1),
        ("Ich schwimme nie.", "Ich schwimme nicht.", "Ich schwimme nie.", 0),
    ],
)
def test_a_second_search_is_asked_only_if_every_candidate_loses_it(
    monkeypatch, method, first, second, expected, retries
):
    encode, calls = ModelFolder().subwords().encode, []

    def infer(engine, search, inference, sentences):
        calls.append(search)
        return [[Candidate(encode(first if len(calls) == 1 else second), -0.1)]]

    monkeypatch.setattr("latentmt.translator.student_backend.infer", infer)
    result = getattr(Translator(), method)("I do not swim.")
    assert getattr(result, "translation", result) == expected
    assert len(calls) == 1 + retries


def test_the_second_search_writes_a_negation_that_the_first_found_unlikely(monkeypatch):
    ich, kann, no, stop = map(ModelFolder().subwords().pieces.index, ["▁Ich", "▁kann", "▁nicht", "."])
    rows = [
        [(ich, 0), (no, -np.inf)],
        [(kann, 0), (no, -np.inf)],
        [(stop, 0), (no, -4.9)],
        [(stop, 0), (no, -5)],
    ]
    pieces, scores = np.array([rows]).transpose(3, 0, 1, 2)
    lattice = Lattice.unpadded(pieces, scores, np.array([4]))
    passes = []
    monkeypatch.setattr(NativeEngine, "lattice", lambda *_: passes.append(1) or lattice)
    monkeypatch.setattr("latentmt.translator.student_backend.LatticeSearch", partial(LatticeSearch, nats=0.1))
    assert Translator().translate("I can.") == "Ich kann."
    assert Translator().translate("I cannot.") == "Ich kann nicht."
    assert len(passes) == 2  # it reads the first search's lattice


def test_each_sequence_is_pinned_at_its_own_likeliest_wanted_piece():
    pieces = np.array([[[10, 7], [11, 8]], [[12, 13], [14, 7]], [[8, 15], [0, 0]]])
    scores = np.array([[[-1, -3], [-1, -2]], [[-1, -2], [-1, -np.inf]], [[-1, -2], [0, 0]]])
    lattice = pinned(Lattice.unpadded(pieces, scores, np.array([2, 2, 1])), [7, 8])
    assert [(path.pieces, path.score) for path in lattice.best_paths()] == [
        ([10, 8], -1.5),
        ([12, 14], -1),
        ([8], -1),
    ]
    assert np.isfinite(lattice.scores).reshape(-1, 2).sum(axis=1).tolist() == [2, 1, 2, 1, 1]


def test_the_packaged_model_keeps_warnings_negative():
    warnings = [
        "Do not drink the water.",
        "Do not open the door.",
        "Never touch the wire.",
        "Don't wait for me.",
    ]
    assert all(negation("en", "de").target.search(output) for output in Translator().translate(warnings))
