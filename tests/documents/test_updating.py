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
        '{\n\t"a": "A",\n\t"b": {"c": "mine", "d": "D", "few": "own"},\n\t"e": {\n\t  "f": "F"\n\t},\n'
        '\t"g": "G",\n\t"h": ["mine"]\n}\n',
    ),
    (
        "a.yml",
        "en:\n  a: a\n  b:\n    c: |\n      c\n    d: d # note\n  e: e\n  f:\n  - f\n",
        "de:\n    a: mine # checked\n    b:\n        few: own\n\n    e:\n",
        "de:\n    a: mine # checked\n    b:\n        c: |\n          C\n        d: D # note\n"
        "        few: own\n\n    e: E\n    f:\n    - F\n",
    ),
    (
        "a.properties",
        "a=a\n# note\nb=b\nc=c",
        "# own\na = mine\nold=own\nc=\n",
        "# own\na = mine\n# note\nb=B\nold=own\nc=C\n",
    ),
    (
        "a.strings",
        '"a" = "a";\n\n/* note */\n"b" = "b";',
        '"a" = "mine"; // own',
        '"a" = "mine"; // own\n/* note */\n"b" = "B";',
    ),
    (
        "a.xml",
        '<resources>\n  <plurals name="a"><item quantity="one">a</item></plurals>\n  <!-- note -->\n'
        '  <string name="b">b</string>\n</resources>',
        '<resources>\n  <plurals name="a"><item quantity="one">mine</item>'
        '<item quantity="few">own</item></plurals>\n</resources>',
        '<resources>\n  <plurals name="a"><item quantity="one">mine</item>'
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
    assert asked[1] == []
    assert translated(name, source, earlier=earlier.replace("\n", "\r\n") + "\r\n") == (
        expected + "\n"
    ).replace("\n", "\r\n")
    assert translated(name, source, earlier="") == translated(name, source)


@pytest.mark.parametrize(
    ("name", "source", "earlier"),
    [
        ("a.json", "{}", '{"a" 1}'),
        ("a.json", "{}", '["mine"]'),
        ("a.yml", "a: a", "{a: mine}"),
        ("a.yml", "en:\n  a: a", "fr:\n  b: mine"),
        ("a.arb", "{}", '{"@@locale": "fr"}'),
    ],
)
def test_an_earlier_file_that_cannot_be_added_to_is_refused(translated, name, source, earlier):
    with pytest.raises(LatentMTError, match=r"^earlier, line 1"):
        translated(name, source, earlier=earlier)
