import pytest

from latentmt.corpus.glossary import Glossary
from latentmt.errors import LatentMTError
from latentmt.text.languages import rules_of
from latentmt.text.protect.scanning import find_spans
from latentmt.text.protect.spans import overlaid

TERMS = {
    "tea": "Tee",
    "green tea": "Grüntee",
    "tea pot lid": "Deckel",
    "can": "Dose",
    "Café": "Lokal",
    "C++": "Cpp",
    "Model 3": "M3",
    "b": "Be",
    "猫": "Katze",
}


def found(glossary, line):
    return [span.text for span in overlaid(line, find_spans(line), glossary.spans(line, rules_of("en")))]


@pytest.mark.parametrize(
    ("line", "spans"),
    [
        ("GREEN  Tea, or tea's steam", ["Grüntee", "Tee"]),
        ("a green tea pot lid", ["Deckel"]),
        ("I can’t, teacher", []),
        ("a ca\xadfe\u0301 for C++", ["Lokal", "Cpp"]),
        ("model 3 or model 3.5", ["M3", "3.5"]),
        ("<b>tea</b> at example.com/tea", ["<b>", "Tee", "</b>", "example.com/tea"]),
        ("two cans, and she cans tea", ["Dose", "Tee"]),
        ("この猫が", ["Katze"]),
    ],
)
def test_terms_match_as_whole_words_longest_first(line, spans):
    assert found(Glossary(TERMS), line) == spans


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("terms.csv", b'tea,"Tee, hei\xc3\x9f"\n'),
        ("terms.csv", "German;English\r\nTee, heiß;tea\r\n;\r\n".encode("utf-8-sig")),
        ("terms.tsv", "tea\tTee, heiß".encode()),
        ("terms.txt", "en\tde\r\ntea\tTee, heiß\r\n".encode("utf-16")),
    ],
)
def test_files_as_spreadsheets_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert found(Glossary.read(tmp_path / name, "en", "de"), "English tea") == ["Tee, heiß"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("tea,Tee\ncan,\n", "line 2.*lacks a term or a translation"),
        ("tea,Tee\nTea,Chai\n", "line 2.*two translations"),
        ("", "holds no terms"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, content, message):
    (tmp_path / "terms.csv").write_text(content)
    with pytest.raises(LatentMTError, match=message):
        Glossary.read(tmp_path / "terms.csv", "en", "de")
