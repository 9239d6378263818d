import json
import multiprocessing
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from latentmt import LatentMTError, Translator, translate_file
from latentmt.engines.protocol import Candidate
from latentmt.model.folder import ModelFolder
from latentmt.text.passage import Markup, Role
from latentmt.text.symbols import Kind, symbol
from latentmt.translator.backend import Backend

LINES = ["Where is the station?", "I like apples.", "", "Buy 3 dogs. They sleep a lot.", "Thank you!"] * 8
SPANS = [
    "1,250.75",
    "09:41",
    "https://a.example/x?y=1",
    "me@a.example",
    "`x = y`",
    "%s",
    "{name}",
    "${HOME}",
    "🙂",
    "雪",
    "<unk>",
]
WORDS = ["the", "dog", "sees", "a", "house", "and", "we", "go", "to", "widget", "now."]


@pytest.fixture(scope="module")
def translator():
    return Translator()


def test_the_packaged_model_translates(translator):
    assert "Bahnhof" in translator.translate("Where is the station?")
    assert translator.translate(["Good morning.", ""]) == [translator.translate("Good morning."), ""]


def test_lines_inside_a_string_stay(translator):
    first, second = translator.translate(LINES[:2])
    assert translator.translate(f"{LINES[0]}\r\n\n  {LINES[1]}\n") == f"{first}\r\n\n  {second}\n"


@pytest.mark.parametrize("options", [{}, {"refine": "delta"}, {"samples": 4, "rescore": True}])
def test_a_translation_depends_on_neither_neighbours_nor_threads(translator, options):
    alone = [translator.translate(line, **options) for line in LINES]
    assert Translator(threads=3).translate(LINES[::-1], **options) == alone[::-1]
    fresh = Translator()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda line: fresh.translate(line, **options), LINES)) == alone


def test_a_search_gives_distinct_alternatives_best_first(translator):
    text = "Can you help me with this? You look very tired today."
    result = translator.translate_detailed(text, samples=16, rescore=True)
    texts, scores = zip(*result.alternatives, strict=True)
    assert texts[0] == result.translation == translator.translate(text, samples=16, rescore=True)
    assert 1 < len(set(texts)) == len(texts) <= 16
    assert list(scores) == sorted(scores, reverse=True)
    assert translator.translate_detailed(text, beam=1).alternatives == ()


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS + SPANS), min_size=1, max_size=40))
def test_protected_spans_and_terms_always_survive(translator, parts):
    output = translator.translate(" ".join(parts), glossary={"Widget": "Dingsbums"}, numbers="keep")
    assert [output.count(span) for span in [*SPANS, "Dingsbums"]] == [
        parts.count(span) for span in [*SPANS, "widget"]
    ]


def test_hard_text(translator, shared):
    for case in map(json.loads, (shared / "hard-text.jsonl").read_text().strip().split("\n")):
        text, keeps = case["text"], case.get("keeps", [])
        result = translator.translate_detailed(text, numbers="keep")
        output = result.translation
        lines, places = output.split("\n"), [output.find(span) for span in keeps]
        assert len(lines) == case.get("lines", text.count("\n") + 1), case
        assert all(lines[at] == text.split("\n")[at] for at in case.get("unchanged_lines", [])), case
        assert result.foreign == (case["kind"] == "another language"), case
        assert (output == text) == bool(case.get("unchanged") or result.foreign) or " " not in text, case
        assert case.get("min_words", 1) <= len(output.split()) <= case.get("max_words", 10**6), case
        assert all(output.count(span) == text.count(span) for span in keeps), case
        assert all(output.count(span) == count for span, count in case.get("counts", {}).items()), case
        assert all(re.search(pattern, output) for pattern in case.get("matches", [])), (case, output)
        assert not case.get("in_order") or places == sorted(places), case
        assert output.startswith(case.get("starts_with", "")), case
        assert output.isupper() or not text.isupper(), case
        assert (
            output.upper() == translator.translate(case.get("same_words_as", text), numbers="keep").upper()
        ), case


class Table:
    """As a DataFrame, which gives the names of its columns when it is iterated."""

    columns = ("text",)

    def __iter__(self):
        return iter(self.columns)


@pytest.mark.parametrize(
    ("text", "options", "advice"),
    [
        ({"title": "Hello"}, {}, r"values\(\)"),
        (Table(), {}, "one column"),
        (["Hello", float("nan")], {}, r"item 1.*fillna"),
        (None, {}, "a string or a list"),
        (b"Hello", {}, "a string or a list"),
        ("Hello", {"memory": {"Hello": "Hallo"}}, "path of a file"),
        ("Hello", {"memory": [("Hello", "Hallo")]}, "path of a file"),
        ("Hello", {"glossary": [("card", "Karte")]}, "a dictionary"),
        ("Hello", {"glossary": ["terms.csv"]}, "one file"),
    ],
)
def test_an_argument_of_the_wrong_type_is_told_what_to_be(translator, text, options, advice):
    for method in (translator.translate, translator.translate_detailed):
        with pytest.raises(TypeError, match=advice):
            method(text, **options)


def test_a_candidate_that_fails_the_checks_gives_way_to_the_next(translator):
    encode = ModelFolder(None).subwords().encode

    def lossy_first(sentences):
        return [
            [
                Candidate(one[:1], -1),
                Candidate(one, -2),
                Candidate(encode(f"{symbol(Kind.NUMBER, 0)} dogs."), -3),
            ]
            for one in sentences
        ]

    copying = translator.with_backend(Backend(lossy_first, batch_pieces=100, candidates=3))
    result = copying.translate_detailed("Buy 3 dogs.")
    assert (result.translation, result.repaired) == (copying.translate("Buy 3 dogs."), 0)
    assert result.alternatives == (("Buy 3 dogs.", -2), ("3 dogs.", -3))


def test_alternatives_differ_in_their_words(translator):
    encode = ModelFolder(None).subwords().encode
    texts = ["Ja, gut.", "ja gut!", "Nein, gut."]
    found = [Candidate(encode(text), -1.0 - at) for at, text in enumerate(texts)]
    fixed = translator.with_backend(
        Backend(lambda batch: [found] * len(batch), batch_pieces=100, candidates=3)
    )
    assert fixed.translate_detailed("Yes.\nWell.").alternatives == (
        ("Ja, gut.\nJa, gut.", -1),
        ("Nein, gut.\nJa, gut.", -2),
        ("Ja, gut.\nNein, gut.", -2),
    )


def test_lines_in_another_language_are_counted(translator):
    french = "Je voudrais réserver une table pour demain soir."
    result = translator.translate_detailed(f"{french}\n{LINES[0]}\n{french}")
    assert (result.translation, result.foreign) == (
        f"{french}\n{translator.translate(LINES[0])}\n{french}",
        2,
    )


def test_passages_come_back_with_their_own_markup(translator):
    opening, closing, code = Markup(Role.OPEN, "<i>"), Markup(Role.CLOSE, "</i>"), Markup(Role.WORD, "<x/>")
    wrapped, empty, plain = translator.translate_passages(
        [[opening, "Where is ", code, "?", closing], [], ["Where is ", "the station?"]]
    )
    assert [part for part in wrapped.parts if isinstance(part, Markup)] == [opening, code, closing]
    assert (wrapped.parts[0], wrapped.parts[-1]) == (opening, closing) and "Where is " not in wrapped.parts
    assert (empty.parts, plain.parts) == ([], [translator.translate("Where is the station?")])


def test_a_passage_is_no_longer_than_a_line_may_be(translator):
    with pytest.raises(LatentMTError, match="longer than 2,000,000"):
        translator.translate_passages([["a " * 600_000] * 2])


def test_mistakes_are_named(translator):
    with pytest.raises(TypeError, match="Unknown option 'sample'"):
        translator.translate("Hi.", sample=2)
    with pytest.raises(TypeError, match="not NoneType"):
        translator.translate([None])
    with pytest.raises(LatentMTError, match="threads"):
        Translator(threads=0)


def test_a_pool_finds_relative_files_after_a_change_of_folder_and_reports_a_lost_one(tmp_path, monkeypatch):
    model, line = Path(__file__).parents[1] / "engines" / "format-4", "The cat sees the dog."
    monkeypatch.chdir(tmp_path)
    shutil.copytree(model, "other")
    for name in ("kept.tsv", "lost.tsv"):
        Path(name).write_text("Save\tAblegen\n")
    kept = Translator(model, memory="kept.tsv", fallback="other", min_confidence=1)
    lost = Translator(model, memory="lost.tsv")
    Path("lost.tsv").unlink()
    monkeypatch.chdir(tmp_path / "other")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply_async(kept.translate, [["Save", line]]).get(60) == ["Ablegen", kept.translate(line)]
        with pytest.raises(LatentMTError, match=r"no file .*lost\.tsv"):
            pool.apply_async(lost.translate, ["Save"]).get(60)


def test_translate_file_takes_text_and_documents(translator, tmp_path):
    for name, template in (
        ("a.txt", "{0}\r\n\n{0}"),
        ("a.txt", "{0}\r\r{0}\r"),
        ("a.srt", "7\r\n00:00:01,000 --> 00:00:02,000\r\n<i>{}</i>\r\n"),
    ):
        (tmp_path / name).write_text(template.format(LINES[0]), newline="")
        translate_file(translator, tmp_path / name, tmp_path / "out", refine="delta")
        assert (tmp_path / "out").read_bytes().decode() == template.format(
            translator.translate(LINES[0], refine="delta")
        )
