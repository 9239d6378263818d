import pytest

from latentmt.text.spans import find_spans
from latentmt.text.symbols import Kind

EXAMPLES = {
    Kind.ONE: ["1"],
    Kind.YEAR: ["1987"],
    Kind.TIME: ["7:30", "23:59:01"],
    Kind.NUMBER: ["12", "1,250.75", "10\u202f000", "-4", "€9.99", "15 %", "2031-05-06", "%d", "%(min)d"],
    Kind.THING: [
        *["https://example.com/a_(b)?c=1&d=%20", "www.example.com", "example.org/docs", "a.b+c@example.com"],
        *["/etc/hosts", "~/notes", "src/main.rs", r"C:\Program Files\new\a.exe", "README.md", "`a <b> c`"],
        *["%s", "%1$s", "%%", "{0}", "{}", "{{ limit }}", "${HOME}", "$PATH", "%TEMP%", "{n, x, one {a}}"],
        *["MP3", "v2.10.1", "max_size", "--dry-run", "@anna"],
    ],
    Kind.MARK: [
        *["<br/>", "<x2/>", "<v Bob>", "<c.x>", "<00:00:01.000>", r"{\an8}", '<img alt="a > b">', "<unk>"],
        *["&amp;", "&#8212;", "🧑🏽‍🚀", "🇳🇴", "3️⃣", ":-)", "\x1b[1;32m", "\ue004", "▁"],
    ],
}


@pytest.mark.parametrize(("kind", "typed"), [(kind, typed) for kind in EXAMPLES for typed in EXAMPLES[kind]])
def test_a_span_is_found_whole(kind, typed):
    for text in (f"Take {typed} now", f"Take {typed}."):
        assert [(span.kind, text[span.start : span.end]) for span in find_spans(text)] == [(kind, typed)]


@pytest.mark.parametrize(
    "text",
    ["and/or he/she/it", "a < b and c > d", "if a<b then c>d", "e.g. the U.S.", "well--no", "Q&A; R & D"],
)
def test_ordinary_text_is_no_span(text):
    assert find_spans(text) == []


@pytest.mark.parametrize(("text", "number"), [("100% sure", "100%"), ("20%off", "20"), ("猫が3匹", "3")])
def test_a_number_leaves_the_word_after_it(text, number):
    assert [span.text for span in find_spans(text)] == [number]


def test_only_properly_nested_tags_pair():
    kinds = [span.kind for span in find_spans("<b>a <i>b</b> c</i> [d](e) **f**")]
    assert kinds == [Kind.OPEN, Kind.MARK, Kind.CLOSE, Kind.MARK, *[Kind.OPEN, Kind.CLOSE] * 2]
