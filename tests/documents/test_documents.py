import subprocess
import sys
from pathlib import Path

import pytest

from latentmt import documents
from latentmt.errors import LatentMTError

CUE = "1\n00:00:01,000 --> 00:00:02,000\nA café on\nthe hill.\n"
HEADER = (
    'msgid ""\nmsgstr ""\n"Language: de\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
    '"Plural-Forms: nplurals=2; plural=(n != 1);\\n"\n\n'
)
DOCUMENTS = {
    "a.srt": CUE,
    "a.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\nA café on\nthe hill.",
    "a.po": HEADER + 'msgid "A café\\non the hill"\nmsgstr ""',
    "a.html": "<h1>A café</h1>\n<p>On the hill.</p>\n",
}


def test_documents_are_known_by_extension_in_any_case():
    assert all(documents.is_document(Path(name)) for name in ("a.SRT", "a.vtt", "a.Po", "a.pot", "a.HTM"))
    assert not any(documents.is_document(Path(name)) for name in ("a.txt", "srt", "a.srt.bak"))


def test_importing_loads_no_format_library():
    code = "import sys, latentmt.documents.html; print({'srt', 'webvtt', 'polib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_endings_are_kept(translated, name, ending):
    expected = translated(name, DOCUMENTS[name]).replace("\n", ending)
    assert "A CAFÉ" in expected
    assert translated(name, DOCUMENTS[name].replace("\n", ending)) == expected


def test_mixed_line_endings_are_kept(translated):
    source = CUE.replace("\n", "\r\n") + "\n" + CUE
    assert translated("a.srt", source) == source.upper()


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_mark_is_kept_except_for_gettext(translated, name, encoding):
    mark = "" if name == "a.po" else "\ufeff"
    assert translated(name, DOCUMENTS[name].encode(encoding)) == mark + translated(name, DOCUMENTS[name])


def test_other_encodings_must_be_named(translated):
    with pytest.raises(LatentMTError, match=r"line 3.*--encoding"):
        translated("a.srt", CUE.encode("cp1252"))
    assert translated("a.srt", CUE.encode("cp1252"), encoding="cp1252") == CUE.upper()


def test_all_texts_go_in_one_call_without_repeats(translated, asked):
    translated("a.html", "<p>One</p><p title=Two>One</p><p>3</p>")
    assert [sorted(texts) for texts in asked] == [["One", "Two"]]


def test_a_blank_translation_leaves_the_source(translated):
    assert translated("a.srt", CUE, lambda texts: [" "] * len(texts)) == CUE


def test_a_fault_is_found_before_anything_is_translated(translated, asked):
    with pytest.raises(LatentMTError, match=r"a\.srt, line 7"):
        translated("a.srt", CUE + "\n2\nNo times\n")
    assert not asked


def test_unusable_files_are_refused(translated, shout, tmp_path, monkeypatch):
    with pytest.raises(LatentMTError, match="Cannot read"):
        documents.translate_document(tmp_path / "absent.srt", shout, "de")
    with pytest.raises(LatentMTError, match="not a document"):
        translated("a.txt", CUE)
    with pytest.raises(LatentMTError, match="line 1: this is binary"):
        translated("a.srt", b"PK\0\0")
    monkeypatch.setattr(documents, "MAX_DOCUMENT_BYTES", 10)
    with pytest.raises(LatentMTError, match="larger than 10 bytes"):
        translated("a.srt", CUE)


def test_a_missing_library_names_the_extra(translated, monkeypatch):
    monkeypatch.setitem(sys.modules, "srt", None)
    with pytest.raises(LatentMTError, match=r"\[documents\]"):
        translated("a.srt", CUE)
