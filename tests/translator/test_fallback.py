"""A fallback that checks drafts, from text to text."""

import pickle

import pytest

from latentmt import Translator, evaluate
from latentmt.text.drafts import as_written, draft_for
from latentmt.text.passage import Markup, Role
from latentmt.translator.checker import Drafted
from latentmt.translator.routing import finish
from tests.decoding.everyday import DOUBTFUL, PAIRS
from tests.model.importers.hub_models import random_opus, random_t5

EASY = "Where is the station?"
SPANS = "Pay <b>the cat</b> 1,250.75 at {name} or 🙂 mail a@b.example now."
LINES = [
    *(source for source, _ in PAIRS[:8]),
    SPANS,
    f"- {EASY} {DOUBTFUL} {EASY}",
    "SAVE ALL FILES",
    'He said "hello" (twice) in 2019',
    ", and ".join([DOUBTFUL.lower().rstrip(".")] * 6),
    "",
    "42",
]


@pytest.fixture(scope="module")
def translator():
    return Translator()


@pytest.fixture(scope="module", params=[random_t5, random_opus])
def foreign(request, tmp_path_factory):
    """Its vocabulary is not the packaged model's, and has no slots."""
    folder = tmp_path_factory.mktemp("foreign")
    request.param(folder / "original")
    return Translator(folder / "original", source_language="en", target_language="de")


def test_a_tolerance_of_0_gives_the_teachers_greedy_translation(translator):
    results = translator.translate_detailed(LINES, fallback="teacher", tolerance=0)
    expected, drafts = translator.translate(LINES, use="teacher", beam=1), translator.translate(LINES)
    assert [one.translation for one in results] == expected
    origins = ["model" if own == draft else "fallback" for own, draft in zip(expected, drafts, strict=True)]
    assert [one.origin for one in results] == origins and {*origins} == {"model", "fallback"}


def test_a_tolerance_of_0_gives_a_foreign_models_greedy_translation(translator, foreign):
    lines = [line.lower() for line in LINES[:3]] + ["pay <b>the cat</b> 1,250.75 at {name} now."]
    assert translator.translate(lines, fallback=foreign.model.location, tolerance=0) == foreign.translate(
        lines
    )


def test_a_wide_tolerance_keeps_the_draft_with_letters_that_the_fallback_lacks(translator, foreign):
    lines = ["the apples are healthy.", "the door is open."]
    drafts = translator.translate(lines)
    assert "Ä" in drafts[0] and "Ä" not in foreign.request.route.pipeline.vocabulary.pieces
    results = translator.translate_detailed(lines, fallback=foreign.model.location, tolerance=1000)
    assert [(one.translation, one.origin) for one in results] == [(draft, "model") for draft in drafts]


def test_the_checker_gives_back_the_drafts_letters(foreign):
    drafted = Drafted("the ether", "der Äther", 1000)
    assert foreign.request.route.checker([drafted], None)[0].pieces == "der Äther"


@pytest.mark.parametrize("tolerance", [None, 0.5, 6])
def test_spans_and_terms_survive_whatever_the_fallback_writes(translator, foreign, tolerance):
    for fallback in ("teacher", foreign.model.location):
        text = translator.translate(SPANS, fallback=fallback, tolerance=tolerance, glossary={"cat": "Mieze"})
        spans = ["<b>", "</b>", "1.250,75", "{name}", "a@b.example", "🙂", "Mieze"]
        assert [text.count(span) for span in spans] == [1] * 7


def test_a_draft_shows_each_span_as_the_fallback_sees_it(translator, foreign):
    opening, closing = Markup(Role.OPEN), Markup(Role.CLOSE)
    passage = ["I have ", opening, "1,500 dogs", closing, " for {name}"]
    ((_, [draft]),) = finish(translator.request, [passage])
    (reader,) = foreign.request.prepared([passage])[0].segments
    items = as_written(draft.segment, draft.candidates[draft.rank].pieces, draft.output)
    assert draft_for(reader, items) == "Ich habe [1.500 Hunde] für X2."


def test_a_file_equals_its_lines_on_any_thread_and_in_any_process():
    alone = Translator(fallback="teacher", tolerance=1.5, cache=0)
    together = pickle.loads(pickle.dumps(Translator(fallback="teacher", tolerance=1.5, threads=2)))
    assert together.translate_detailed(LINES) == [*map(alone.translate_detailed, LINES)]
    assert (
        together.translate(LINES, tolerance=0)
        == alone.translate(LINES, tolerance=0)
        != alone.translate(LINES)
    )


def test_an_autoregressive_model_can_draft(translator, foreign):
    lines = [line.lower() for line in LINES[:3]]
    assert foreign.translate(lines, fallback=foreign.model.location) == foreign.translate(lines)
    assert translator.translate(
        LINES, use="teacher", fallback="teacher", tolerance=0
    ) == translator.translate(LINES, use="teacher", beam=1)


def test_a_model_that_cannot_check_translates_the_doubtful_sentences_whole(translator):
    easy, hard = translator.translate_detailed([EASY, DOUBTFUL], beam=1, fallback="starter")
    assert (easy.origin, hard.origin, hard.translation) == (
        "model",
        "fallback",
        translator.translate(DOUBTFUL),
    )


def test_confidence_falls_where_the_checker_disagrees(translator, foreign):
    line = EASY.lower()
    agreed, hard = translator.translate_detailed([line, DOUBTFUL], fallback="teacher")
    disputed = translator.translate_detailed(line, fallback=foreign.model.location, tolerance=1000)
    assert disputed.translation == agreed.translation
    assert 1 > agreed.confidence > 0.7 > disputed.confidence and 0.5 > hard.confidence > 0


def test_evaluate_scores_the_checked_system_and_the_fallback(tmp_path):
    (tmp_path / "test.tsv").write_text("".join(f"{source}\t{target}\n" for source, target in PAIRS[:10]))
    names = ["checked-0", "teacher-greedy@native", "checked-100", "default", "fallback", "checked"]
    rows = evaluate(tmp_path / "test.tsv", systems=names[:4])
    assert rows[0]["chrf"] == rows[1]["chrf"] != rows[2]["chrf"] == rows[3]["chrf"]
    assert rows[0]["settings"] == {"fallback": "teacher", "tolerance": 0}
    other, _ = evaluate(tmp_path / "test.tsv", systems=names[4:], fallback="starter")
    assert other["chrf"] == rows[3]["chrf"] and 0 <= rows[3]["worst_fifth_found"] <= 1
