import json
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from latentmt import Glossary, LatentMTError, Translator, translate_file
from latentmt.text.passage import Markup, Role
from latentmt.text.pipeline import TextPipeline
from latentmt.translator import memory_files
from latentmt.translator.cache import Cache
from tests.decoding.everyday import DOUBTFUL, PAIRS

EASY, HARD = "Where is the station?", DOUBTFUL
ENTRIES = [
    ("Save", "Sichern"),
    ("Save", "Speichern"),
    ("_Open", "Ö_ffnen"),
    ("Delete 5 files from %s?", "Aus %s 5 Dateien löschen?"),
    ("Delete 1 file?", "Eine Datei löschen?"),
    ("Error 404 occurred.", "Nicht gefunden."),
    ("Error 500 occurred.", "Fehler 500."),
    ("Page {page} of {pages}", "Von {pages} die Seite {page}"),
    ("Wait 3 days.", "Warte drei Tage."),
    ("Pay 20 now, only 20.", "Zahle 20."),
    ("Press <b>Start</b> now.", "Jetzt <b>Los</b> drücken."),
    ("It's the pull request.", "Das ist\nder Antrag."),
    ("Two things. Both matter.", "Zweierlei zählt."),
    ("It costs 1,500.50 now.", "Es kostet 1.500,50."),
]


@pytest.fixture(scope="module")
def translator():
    return Translator()


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    path = tmp_path_factory.mktemp("memory") / "memory.jsonl"
    path.write_text("".join(json.dumps({"en": source, "de": target}) + "\n" for source, target in ENTRIES))
    return path


@pytest.fixture(scope="module")
def remembering(memory):
    return Translator(memory=[memory])


def test_confidence_tells_known_text_from_unknown_and_a_line_takes_its_weakest(translator):
    easy, hard, both, blank = translator.translate_detailed([EASY, HARD, f"{EASY} {HARD}", " 42 "])
    assert 0 < hard.confidence < 0.5 < 0.7 < easy.confidence < 1
    assert (both.confidence, both.origin, both.sentences) == (
        hard.confidence,
        "model",
        easy.sentences + hard.sentences,
    )
    assert (blank.confidence, blank.sentences) == (1, ())
    everyday = translator.translate_detailed([source for source, _ in PAIRS])
    assert 0.6 < sum(result.confidence for result in everyday) / len(PAIRS) < 0.9


@pytest.mark.parametrize("options", [{"beam": 1}, {"rescore": True}, {"samples": 4}, {"use": "teacher"}])
def test_every_inference_has_a_confidence(translator, options):
    easy, hard = translator.translate_detailed([EASY, HARD], **options)
    assert 0 < hard.confidence < easy.confidence <= 1


def test_with_a_least_confidence_only_doubtful_sentences_go_to_the_fallback(translator):
    teacher, long = Translator(use="teacher", beam=1), ", and ".join([HARD.lower().rstrip(".")] * 6)
    exact = translator.with_options({"fallback": "teacher", "tolerance": 0})
    result = exact.translate_detailed(f"- {EASY} {HARD}\n\n{long}", min_confidence=0.5)
    own, sent = translator.translate_detailed(EASY), teacher.translate([HARD, long])
    assert sent[0] != translator.translate(HARD)
    assert result.translation == f"- {own.translation} {sent[0]}\n\n{sent[1]}"
    assert result.sentences[0] == own.sentences[0]
    assert [(one.translation, one.origin) for one in result.sentences[1:]] == [
        (one, "fallback") for one in sent
    ]
    assert result.origin == "fallback"
    for least, chosen in ((0, translator), (1, teacher)):
        assert exact.translate([HARD, EASY], min_confidence=least) == chosen.translate([HARD, EASY])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fallback": "./missing"}, "no folder"),
        ({"fallback": "tests/engines/format-2"}, "translates only en to xx"),
        ({"model": "starter", "target_language": "fr"}, "translates only en to de"),
        ({"tolerance": 2}, "is for a fallback"),
        ({"fallback": "teacher", "tolerance": -1}, "0 or more nats"),
        ({"fallback": "teacher", "tolerance": float("nan")}, "0 or more nats"),
        ({"fallback": "starter", "tolerance": 2}, "cannot check a draft"),
        ({"min_confidence": 80}, "from 0 to 1"),
        ({"use": "teacher", "samples": 4}, "no latents"),
        ({"use": "both"}, "student or teacher"),
        ({"memory": "missing.tmx"}, "missing.tmx"),
        ({"cache": -1}, "0 or more"),
    ],
)
def test_a_mistake_is_found_before_any_text(options, message):
    with pytest.raises(LatentMTError, match=message):
        Translator(**options)


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("Save", "Speichern"),
        ("  - Save: ", "  - Speichern: "),
        ("<i>Save</i>", "<i>Speichern</i>"),
        ("_Open", "Ö_ffnen"),
        ("Delete 12 files from {folder}?", "Aus {folder} 12 Dateien löschen?"),
        ("Delete 1 file?", "Eine Datei löschen?"),
        ("Error 404 occurred.", "Nicht gefunden."),
        ("Error 503 occurred.", "Fehler 503."),
        ("Page {0} of {1}", "Von {1} die Seite {0}"),
        ("Press <em>Start</em> now.", "Jetzt <em>Los</em> drücken."),
        ("It’s  the pull request.", "Das ist der Antrag."),
        ("Two things. Both matter.", "Zweierlei zählt."),
        ("Error 7 occurred. Wait 3 days.", "Fehler 7. Warte drei Tage."),
    ],
)
def test_a_match_wins_with_this_sentences_spans(remembering, text, translation):
    result = remembering.translate_detailed(text, glossary={"pull request": "Pull-Request"})
    assert (result.translation, result.origin, result.confidence) == (translation, "memory", 1)


@pytest.mark.parametrize(
    "text", ["save", "Wait 4 days.", "Pay 30 now, only 40.", "Page %s of %s", "Delete 2 file?"]
)
def test_a_match_that_could_be_wrong_is_left_to_the_model(remembering, translator, text):
    assert remembering.translate_detailed(text) == translator.translate_detailed(text)


def test_memory_model_and_fallback_share_a_line(remembering):
    text = f"It's the pull request. {EASY} {HARD} It costs 2,000.25 now."
    result = remembering.translate_detailed(
        text, fallback="teacher", tolerance=0, numbers="local", glossary={"pull": "Zug"}
    )
    assert [one.origin for one in result.sentences] == ["memory", "model", "fallback", "memory"]
    assert re.fullmatch(
        r"Das ist der Antrag\. Wo ist der Bahnhof\? .+ Es kostet 2\.000,25\.", result.translation
    )


def test_a_documents_markup_goes_where_the_entry_has_its_tags(remembering):
    opening, closing = Markup(Role.OPEN), Markup(Role.CLOSE)
    (result,) = remembering.translate_passages([["Press ", opening, "Start", closing, " now."]])
    assert result.parts == ["Jetzt ", opening, "Los", closing, " drücken."]


def test_a_later_file_wins_and_a_memory_has_limits(memory, tmp_path, monkeypatch):
    (tmp_path / "newer.tsv").write_text("Save\tAblegen\n")
    translator = pickle.loads(pickle.dumps(Translator(memory=[memory, tmp_path / "newer.tsv"])))
    assert translator.translate(["Save", "_Open"]) == ["Ablegen", "Ö_ffnen"]
    (tmp_path / "in.txt").write_text("Save\n")
    with pytest.raises(LatentMTError, match="input"):
        translate_file(translator, tmp_path / "in.txt", tmp_path / "newer.tsv", memory=tmp_path / "newer.tsv")
    (tmp_path / "empty.po").write_text('msgid "Save"\nmsgstr ""\n')
    with pytest.raises(LatentMTError, match="no finished translation"):
        Translator(memory=tmp_path / "empty.po")
    monkeypatch.setattr(memory_files, "MAX_ENTRIES", 3)
    with pytest.raises(LatentMTError, match="more than 3 entries"):
        Translator(memory=memory)


def test_the_cache_is_bounded_and_tells_rules_apart():
    cache, asked = Cache(2), []

    def translate(sentences):
        asked.extend(sentences)
        return [[sentence] for sentence in sentences]

    assert cache.through("a", translate, [[1], [2], [1]]) == [[[1]], [[2]], [[1]]]
    for rule, piece in [("a", 1), ("b", 1), ("a", 1), ("a", 2)]:
        cache.through(rule, translate, [[piece]])
    assert asked == [[1], [2], [1], [2]]


def test_the_cache_changes_no_translation_on_any_thread():
    lines, cached, plain = [source for source, _ in PAIRS[:6]] * 20, Translator(cache=3), Translator(cache=0)
    tasks = [(line, {"beam": 1 + at % 2 * 7}) for at, line in enumerate(lines, 1)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda task: cached.translate_detailed(task[0], **task[1]), tasks))
    assert results == [plain.translate_detailed(line, **options) for line, options in tasks]


def test_the_command_counts_doubtful_lines_and_gives_origins(command, memory):
    done = command("translate", "--min-confidence", 0.5, EASY, HARD, HARD)
    assert done.stderr.startswith(b"2 lines are under") and len(done.stdout.splitlines()) == 3
    done = command(
        "translate",
        "--json",
        "--memory",
        memory,
        "--fallback",
        "teacher",
        "--tolerance",
        0,
        "Save",
        EASY,
        HARD,
    )
    assert [json.loads(line)["origin"] for line in done.stdout.splitlines()] == [
        "memory",
        "model",
        "fallback",
    ]
    assert done.stderr == b""


def test_a_catalogue_notes_confidence_and_leaves_doubtful_entries_empty(remembering, tmp_path):
    old = "# latentmt: model, confidence 0.10\n"
    entries = [f'{old}#: a.c:1\nmsgid "Save"', f'#, c-format\nmsgid "{EASY}"', f'msgid "{HARD}"']
    (tmp_path / "in.po").write_text("".join(f'{entry}\nmsgstr ""\n\n' for entry in entries))
    translate_file(remembering, tmp_path / "in.po", tmp_path / "out.po", min_confidence=0.5)
    confidence = remembering.translate_detailed(EASY).confidence
    assert (tmp_path / "out.po").read_text().split("\n\n")[1:4] == [
        '# latentmt: memory, confidence 1.00\n#: a.c:1\n#, fuzzy\nmsgid "Save"\nmsgstr "Speichern"',
        f"# latentmt: model, confidence {confidence:.2f}\n#, fuzzy, c-format\n"
        f'msgid "{EASY}"\nmsgstr "Wo ist der Bahnhof?"',
        f'msgid "{HARD}"\nmsgstr ""',
    ]


@pytest.mark.parametrize(
    ("unit", "order"),
    [
        ("<trans-unit><source>{}</source></trans-unit>", "source target note"),
        ("<trans-unit><source>{}</source><target/><note>a</note></trans-unit>", "source target note note"),
        ("<trans-unit><source>{}</source><note from='latentmt'>a</note></trans-unit>", "source target note"),
        ("<unit><segment><source>{}</source></segment></unit>", "notes note segment source target"),
        (
            "<unit><notes><note>a</note></notes><segment><source>{}</source></segment></unit>",
            "notes note note segment source target",
        ),
    ],
)
def test_xliff_gets_a_note_where_its_schema_wants_one(remembering, tmp_path, unit, order):
    root = '<xliff srcLang="en">' if unit.startswith("<unit") else "<xliff>"
    (tmp_path / "in.xlf").write_text(f"{root}<file>{unit.format('Save')}\n{unit.format(HARD)}</file></xliff>")
    translate_file(remembering, tmp_path / "in.xlf", tmp_path / "out.xlf", min_confidence=0.5)
    filled, doubtful = (tmp_path / "out.xlf").read_text().split("\n")
    assert re.findall(r"<(\w+)", filled)[3:] == order.split()
    assert ">memory, confidence 1.00</note>" in filled and doubtful.startswith(unit.format(HARD))


@pytest.mark.parametrize(
    ("root", "concept", "language", "group"),
    [("martif", "termEntry", "langSet", "tig"), ("tbx", "conceptEntry", "langSec", "termSec")],
)
def test_a_glossary_may_be_tbx(translator, tmp_path, root, concept, language, group):
    def side(code, *terms):
        groups = (
            f"<{group}><term>{term}</term><termNote>{note}</termNote></{group}>" for term, note in terms
        )
        return f'<{language} xml:lang="{code}">{"".join(groups)}</{language}>'

    german = side(
        "de-DE", ("Alt", "deprecatedTerm-admn-sts"), ("Halt", ""), ("Haltepunkt", "preferredTerm-admn-sts")
    )
    entries = german + side("en", ("station", ""), ("stop", "")), side("en", ("dog", ""))
    body = "".join(f"<{concept}>{entry}</{concept}>" for entry in entries)
    (path := tmp_path / "terms.TBX").write_text(
        f"<{root}><text><body>{body}</body></text></{root}>", "utf-8-sig"
    )
    assert translator.translate(["station", "stop"], glossary=path) == ["Haltepunkt"] * 2
    with pytest.raises(LatentMTError, match="de-DE"):
        Glossary.read(path, "en", "fr")


def test_a_glossary_may_be_a_catalogue(translator, tmp_path):
    (tmp_path / "terms.po").write_text('msgid "station"\nmsgstr "Haltepunkt"\n\nmsgid "where"\nmsgstr ""\n')
    assert translator.translate(EASY, glossary=tmp_path / "terms.po").endswith(" Haltepunkt?")


@pytest.mark.parametrize("method", [Translator.translate, Translator.translate_detailed])
def test_a_fault_in_preparing_a_line_is_not_taken_for_the_end_of_the_text(monkeypatch, method):
    monkeypatch.setattr(TextPipeline, "prepare", lambda *_: next(iter(())))
    with pytest.raises(RuntimeError, match="StopIteration"):
        method(Translator(), [EASY, HARD])
