"""Updates of files on the disk: the lock file, the check, the review and what guards a person's text."""

import copy
import csv
import json
import os
import pickle
import shutil
from pathlib import Path

import pytest

from latentmt import LatentMTError, Translator, translate_file

FROZEN = Path(__file__).with_name("lock-format-1")


def write(name, value):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(value if isinstance(value, str) else json.dumps(value), encoding="utf-8")


def read(name):
    return Path(name).read_text(encoding="utf-8")


def edit(name, old, new):
    assert old in read(name)
    write(name, read(name).replace(old, new))


@pytest.fixture
def update(shouter):
    def run(source, suffix=".json", **options):
        write(f"en{suffix}", source)
        problems = translate_file(shouter, f"en{suffix}", f"de{suffix}", update=True, **options)
        return problems if options.get("check") else read(f"de{suffix}")

    return run


def test_a_lock_file_of_format_1_is_read_and_written_alike(update):
    shutil.copytree(FROZEN, ".", dirs_exist_ok=True)
    source = {"save": "Save", "menu": {"open": "Open"}}
    assert update(source, check=True) == []
    update(source)
    assert read(".de.json.lock") == read(FROZEN / ".de.json.lock")
    assert json.loads(update({"a": "Save", "b": "Quit"})) == {"a": "Sichern", "b": "Beenden"}


def test_a_persons_text_is_listed_as_it_goes_and_returns(update, caplog):
    update({"a": "We keep it"})
    edit("de.json", "WE KEEP IT", "Bleibt")
    assert update({"a": "We delete it"}) == '{"a": "WE DELETE IT"}'
    assert update({"b": "We keep it"}) == '{"b": "Bleibt"}'
    assert caplog.messages == [
        "de.json, a: a person's text is taken out, and kept in the lock file: 'Bleibt'",
        "de.json, b: a person's text has returned: 'Bleibt'",
    ]


def test_a_persons_comments_on_what_goes_are_kept(update):
    update("a: a\nb:\n  c: c\n", ".yml")
    write("de.yml", "a: A # first\nb:\n  # second\n  c: C\n")
    assert update("a: new\n", ".yml") == "a: NEW\n"
    assert "# first" in read(".de.yml.lock") and "# second" in read(".de.yml.lock")


def test_a_check_lists_what_is_out_of_step_and_writes_nothing(update):
    update({"a": "a", "b": "b {x}", "c": "c"})
    edit("de.json", "{x}", "{y}")
    before = read("de.json"), read(".de.json.lock")
    problems = update({"a": "new", "b": "b {x}", "d": "d"}, check=True)
    assert [problem.partition(", since")[0] for problem in problems] == [
        f"de.json, {one}" for one in ("a: stale", "b: broken", "d: missing", "c: stale")
    ]
    assert (read("de.json"), read(".de.json.lock")) == before


@pytest.mark.parametrize(
    ("suffix", "source"), [(".json", '{"a": "word"}'), (".md", "word"), (".txt", "word")]
)
def test_only_an_output_without_edits_is_overwritten(update, shouter, suffix, source):
    update(source, suffix)
    edit(f"en{suffix}", "word", "other")
    translate_file(shouter, f"en{suffix}", f"de{suffix}")
    assert update(read(f"en{suffix}"), suffix, check=True) == []
    edit(f"de{suffix}", "OTHER", "mine")
    with pytest.raises(LatentMTError, match="holds a person's edits"):
        translate_file(shouter, f"en{suffix}", f"de{suffix}")
    assert "mine" in read(f"de{suffix}")


def test_an_edit_during_the_run_is_not_lost(update, monkeypatch):
    update({"a": "a"})
    translate = Translator.translate_passages
    monkeypatch.setattr(
        Translator, "translate_passages", lambda *given: edit("de.json", "A", "mine") or translate(*given)
    )
    with pytest.raises(LatentMTError, match="changed during this run"):
        update({"a": "a", "b": "b"})
    assert read("de.json") == '{"a": "mine"}'


def test_both_sides_of_a_merge_conflict_are_read(update):
    update({"a": "ours"})
    header, ours = read(".de.json.lock").splitlines()
    update({"a": "theirs"})
    theirs = read(".de.json.lock").splitlines()[1]
    write(".de.json.lock", "\r\n".join([header, "<<<<<<< a", theirs, "=======", ours, ">>>>>>> b"]))
    assert update({"a": "theirs"}, check=True) == []


@pytest.mark.parametrize(
    ("lock", "message"),
    [
        ("", "damaged"),
        ('{"latentmt_lock": 2}', "newer"),
        ('{"latentmt_lock": 1, "language": "fr"}', "holds fr"),
    ],
)
def test_a_lock_file_that_cannot_be_used_stops_the_update(update, lock, message):
    write("de.json", {"a": "mine"})
    write(".de.json.lock", lock)
    with pytest.raises(LatentMTError, match=message):
        update({"b": "b"})
    assert read("de.json") == '{"a": "mine"}'


@pytest.mark.parametrize(
    "name", ["fr.json", "de/fr.json", "app_fr_CA.json", "values-fr/a.json", "fr.lproj/a.json"]
)
def test_an_output_named_for_another_language_is_refused(shouter, name):
    write("en.json", {"a": "a", "b": "b"})
    write(name, {"a": "le mien"})
    with pytest.raises(LatentMTError, match="holds fr translations, but the model writes de"):
        translate_file(shouter, "en.json", name, update=True)


def test_a_latin_1_properties_file_stays_so(shouter):
    write("en.properties", "a=a\nb=é €")
    Path("de.properties").write_bytes(b"a=gr\xfcn")
    translate_file(shouter, "en.properties", "de.properties", update=True)
    assert Path("de.properties").read_bytes() == b"a=gr\xfcn\nb=\xc9 \\u20ac"


def test_the_longest_name_has_a_lock_file_too(shouter):
    write("en.json", {"a": "a"})
    translate_file(shouter, "en.json", name := "a" * 250 + ".json", update=True)
    assert translate_file(shouter, "en.json", name, update=True, check=True) == []


def test_a_page_keeps_what_a_person_added_and_translates_only_what_changed(update, asked):
    update("---\ntitle: one\ndate: 1\n---\n1. two\n2. three\n\n```\ncode\n```\n\nfour\nwrapped\n", ".md")
    write("de.md", "---\ntitle: Eins\ndate: 1\n---\n1. TWO\n2. Drei\n\nDazu\n\n```\nKode\n```\n\nVier\n")
    assert update(
        "---\ntitle: one\ndate: 2\n---\n1. new\n2. two\n3. three\n\n```\ncode\n```\n\nfour wrapped\n", ".md"
    ) == ("---\ntitle: Eins\ndate: 2\n---\n1. NEW\n2. TWO\n3. Drei\n\nDazu\n\n```\nKode\n```\n\nVier\n")
    assert asked[1:] == [["new"]]


def test_a_page_without_a_lock_file_is_a_persons(update):
    write("de.md", "# Titel {#title}\n\nStarte Version 2 mit `run`.\n\n- Hallo {user}\n")
    source = "# Title\n\nA new paragraph here.\n\nStart version 2 with `run`.\n\n- Hello {name}\n"
    assert (
        update(source, ".md")
        == "# Titel {#title}\n\nA NEW PARAGRAPH HERE.\n\nStarte Version 2 mit `run`.\n\n- HELLO {name}\n"
    )
    assert "Hallo {user}" in read(".de.md.lock")


def test_a_sentence_over_two_cues_changes_as_one_and_a_persons_times_stay(update):
    cues = "1\n00:00:01,000 --> 00:00:02,000\nWe keep all\n\n2\n00:00:02,000 --> 00:00:03,000\nof your {}.\n"
    update(cues.format("files"), ".srt")
    edit("de.srt", "03,000", "03,500")
    edit("de.srt", "WE KEEP", "Wir halten")
    assert update(cues.format("notes"), ".srt") == cues.format("notes").upper().replace("03,000", "03,500")


def test_a_review_lists_this_runs_texts_least_confident_first(update):
    update({"old": "old"})
    source = {"old": "old", "a": {"b": "=sum"}, "c": "a longer text", "d": "{n, plural, one {a"}
    update(source, review="review.csv")
    with Path("review.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = [
            (row["file"], row["key"], row["translation"], row["origin"]) for row in csv.DictReader(stream)
        ]
    assert rows == [
        ("de.json", "d", "", "untranslated"),
        ("de.json", "c", "A LONGER TEXT", "model"),
        ("de.json", "a.b", "'=SUM", "model"),
    ]


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_a_review_gives_a_pages_lines(shouter, name):
    write(name, "ab\n\nabcd\n")
    translate_file(shouter, name, f"de.{name}", review="review.json")
    rows = json.loads(read("review.json"))
    assert [(row["line"], row["source"], row["confidence"]) for row in rows] == [
        (3, "abcd", 0.25),
        (1, "ab", 0.5),
    ]


def test_the_keys_under_the_least_confidence_are_named(update, caplog):
    update({"a": "a", "b": {"c": "long"}}, min_confidence=0.5)
    assert caplog.messages[0] == "en.json, line 1: 'b.c' is under the least confidence."


def test_several_languages_each_get_their_own_place(shouter):
    french = copy.copy(shouter)
    french.target_language = "fr"
    write("en/a.json", {"a": "a"})
    with pytest.raises(LatentMTError, match="its own output"):
        translate_file([shouter, french], "en", "out")
    translate_file([shouter, french], "en", "out/{lang}", update=True, review="review.json")
    assert [Path(row["file"]).parts[1] for row in json.loads(read("review.json"))] == ["de", "fr"]
    assert '"language": "fr"' in read("out/fr/.a.json.lock")


@pytest.mark.skipif(os.name != "posix", reason="links need rights on Windows")
def test_linked_folders_are_followed_and_unreadable_ones_reported(shouter, monkeypatch):
    for name in ("shared/a.txt", "in/closed/b.txt"):
        write(name, "a")
    Path("in/link").symlink_to("../shared")
    Path("shared/back").symlink_to("../in")
    entries = Path.iterdir

    def refuse(folder):
        if folder.name == "closed":
            raise PermissionError(13, "Permission denied")
        return entries(folder)

    monkeypatch.setattr(Path, "iterdir", refuse)
    with pytest.raises(LatentMTError, match="Cannot read in/closed: Permission denied"):
        translate_file(shouter, "in", "out")
    assert [str(path) for path in Path("out").rglob("*.txt")] == ["out/link/a.txt"]


@pytest.mark.parametrize("memory", ["en/a.json=de/a.json", "en=de"])
def test_a_pair_of_locale_files_is_a_memory_of_what_people_wrote(shouter, memory):
    write("en/a.json", {"a": "Save the file", "b": "Open the door"})
    translate_file(shouter, "en", "de", update=True)
    edit("de/a.json", "SAVE THE FILE", "Meine Worte")
    approved, unreviewed = Translator(memory=memory).translate_detailed(["Save the file", "Open the door"])
    assert (approved.translation, unreviewed.origin) == ("Meine Worte", "model")


def test_a_pair_of_locale_files_is_found_after_a_change_of_folder(shouter, monkeypatch):
    write("en/a.json", {"a": "Save the file"})
    write("de/a.json", {"a": "Meine Worte"})
    pickled = pickle.dumps(Translator(memory="en/a.json=de/a.json"))
    monkeypatch.chdir("de")
    assert pickle.loads(pickled).translate("Save the file") == "Meine Worte"


def test_an_output_whose_source_has_gone_is_reported_and_kept(shouter, caplog):
    for name in ("en/a.txt", "en/b.txt"):
        write(name, "a")
    translate_file(shouter, "en", "de", update=True)
    Path("en/b.txt").unlink()
    translate_file(shouter, "en", "de", update=True)
    assert read("de/b.txt") == "A" and "b.txt has no source" in caplog.text


def test_to_approve_an_entry_is_to_edit_it(update):
    update('msgid "a"\nmsgstr ""\n', ".po")
    edit("de.po", "#, fuzzy\n", "")
    update('msgid "b"\nmsgstr ""\n', ".po")
    assert update('msgctxt "c"\nmsgid "a"\nmsgstr ""\n', ".po").count("fuzzy") == 0


def test_an_empty_source_empties_no_translation(update):
    update({"a": "a"})
    with pytest.raises(LatentMTError, match="is empty"):
        update("")
    assert read("de.json") == '{"a": "A"}'


@pytest.mark.parametrize(
    ("suffix", "source"), [(".yml", "a: |\n  café\n  open\n"), (".md", "# café\n\nopen\nnow\n")]
)
def test_a_source_that_is_only_saved_otherwise_has_not_changed(update, suffix, source):
    update(source, suffix)
    Path(f"de{suffix}").write_text(read(f"de{suffix}"), "utf-16", newline="\r\n")
    assert update("\ufeff" + source.replace("é", "e\u0301").replace("\n", "\r\n"), suffix, check=True) == []


def test_a_persons_own_form_is_kept_when_its_mapping_is_rebuilt(update):
    write("de.yml", "a: {one: eins, few: einige, other: viele}")
    assert "B" in update("a:\n  one: a\n  other: a\n  b: b", ".yml")
    assert "few: einige" in read(".de.yml.lock")


def test_an_empty_rails_setting_is_no_gap(update):
    write("de.yml", mine := 'de:\n  number:\n    delimiter: ""')
    assert update('en:\n  number:\n    delimiter: ","', ".yml") == mine
