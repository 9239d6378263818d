"""The formats of keys and values, and the ICU messages in them."""

import json
import re

import pytest
import yaml


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.json", '{"words": {"b" :"§", "c": ["§", 1e3, null, true]},\t"d": "§\\n§ \\/ \\"§\\" {{n}}"}'),
        ("a.json", '// "words"\n{"a": "§", /* "b": "words" */ "c": "", "d": "\\ud83d\\ude00 § \\ud800"}'),
        ("a.arb", '{"a": "§ {n}", "@a": {"description": "words", "x": ["words"]}, "@@author": "words"}'),
        ("a.yaml", "# words\nwords: § # words\nb: '§'\nc: \"§\"\nd: [§, {words: §}]\ne:\n- §\n-  §\n"),
        ("a.yaml", "a: &words §\nb: *words\nc: !!str §\nd: !env words\ne: yes\nf: null\ng: 2001-01-01\n"),
        ("a.yaml", "a: &a\n  b: §\nc:\n  <<: *a\n? [words]\n: §\n---\n'@d': words\ne: § %{count}"),
        (
            "a.yaml",
            "a: |+ # words\n\n    §\n      §\n\n    §\n\nb: >2-\n   §\n  §\n\n  §\n# words\nc: '§\n\n  §'",
        ),
        (
            "a.properties",
            "# words\n! words\nwords\\ a\\=b = §\\n\\\n   §\nb:§ \\: {0}\nc §\nwords\ne=true\n d=\\ §",
        ),
        ("a.strings", '/* "a" = "words"; */\n"words" = "§ \\"%@\\"\\n§"; // words\nwords="§";"words";'),
        (
            "a.xml",
            '<!DOCTYPE r [<!ENTITY app "words">]><resources xmlns:xliff="x"><!-- words -->\n'
            "<string name=\"words\">§ \\'<b>§</b>\\'\\n§ &amp; &app; <xliff:g>words</xliff:g></string>"
            '<string name="c">@string/words</string>'
            '<plurals name="d"><item quantity="one">%1$d §</item></plurals><color name="e">words</color>'
            '<string-array name="f"><item>" §\'  "</item><item>?attr/words</item><item/></string-array>'
            '<item type="string" name="g">§</item><array name="j"><item>§</item></array>'
            '<string name="h"><![CDATA[<i>§</i> & §]]></string><item name="i">words</item></resources>',
        ),
    ],
)
def test_only_string_values_change(translated, name, template):
    assert translated(name, template.replace("§", "words")) == template.replace("§", "WORDS")


@pytest.mark.parametrize(
    ("name", "source", "language", "expected"),
    [
        ("a.yml", "en:\n  en: a\n", "de", "de:\n  en: A\n"),
        ("a.yml", "'en-GB':\n  b: a\n", "pt-BR", "'pt-BR':\n  b: A\n"),
        ("a.yml", "en:\n  b: a\n", "no", '"no":\n  b: A\n'),
        ("a.yml", "en:\n  b: a\nfr: {}\n", "de", "en:\n  b: A\nfr: {}\n"),
        ("a.arb", '{"@@locale": "en"}', "pt-BR", '{"@@locale": "pt_BR"}'),
    ],
)
def test_the_files_own_language_becomes_the_target(translated, name, source, language, expected):
    assert translated(name, source, language=language) == expected


@pytest.mark.parametrize(
    ("name", "source", "text", "expected"),
    [
        ("a.properties", "a=old", "Grüße 😀", "a=Gr\\u00fc\\u00dfe \\ud83d\\ude00"),
        ("a.properties", "a=olé", "Grüße", "a=Grüße"),
        ("a.properties", "a=old {0}", "geht's {0}", "a=geht''s {0}"),
        ("a.properties", "a=it's {0}", "geht's {0}", "a=geht's {0}"),
        ("a.json", '["ol\\u00e9"]', "Grüße", '["Gr\\u00fc\\u00dfe"]'),
        ("a.json", '["old"]', "Grüße", '["Grüße"]'),
        ("a.yaml", "a: old", "No", 'a: "No"'),
        (
            "a.yaml",
            "a: >\n  one two\n  six\n",
            "eins zwei drei vier",
            "a: >\n  eins\n  zwei\n  drei\n  vier\n",
        ),
        ("a.strings", 'a="%d percent";', "%d %", 'a="%d %%";'),
    ],
)
def test_text_is_written_as_the_file_needs(translated, writes, name, source, text, expected):
    assert translated(name, source, writes(text)) == expected


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.json", '["the {a} {{b}}"]', """["l’{a} d'{{b}} c'est"]"""),
        ("a.json", """["it''s {a} {{b}}"]""", """["l''{a} d''{{b}} c''est"]"""),
        ("a.properties", "a=the {0} {1}", "a=l''{0} d''{1} c''est"),
        ("a.properties", "a=it's {0} {1}", "a=l\\u2019{0} d\\u2019{1} c'est"),
        ("a.strings", 'a="the <b></b>";', "a=\"l’<b> d'</b> c'est\";"),
    ],
)
def test_no_apostrophe_hides_a_placeholder(translated, writes, name, source, expected):
    first, second = re.findall(r"\{+\w\}+|<.*?>", source)
    assert translated(name, source, writes(f"l'{first} d'{second} c'est")) == expected


@pytest.mark.parametrize(
    ("message", "passage"),
    [
        ("the user''s file", "the user's file"),
        ("open ''{0}'' now", "open '{0}' now"),
        ("type '{0}' or '{' now", "type ◊ or ◊ now"),
        ("it''s {0,time,h 'o''clock'}", "it's {0,time,h 'o''clock'}"),
        ("the user's '' file", "the user's '' file"),
    ],
)
def test_quoting_is_read_and_written_again(translated, asked, message, passage):
    assert translated("a.properties", f"a={message}").lower() == f"a={message}"
    assert asked == [[passage]]


def test_a_java_choice_is_reported(translated, reported):
    assert translated("a.properties", "\na=has {0,choice,0#none|1#one}") == "\na=HAS {0,choice,0#none|1#one}"
    assert reported() == ["a.properties, line 2"]


def test_apples_other_escapes_are_read_and_kept(translated, asked, writes):
    assert translated("a.strings", r'a="\101 caf\335 \Ue0\a b\vc\007";') == r'a="\101 C\101FÉ À\a B\vC\007";'
    assert asked == [["A café à", " b", "c"]]
    assert translated("a.strings", r'a="a \44";', writes("$1")) == r'a="\U00241";'


def test_escapes_are_read_before_translating(translated, asked):
    translated("a.properties", "a=Don''t caf\\u00e9 \\\n    {0}")
    translated("a.xml", "<resources><string>Don\\'t\n    caf\\u00e9 &#8217;</string></resources>")
    translated("a.strings", 'a="caf\\U00e9";')
    assert asked == [["Don't café {0}"], ["Don't café ’"], ["café"]]


def test_a_translation_with_other_placeholders_leaves_the_source(translated, writes, caplog):
    assert translated("a.json", '[\n"Hi {name}"]', writes("Hallo")) == '[\n"Hi {name}"]'
    assert [message.partition(":")[0] for message in caplog.messages] == ["a.json, line 2"]


@pytest.mark.parametrize(
    ("message", "sentences", "expected"),
    [
        (
            "you have {n, plural, =0 {no cats} one {# cat} other {{n} cats}} at {place}.",
            [f"you have {cats} at ◊." for cats in ("no cats", "№ cat", "1 cat", "№ cats", "2 cats")],
            "{n, plural, =0 {YOU HAVE NO CATS AT {place}.} one {YOU HAVE # CAT AT {place}.} "
            "other {YOU HAVE {n} CATS AT {place}.}}",
        ),
        (
            "Hello there. {g,select,f{she}other{he}} left. Bye.",
            ["Hello there.", "she left.", "he left.", "Bye."],
            "HELLO THERE. {g,select,f{SHE LEFT.}other{HE LEFT.}} BYE.",
        ),
        (
            "{n, plural, offset:1 other {# more}} for {g, select, f {her} other {him}}",
            ["№ more for her", "№ more for him"],
            "{g, select, f {{n, plural, offset:1 other {# MORE FOR HER}}} "
            "other {{n, plural, offset:1 other {# MORE FOR HIM}}}}",
        ),
        (
            "{a, plural, other {# cats}} and {b, plural, one {# dog} other {# dogs}}",
            ["№ cats and № dog", "№ cats and № dogs"],
            "{a, plural, other {#{b, plural, one { CATS AND # DOG} other { CATS AND # DOGS}}}}",
        ),
        (
            "it''s #1: {n, selectordinal,\n  other {#th '{x}'}\n}",
            ["it's #1: №th ◊"],
            "{n, selectordinal,\n  other {IT''S '#'1: #TH '{x}'}\n}",
        ),
    ],
    ids=range(5),
)
def test_each_icu_branch_is_a_whole_sentence(translated, asked, message, sentences, expected):
    assert json.loads(translated("a.json", json.dumps([message]))) == [expected]
    assert asked == [sentences]
    assert json.loads(translated("a.json", json.dumps([message]), list)) == [message]


def test_a_count_that_moves_into_another_plural_is_named(translated, reverse):
    message = "{a, plural, other {# cats}} and {b, plural, other {# dogs}}"
    assert json.loads(translated("a.json", json.dumps(message), reverse)) == (
        "{a, plural, other {{b, plural, other {dogs # and cats {a, number}}}}}"
    )


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.yaml", "a: '§'"),
        ("a.properties", "a=§"),
        ("a.strings", 'a="§";'),
        ("a.xml", "<resources><string>§</string></resources>"),
    ],
)
def test_icu_holds_in_every_format(translated, name, template):
    source, expected = "<b>{n, plural, other {# cats}}</b> here", "{n, plural, other {<b># CATS</b> HERE}}"
    assert translated(name, template.replace("§", source)) == template.replace("§", expected)


@pytest.mark.parametrize("branches", ["a {one} other {two}", "other {one}"])
def test_too_many_branches_are_not_multiplied(translated, branches):
    message = " or ".join(f"{{v{number}, select, {branches}}}" for number in range(30))
    assert yaml.safe_load(translated("a.yaml", f"'{message}'")) == (
        message.replace("one", "ONE").replace("two", "TWO").replace(" or ", " OR ")
    )


@pytest.mark.parametrize(
    "message",
    ["{n, plural, one {a cat}", "{n, plural, other {a}} }", "{n, plural, }", "{a, select, b {" * 500],
)
def test_malformed_icu_is_kept_with_a_warning(translated, caplog, message):
    assert json.loads(translated("a.json", json.dumps([message, "b"]))) == [message, "B"]
    assert "line 1: this message is not translated, because its ICU" in caplog.text
