"""What holds for every format."""

import html
import json
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import polib
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from latentmt.documents.format_table import FORMATS, format_of
from latentmt.errors import LatentMTError

CUE = "1\n00:00:01,000 --> 00:00:02,000\n"
HEADER = (
    'msgid ""\nmsgstr ""\n"Language: de\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
    '"Plural-Forms: nplurals=2; plural=(n != 1);\\n"\n\n'
)
XLIFF = (
    '<xliff version="1.2">\n<file target-language="de"><body>\n<trans-unit id="1">\n{}\n'
    "</trans-unit></body></file></xliff>"
)
DOCUMENTS = {
    "a.srt": CUE + "A café on\nthe hill.",
    "a.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\nA café on\nthe hill.",
    "a.po": HEADER + 'msgid "A café\\non the hill"\nmsgstr ""',
    "a.html": "<h1>A café</h1>\n<p>On the hill.</p>",
    "a.md": "---\na: b\n---\n> A café on\n> the hill.\n\nOpen  \nnow",
    "a.mdx": "import A from 'a';\n\n<A>\n    A café on\n    the hill.\n</A>",
    "a.xcstrings": '{\n "sourceLanguage": "en",\n "strings": {\n  "A café": {}\n }\n}',
    "a.json": '{\n"a": "A café"\n}',
    "a.yaml": "a: >\n  A café on\n  the hill\nb: |\n  Open\n  now\nc: Come\n  in",
    "a.xlf": XLIFF.format("<source>A café</source>"),
    "a.xml": '<resources>\n<string name="a">A café\n on the hill</string>\n</resources>',
    "a.properties": "# c\na = A café \\\n  on the hill\nb: Open",
    "a.strings": '// c\n"a" = "A café";\n"b" = "Open";',
}
QUICK = settings(max_examples=40, deadline=None, derandomize=True, database=None)
BITS = [
    *"ab é&<>\"'\\*_`[]()#|:-@?!=~,.%{}$1",
    " ",
    " ",
    "word",
    "\n",
    "\t",
    "&amp;",
    "<b>",
    "</b>",
    "\\n",
    "😀",
]
TEXTS = st.lists(st.sampled_from(BITS), max_size=14).map("".join)
# The model writes no line end or brace, and a glossary's term is checked for placeholders.
WRITTEN = (
    st.lists(
        st.sampled_from([*"é&<>\"'\\*_`[]()#|:-@?!=~,.1", " ", "word", "&amp;", "]]>", "true", "- "]),
        min_size=1,
        max_size=7,
    )
    .map(lambda bits: " ".join("".join(bits).split()))
    .filter(lambda text: text and not re.search(r"<.*>|:\w|\[.*\]", text))
)


def quoted(text):
    return json.dumps(text, ensure_ascii=False)


def cue_text(text):
    return re.sub(r"\s*\n\s*", "\n", text.replace("-->", ""))


FILES = {
    "srt": lambda a, b: f"{CUE}x{cue_text(a)}\n\n{CUE}x{cue_text(b)}",
    "vtt": lambda a, b: (
        "WEBVTT" + "".join(f"\n\n00:01.000 --> 00:02.000\nx{cue_text(one)}" for one in (a, b))
    ),
    "html": lambda a, b: f'<p title="{html.escape(a)}">{html.escape(a)}<i>{b.replace("<", "<br>")}</i><wbr>x',
    "markdown": lambda a, b: f"# {a}\n\n- {b}\n  {a}\n\n|{a}|x|\n|-|-|\n|{b}|",
    "mdx": lambda a, b: f"<A b={{1}}>\n    {a}\n</A>\n\n:::tip[{b}]\n{a}\n:::",
    "json": lambda a, b: f"{{{quoted(a)}: [{json.dumps(b)}, 1], // c\n{quoted(b)}:{quoted(a)}}}",
    "yaml": lambda a, b: "".join(
        yaml.dump({style: [a, b]}, default_style=style, width=8) for style in ("|", ">", "'", "")
    ),
    "android": lambda a, b: (
        f'<resources><string name="a">{html.escape(a)} <b>{html.escape(b)}</b></string></resources>'
    ),
    "properties": lambda a, b: f"a={a}\n{b} \\\n  {a}",
    "strings": lambda a, b: f"{quoted(a)} = {quoted(b)}; /* c */\nb={quoted(a)};",
}


def test_every_format_is_tested_here():
    assert (
        {format_of(Path(name)).name for name in DOCUMENTS}
        == {*FILES, "po", "xliff", "xcstrings"}
        == FORMATS.keys() - {"text", "docx"}
    )


@pytest.mark.parametrize("kind", FILES)
@QUICK
@given(TEXTS, TEXTS, st.sampled_from(["", "\ufeff"]), st.sampled_from(["\n", "\r\n"]))
def test_the_identity_changes_nothing(through, kind, first, second, mark, ending):
    content = mark + FILES[kind](first, second).replace("\n", ending)
    assert through(f"a{FORMATS[kind].extensions[0]}", content, list) == content


@QUICK
@given(TEXTS.filter(str.strip))
def test_in_a_bilingual_file_the_identity_copies_the_source_and_then_changes_nothing(through, text):
    catalogue = through("a.po", f'{HEADER}msgid {quoted(text)}\nmsgstr ""\n', list)
    assert polib.pofile(catalogue)[0].msgstr == text
    assert through("a.po", catalogue, list) == catalogue
    units = through("a.xlf", XLIFF.format(f'<source>{html.escape(text)}<x id="1"/></source>'), list)
    assert ElementTree.fromstring(units).findtext(".//target") == text
    assert through("a.xlf", units, list) == units


def markdown_text(content):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(content.replace('<a id="old"></a>', ""))
    [inline] = [token for token in tokens if token.type == "inline" and token.content != "1"]
    assert [child.type for child in inline.children] == ["text"]
    return inline.children[0].content


def unescaped(raw):
    assert not re.search(r'(?<!\\)(?:\\\\)*"', raw)
    return re.sub(r"\\(.)", r"\1", raw)


def android_text(content):
    raw = ElementTree.fromstring(content)[0].text
    assert not re.search(r"^[@?]|(?<!\\)(?:\\\\)*'", raw)
    return unescaped(raw)


READERS = [
    ("a.html", "<p title=old></p>", lambda new: ElementTree.fromstring(new).get("title")),
    ("a.html", "<p>old</p>", lambda new: ElementTree.fromstring(new).text),
    (
        "a.vtt",
        "WEBVTT\n\n00:01.000 --> 00:02.000\nold",
        lambda new: ElementTree.fromstring(f"<a>{new}</a>").text.split("\n")[3],
    ),
    ("a.md", "old", markdown_text),
    ("a.md", "# old", markdown_text),
    ("a.md", "|1|\n|-|\n|old|", markdown_text),
    ("a.json", '["old"]', lambda new: json.loads(new)[0]),
    ("a.yaml", "- old", lambda new: yaml.safe_load(new)[0]),
    ("a.yaml", "[old]", lambda new: yaml.safe_load(new)[0]),
    ("a.yaml", "- 'old\n  one'", lambda new: yaml.safe_load(new)[0]),
    ("a.yaml", "- old\n  one", lambda new: yaml.safe_load(new)[0]),
    ("a.yaml", "- >-\n  old\n  one", lambda new: yaml.safe_load(new)[0]),
    ("a.po", HEADER + 'msgid "old"\nmsgstr ""', lambda new: polib.pofile(new)[0].msgstr),
    (
        "a.xlf",
        XLIFF.format("<source>old</source>"),
        lambda new: ElementTree.fromstring(new).findtext(".//target"),
    ),
    (
        "a.xlf",
        XLIFF.format("<source><![CDATA[old]]></source>"),
        lambda new: ElementTree.fromstring(new).findtext(".//target"),
    ),
    ("a.xml", "<resources><string>old</string></resources>", android_text),
    ("a.properties", "é old", lambda new: re.sub(r"\\(.)", r"\1", new[2:].lstrip(":= "))),
    ("a.strings", '"a"="old";', lambda new: unescaped(new[5:-2])),
]


@pytest.mark.parametrize(("name", "content", "read"), READERS, ids=[name for name, _, _ in READERS])
@QUICK
@given(WRITTEN)
def test_what_the_model_writes_stays_text(through, writes, name, content, read, text):
    assert read(through(name, content, writes(text))) == text


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_line_endings_change_nothing_else(translated, name, ending):
    expected = translated(name, DOCUMENTS[name])
    assert "A CAFÉ" in expected
    assert translated(name, (DOCUMENTS[name] + "\n").replace("\n", ending)) == (expected + "\n").replace(
        "\n", ending
    )


def test_mixed_line_endings_are_kept(translated):
    source = f"{CUE}One.\n\n".replace("\n", "\r\n") + f"{CUE}Two.\n"
    assert translated("a.srt", source) == source.upper()


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_mark_is_kept_except_for_gettext(translated, name, encoding):
    mark = "" if name == "a.po" else "\ufeff"
    assert translated(name, DOCUMENTS[name].encode(encoding)) == mark + translated(name, DOCUMENTS[name])


@pytest.mark.parametrize(
    ("name", "template", "utf8"),
    [
        ("a.po", DOCUMENTS["a.po"].replace("UTF-8", "@"), "UTF-8"),
        ("a.html", '<!-- <meta charset=koi8-r> --><meta charset="@">A café', "utf-8"),
        ("a.html", "<META http-equiv=Content-Type content='text/html; charset=@'>A café", "utf-8"),
        ("a.xml", '<?xml version="1.0" encoding="@"?>' + DOCUMENTS["a.xml"], "UTF-8"),
        ("a.xlf", "<?xml version='1.0' encoding='@'?>" + DOCUMENTS["a.xlf"], "UTF-8"),
    ],
)
def test_a_declared_encoding_is_read_and_becomes_utf8(translated, name, template, utf8):
    expected = translated(name, template.replace("@", utf8))
    assert translated(name, template.replace("@", "ISO-8859-1").encode("latin-1")) == expected
    assert (
        translated(name, template.replace("@", "ISO-8859-1").encode("utf-8-sig")).lstrip("\ufeff") == expected
    )
    assert translated(name, template.replace("@", "ISO-8859-1"), encoding="utf-8") == expected
    with pytest.raises(LatentMTError, match="unknown encoding 'hex'"):
        translated(name, template.replace("@", "hex"))


def test_other_encodings_must_be_named(translated):
    content = DOCUMENTS["a.srt"].encode("cp1252")
    with pytest.raises(LatentMTError, match=r"line 3.*--encoding"):
        translated("a.srt", content)
    assert translated("a.srt", content, encoding="cp1252") == DOCUMENTS["a.srt"].upper()


def test_a_format_is_known_by_its_extension_or_name_in_any_case():
    assert [format_of(Path(name)).name for name in ("a.SRT", "a.Yml", "a.TEXT", "srt")] == [
        "srt",
        "yaml",
        "text",
        "text",
    ]
    assert [format_of(Path("a.pdf"), name).name for name in ("Markdown", "md", ".arb", "text")] == [
        "markdown",
        "markdown",
        "json",
        "text",
    ]
    with pytest.raises(LatentMTError, match=r"a\.Pdf: PDF is not supported"):
        format_of(Path("a.Pdf"))
    with pytest.raises(LatentMTError, match=r"Unknown format 'x'.*xliff"):
        format_of(None, "x")


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("a.rst", "sphinx-build"),
        *((name, "--format text") for name in ("a.csv", "a.TEX", "a.srt.bak", "a.de")),
    ],
)
def test_a_file_of_an_unknown_kind_is_text_only_if_the_user_says_so(name, remedy):
    with pytest.raises(LatentMTError, match=remedy):
        format_of(Path(name), None, "en")
    assert format_of(Path(name), "text", "en").name == "text"


@pytest.mark.parametrize(
    ("name", "language"), [("test.en", "en"), ("test.EN", "en-GB"), ("a.pt-BR", "pt-BR")]
)
def test_the_source_languages_code_is_an_extension_of_text(name, language):
    assert format_of(Path(name), None, language).name == "text"


@pytest.mark.parametrize(
    ("name", "template", "earlier"),
    [
        ("a.html", '\n<html lang="§">cat', None),
        ("a.md", "---\nlang: §\n---\ncat", None),
        ("a.vtt", "WEBVTT\nLanguage: §\n\n00:01.000 --> 00:02.000\ncat", None),
        ("a.po", 'msgid ""\nmsgstr "X-Source-Language: §\\n"\n\nmsgid "cat"\nmsgstr ""', None),
        ("a.xlf", XLIFF.format("<source>cat</source>").replace("<file", '<file source-language="§"'), None),
        ("a.xlf", '\n<xliff srcLang="§"><unit><segment><source>cat</source></segment></unit></xliff>', None),
        ("a.xcstrings", '{\n"sourceLanguage": "§", "strings": {"cat": {}}}', None),
        ("a.yml", "\n§:\n  a: cat", "de:\n  b: mine"),
        ("a.arb", '{\n"@@locale": "§", "a": "cat"}', '{"@@locale": "de"}'),
        (
            "a.xml",
            '\n<resources tools:locale="§"><string name="a">cat</string></resources>',
            '<resources><string name="b">mine</string></resources>',
        ),
    ],
    ids=range(10),
)
def test_a_file_that_declares_another_source_language_is_refused(translated, name, template, earlier):
    for kept in {None, earlier}:
        assert "CAT" in translated(name, template.replace("§", "en-GB"), earlier=kept)
        with pytest.raises(LatentMTError, match=f"^{name}, line 2: .* in fr, but the model reads en"):
            translated(name, template.replace("§", "fr"), earlier=kept)


@pytest.mark.parametrize(
    ("name", "template", "line"),
    [
        ("a.md", "3\n\n- §", 3),
        ("a.html", "<p>3</p>\n<p>\n  §</p>", 3),
        ("a.html", "<p>3</p>\n<img alt='§'>", 2),
        ("a.srt", CUE + "§", 3),
        ("a.json", '[\n"§"]', 2),
        ("a.po", HEADER + 'msgid "§"\nmsgstr ""', 7),
        ("a.xlf", XLIFF.format("<source>§</source>"), 3),
        ("a.xcstrings", '{"sourceLanguage": "en", "strings": {\n"§": {}}}', 2),
    ],
    ids=range(8),
)
def test_prose_that_comes_back_as_it_was_is_reported_by_line(translated, reported, name, template, line):
    translated(name, template.replace("§", "OK"), list)
    translated(name, content := template.replace("§", "The door is open."))
    assert reported() == []
    translated(name, content, list)
    assert reported() == [f"{name}, line {line}"]


def test_each_text_is_translated_once_and_keeps_its_own_markup(translated, asked):
    assert (
        translated("a.html", "<p>a <i>b</i><p title=c>a <u>b</u><p>3")
        == '<p>A <i>B</i><p title="C">A <u>B</u><p>3'
    )
    assert asked == [["c", "a «b»"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.srt", f"{CUE}One\n\n2\nNo times\n", "line 6"),
        ("a.srt", "PK\0\3\0\0\0", "line 1: this is binary"),
        ("a.json", '{"a": "One",\n}', "line 2: not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.yaml", "a: One\nb: 'Two\nc: d'e", "line 3: not valid YAML"),
        ("a.yaml", "a: One\nb: \x01", "line 2: YAML allows no control"),
        ("a.yaml", "[" * 2000, "nested too deeply"),
        ("a.xml", "<resources>\n<string>a & b</string></resources>", "line 2: not valid XML"),
        ("a.xml", "<project/>", "holds <project>"),
        ("a.xml", "<a>" * 300, "nested over 256"),
        ("a.xlf", XLIFF.format("<target/>"), "line 3: this unit has no <source>"),
        ("a.strings", '"a" = "One";\n/* c */\n"b" = "Two"\n', "line 3: expected"),
        ("a.docx", "Text", "not a whole DOCX"),
    ],
    ids=range(13),
)
def test_a_fault_is_found_before_anything_is_translated(translated, asked, name, content, message):
    with pytest.raises(LatentMTError, match=f"^{name}.*{message}"):
        translated(name, content)
    assert not asked


def test_a_missing_library_names_the_extra(translated, monkeypatch):
    monkeypatch.setitem(sys.modules, "yaml", None)
    with pytest.raises(LatentMTError, match=r"\[documents\]"):
        translated("a.yaml", "a: b")
