import json
from xml.etree import ElementTree

import pytest

from latentmt.errors import LatentMTError

HEADER = (
    'msgid ""\nmsgstr ""\n"Language: de\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
    '"Plural-Forms: nplurals=1; plural=0;\\n"\n'
)
XLIFF = '<xliff version="1.2"><file target-language="de"><body>\n  {}\n</body></file></xliff>'
UNIT = '<trans-unit id="{0}"><source>{0}</source>{1}</trans-unit>'
REVIEW = '<target state="needs-review-translation" state-qualifier="mt-suggestion">B</target>'
CASES = [
    (
        "a.json",
        '{\n  "a": "a",\n  "b": {\n    "c": "c",\n    "d": "d"\n  },\n  "e": {\n    "f": "f"\n  },\n'
        '  "g": "g",\n  "h": ["h"]\n}',
        '{\n\t"b": {"c": "mine", "few": "own"},\n\t"g": "",\n\t"h": ["mine"]\n}\n',
        '{\n\t"a": "A",\n\t"b": {"c": "mine", "d": "D"},\n\t"e": {\n\t  "f": "F"\n\t},\n'
        '\t"g": "G",\n\t"h": ["mine"]\n}\n',
    ),
    (
        "a.yml",
        "en:\n  a: a\n  b:\n    c: |\n      c\n    d: d # note\n  e: e\n  f:\n  - f\n",
        "de:\n    a: mine # checked\n    b:\n        few: own\n\n    e:\n",
        "de:\n    a: mine # checked\n    b:\n        c: |\n          C\n        d: D # note\n"
        "\n    e: E\n    f:\n    - F\n",
    ),
    (
        "a.properties",
        "a=a\n# note\nb=b\nc=c",
        "# own\na = mine\nold=own\nc=\n",
        "# own\na = mine\n# note\nb=B\nc=C\n",
    ),
    (
        "a.strings",
        '"a" = "a";\n\n/* note */\n"b" = "b";',
        '"a" = "mine"; // own',
        '"a" = "mine"; // own\n/* note */\n"b" = "B";',
    ),
    (
        "a.xml",
        '<resources>\n  <plurals name="a"><item quantity="one">a</item>'
        '<item quantity="other">a</item></plurals>\n  <!-- note -->\n'
        '  <string name="b">b</string>\n</resources>',
        '<resources>\n  <plurals name="a"><item quantity="one">mine</item><item quantity="other">mine</item>'
        '<item quantity="few">own</item></plurals>\n</resources>',
        '<resources>\n  <plurals name="a"><item quantity="one">mine</item><item quantity="other">mine</item>'
        '<item quantity="few">own</item></plurals>\n  <!-- note -->\n  <string name="b">B</string>\n'
        "</resources>",
    ),
    (
        "a.po",
        'msgid "a"\nmsgstr ""\n\n#: b.c:1\nmsgid "b"\nmsgstr ""\n',
        HEADER + '\n# own\nmsgid "a"\nmsgstr "mine"\n',
        HEADER + '\n# own\nmsgid "a"\nmsgstr "mine"\n\n#: b.c:1\n#, fuzzy\nmsgid "b"\nmsgstr "B"\n',
    ),
    (
        "a.xlf",
        XLIFF.format(UNIT.format("a", "") + UNIT.format("b", "")),
        XLIFF.format(UNIT.format("a", "<target>mine</target>")),
        XLIFF.format(UNIT.format("a", "<target>mine</target>") + "\n  " + UNIT.format("b", REVIEW)),
    ),
]


@pytest.mark.parametrize(("name", "source", "earlier", "expected"), CASES, ids=[case[0] for case in CASES])
def test_only_what_is_new_is_translated_and_added(translated, asked, name, source, earlier, expected):
    assert translated(name, source, earlier=earlier) == expected
    assert not {"mine", "own"} & set(asked[0])
    assert translated(name, source, earlier=expected) == expected
    assert asked[1:] == []
    assert translated(name, source, earlier=earlier.replace("\n", "\r\n") + "\r\n") == (
        expected + "\n"
    ).replace("\n", "\r\n")
    assert translated(name, source, earlier="") == translated(name, source)


@pytest.mark.parametrize(
    ("name", "source", "earlier"),
    [
        ("a.json", "{}", '{"a" 1}'),
        ("a.json", "{}", '"mine"'),
        ("a.yml", "a: a", "a: mine\n---\nb: mine"),
        ("a.yml", "en:\n  a: a", "fr:\n  b: mine"),
        ("a.arb", "{}", '{"@@locale": "fr"}'),
    ],
)
def test_an_earlier_file_that_cannot_be_added_to_is_refused(translated, name, source, earlier):
    with pytest.raises(LatentMTError, match=r"^earlier, line 1"):
        translated(name, source, earlier=earlier)


@pytest.mark.parametrize(
    ("name", "source", "earlier", "expected"),
    [
        (
            "a.json",
            '{"a": {"b": "b"}, "c": "c"}',
            '{"a": "own", "c": {"d": "own"}}',
            '{"a": {"b": "B"}, "c": "C"}',
        ),
        ("a.json", '{"a": ["a", "b"]}', '{"a": ["mine"]}', '{"a": ["mine", "B"]}'),
        ("a.json", '{"a": "a"}', '{"b": "own", "c": "own"}', '{"a": "A"}'),
        ("a.json", '{"a": "a"}', '{\n"a": "mine", // x, y\n"b": "own"}', '{\n"a": "mine" // x, y\n}'),
        ("a.json", '{"a": "a"}', "// own\n{}", '{// own\n"a": "A"}'),
        ("a.yml", "a: {b: b, c: c}", "a: {b: mine}", "a: {b: mine, c: C}"),
        ("a.yml", "a:\n  b: b\n  c: c, d", "a: {b: mine}", 'a:\n  b: "mine"\n  c: C, D'),
        ("a.yml", "a: a\nb: b", "{a: mine}", 'a: "mine"\nb: B'),
        ("a.yml", "a:\n- b: b\n  c: c\n- d", "a:\n  - c: mine\n", "a:\n  - b: B\n    c: mine\n  - D\n"),
        ("a.yml", "a: &x a\nb: *x", "a: mine", "a: &x mine\nb: *x"),
        ("a.yml", "a: &x\n  b: b\nc:\n  <<: *x", "a:\n  b: mine", "a: &x\n  b: mine\nc:\n  <<: *x"),
        (
            "a.yml",
            "c:\n  b: b\n  d: d",
            "a: &x\n  b: mine\nc:\n  <<: *x",
            "a: &x\n  b: mine\nc:\n  d: D\n  <<: *x",
        ),
        ("a.yml", "a: a", "# own\n", "# own\na: A"),
        (
            "a.yml",
            "en:\n  a: a",
            "de:\n  a: mine\n  time:\n    am: früh",
            "de:\n  a: mine\n  time:\n    am: früh",
        ),
        ("a.properties", "a=a", "# own\n", "# own\na=A"),
        ("a.strings", 'a="a";', "/* own */", '/* own */\na="A";'),
        (
            "a.xml",
            '<resources><string name="a">a</string></resources>',
            "<resources><!-- own --></resources>",
            '<resources><!-- own -->\n<string name="a">A</string></resources>',
        ),
        (
            "a.po",
            'msgid "a"\nmsgstr ""\n',
            HEADER + '\n# own\n#~ msgid "a"\n#~ msgstr "mine"\n\n#~ msgid "b"\n#~ msgstr "old"\n',
            HEADER + '\n# own\nmsgid "a"\nmsgstr "mine"\n\n#~ msgid "b"\n#~ msgstr "old"\n',
        ),
        (
            "a.po",
            'msgid "delete the files"\nmsgstr ""\n',
            HEADER + '\nmsgid "keep the files"\nmsgstr "mine"\n',
            HEADER
            + '\n#, fuzzy\n#| msgid "keep the files"\nmsgid "delete the files"\nmsgstr "DELETE THE FILES"\n'
            '\n#~ msgid "keep the files"\n#~ msgstr "mine"\n',
        ),
        (
            "a.xlf",
            XLIFF.format(UNIT.format("b", "")),
            XLIFF.format('<trans-unit id="b"><source>old</source><target>mine</target></trans-unit>'),
            XLIFF.format(UNIT.format("b", REVIEW)),
        ),
    ],
)
def test_any_shape_of_output_is_brought_in_step(translated, name, source, earlier, expected):
    assert translated(name, source, earlier=earlier) == expected
    assert translated(name, source, earlier=expected) == expected


def test_a_catalogue_of_obsolete_entries_keeps_them(translated):
    obsolete = '#~ msgid "b"\n#~ msgstr "old"\n'
    assert obsolete in translated("a.po", 'msgid "a"\nmsgstr ""\n', earlier=obsolete)


@pytest.mark.parametrize(
    ("key", "source", "translation", "stays"),
    [
        ("a", "%s of %d", "%2$d von %1$s", True),
        ("a", "%s of %s", "von %s", False),
        ("a", "hi {{name}}", "{{ name }}, {{name}}", True),
        ("a", "hi {{name}}", "hallo {{user}}", False),
        ("a", "<a href='en'>go</a>", "<a href='de'>los</a>", True),
        ("a", "<b>see</b> https://a.example/x", "siehe https://a.example/%C3%A4", True),
        ("a", "go", "<bold>los</bold>", False),
        ("a", "{n} files", "{n, plural, one {eine Datei} other {# Dateien}}", True),
        ("a", "{n, plural, other {# in {dir}}}", "{n, plural, other {# in {ordner}}}", False),
        ("b_one", "{{count}} file", "eine Datei", True),
    ],
)
def test_a_translation_stays_if_it_takes_its_sources_arguments(translated, key, source, translation, stays):
    texts = [json.dumps({key: text, "b_other": "{{count}} b"}) for text in (source, translation)]
    assert (json.loads(translated("a.json", texts[0], earlier=texts[1]))[key] == translation) is stays


def test_an_android_file_gains_the_namespace_of_a_new_entry(translated):
    source = '<resources xmlns:xliff="x"><string name="a">a</string>'
    source += '<string name="b"><xliff:g>%s</xliff:g></string></resources>'
    result = translated("a.xml", source, earlier='<resources><string name="a">mine</string></resources>')
    assert [string.text for string in ElementTree.fromstring(result)] == ["mine", None]
