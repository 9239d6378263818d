"""Files and folders, through the packaged model."""

import json
import os
import re
from io import BytesIO
from pathlib import Path

import pytest

from latentmt import LatentMTError, Translator, translate_file
from latentmt.documents import content as content_module

QUESTION = "Where is the station?"
ANSWER = Translator().translate(QUESTION)


@pytest.fixture(scope="module")
def translator():
    return Translator()


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")


def read(folder):
    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in files}


def through(translator, content, **options):
    translate_file(translator, BytesIO(content), output := BytesIO(), **options)
    return output.getvalue().decode()


def test_a_bad_file_in_a_folder_does_not_stop_the_rest(translator, tmp_path, caplog):
    good = {"b/c.yml": f"a: {QUESTION}", "d.txt": f"{QUESTION}\n"}
    write(
        tmp_path / "in",
        good | {"a.json": "{", "b.pdf": "", "e.py": "pass", ".git/f.txt": "", "out/old.txt": ""},
    )
    with pytest.raises(LatentMTError, match=r"2 of 4 files.*\nin.a\.json, line 1.*\nin.b\.pdf: PDF"):
        translate_file(translator, "in", "in/out")
    assert read(tmp_path / "in/out") == {"old.txt": ""} | {
        name: text.replace(QUESTION, ANSWER) for name, text in good.items()
    }
    assert "e.py, left out: 1" in caplog.text


def test_the_assets_of_pages_are_copied(translator, tmp_path, caplog):
    assets = {"a/b.png": "\0", "c.css": "/* of this site */", "CNAME": "a.example", ".pages": "nav: [a]"}
    with_words = {"d.pdf": "", "e.csv": "I lost my card", "robots.txt": "# Keep them all out"}
    write(tmp_path / "in", {"a.md": "3", ".env": "", "node_modules/f.md": "3"} | assets | with_words)
    translate_file(translator, "in", "out")
    assert read(tmp_path / "out") == {"a.md": "3"} | assets | with_words
    assert [Path(message.split()[0]).name for message in caplog.messages] == [*with_words]


@pytest.mark.parametrize(
    ("older", "update", "expected"), [("out", False, "source"), ("in", False, "mine"), ("out", True, "mine")]
)
def test_an_asset_replaces_only_an_older_one(translator, tmp_path, caplog, older, update, expected):
    write(tmp_path, {"in/a.md": "3", "in/b.png": "source", "out/b.png": "mine"})
    os.utime(tmp_path / older / "b.png", (0, 0))
    translate_file(translator, "in", "out", update=update)
    assert read(tmp_path / "out")["b.png"] == expected
    assert ("b.png differs" in caplog.text) is (expected == "mine")


def test_a_sites_settings_and_templates_are_copied_but_not_its_catalogues(translator, tmp_path):
    copied = {"_config.yml": f"a: {QUESTION}", "b.json": '["dark"]', "_layouts/c.html": "Open {{ a }} now"}
    translated = {"d.md": QUESTION, "e.html": QUESTION, "i18n/f.yml": f"a: {QUESTION}"}
    write(tmp_path / "in", copied | translated)
    translate_file(translator, "in", "out")
    output = read(tmp_path / "out")
    assert {name: output.pop(name) for name in copied} == copied
    assert output.keys() == translated.keys() and not any(QUESTION in text for text in output.values())


def test_updating_a_folder_replaces_no_translation(translator, tmp_path):
    write(tmp_path / "in", {"a.properties": f"a=Hello\nb={QUESTION}", "b.md": QUESTION, "c.md": QUESTION})
    write(tmp_path / "out", {"a.properties": "a=mine", "b.md": "mine"})
    translate_file(translator, "in", "out", update=True)
    texts = {name: text for name, text in read(tmp_path / "out").items() if not name.endswith(".lock")}
    assert texts == {"a.properties": f"a=mine\nb={ANSWER}", "b.md": "mine", "c.md": ANSWER}


@pytest.mark.parametrize(
    ("source", "target", "options", "message"),
    [
        ("in", "in", {}, "is the input too"),
        ("in/a.md", "terms.csv", {"glossary": "terms.csv"}, "is the input too"),
        (["in/a.md", "a.md"], "out", {}, "would both become"),
        (["in/a.md", "terms.csv"], "a.md", {}, "need a folder"),
        ("in/a.md", "a.md", {"check": True}, "Add --update"),
        ("in/a.md", "a.md", {"review": "a.xlsx"}, "CSV or JSON"),
        ("in/a.md", "b.md", {"review": "terms.csv", "glossary": "terms.csv"}, "is the input too"),
        ("in/a.md", "b.json", {"review": "b.json"}, "both an output and the review"),
        (["in/a.md", BytesIO(b"a")], "out", {}, "A stream has no name"),
        ("in/a.md", "a.md", {"json": True}, "--json is for plain text"),
        ("in", "out", {"format": "odt"}, "ODT is not supported"),
        ("terms.csv", "a.md", {}, "no known format"),
        ("absent.md", "a.md", {}, "Cannot read absent.md"),
    ],
)
def test_a_mistake_loses_nothing(translator, tmp_path, source, target, options, message):
    write(tmp_path, files := {"in/a.md": QUESTION, "a.md": "mine", "terms.csv": "car,Karre"})
    with pytest.raises(LatentMTError, match=message):
        translate_file(translator, source, target, **options)
    assert read(tmp_path) == files


@pytest.mark.parametrize(
    ("saved", "named", "message"),
    [
        ("utf-8", "hex", "Unknown encoding 'hex'"),
        ("utf-32", None, "this is UTF-32"),
        ("utf-32", "utf-32", "this is UTF-32"),
        ("utf-32-be", None, "this is UTF-32"),
        ("utf-16-le", None, "without a byte order mark.* --encoding utf-16-le"),
        ("utf-16-be", "utf-16", "without a byte order mark.* --encoding utf-16-be"),
    ],
)
def test_an_encoding_that_cannot_be_read_is_named(translator, saved, named, message):
    with pytest.raises(LatentMTError, match=message):
        through(translator, QUESTION.encode(saved), encoding=named)
    if saved.startswith("utf-16"):
        assert through(translator, QUESTION.encode(saved), encoding=saved) == f"{ANSWER}\n"


def test_plain_text_comes_out_as_from_the_translator(translator):
    text = "  - I have 3 cats.\tYes\n\nSee <b>this</b> at a.example/b. No!  \n"
    assert through(translator, text.encode()) == translator.translate(text)


def test_a_document_over_the_limit_is_refused(translator, monkeypatch):
    monkeypatch.setattr(content_module, "MAX_DOCUMENT_BYTES", 10)
    with pytest.raises(LatentMTError, match="larger than 10 bytes"):
        through(translator, QUESTION.encode(), format="html")


def test_no_link_ends_up_inside_another(translator):
    page = b'I have <a href="a">given</a> the <a href="b">book</a> to <a href="c">my brother</a> today.'
    assert re.findall("</?a", through(translator, page, format="html")) == ["<a", "</a"] * 3


def test_icu_branches_agree_with_their_count(translator):
    message = json.dumps("I have {n, plural, one {a dog} other {# dogs}}.").encode()
    one, other = translator.translate(["I have a dog.", "I have 3 dogs."])
    assert json.loads(through(translator, message, format="json")) == (
        f"{{n, plural, one {{{one}}} other {{{other.replace('3', '#')}}}}}"
    )
