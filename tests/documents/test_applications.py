"""The files of Rails, Android and Xcode, which hold settings beside their messages."""

import json
from pathlib import Path

import pytest
import yaml

from latentmt.errors import LatentMTError


def test_rails_settings_stay_and_its_calendar_is_the_targets(translated, reported):
    source = {
        "date": {
            "abbr_day_names": ["Sun", *"abcdef"],
            "month_names": [None, *"abcdefghijkl"],
            "order": ["day"],
        },
        "number": {"format": {"round_mode": "default"}, "human": {"units": {"byte": "Byte"}}},
        "post": {"date": {"hint": "a day"}},
        "time": "a time",
    }
    result = yaml.safe_load(
        translated("a.yml", yaml.dump({"en": source}, default_flow_style=None), language="fr")
    )
    date = result["fr"].pop("date")
    assert date["abbr_day_names"][:2] == ["dim.", "lun."]
    assert (date["month_names"][:2], date["order"]) == ([None, "janvier"], ["day"])
    assert result["fr"] == {"number": source["number"], "post": {"date": {"hint": "A DAY"}}, "time": "A TIME"}
    assert reported() == ["a.yml, line 5", "a.yml, line 7"]


def test_only_a_rails_file_has_settings(translated):
    assert translated("a.yml", "nav:\n  a: b") == "nav:\n  a: B"
    assert translated("a.yml", "form:\n  date:\n    a: b") == "form:\n  date:\n    a: B"


def resources(*lines):
    return "\n".join(["<resources>", *(f"  {line}" for line in lines), "</resources>"])


def test_androids_stored_values_stay(translated):
    template = resources(
        '<string-array name="theme_entries"><item>§</item></string-array>',
        '<string-array name="theme_values"><item>words</item><item>@string/dark</item></string-array>',
        '<array name="themeEntryValues"><item>words</item></array>',
        '<string name="dark">words</string><string name="pref_theme_key">words</string>',
        '<string name="lost_key">§ §</string><string name="monkey">§</string>',
    )
    assert translated("a.xml", template.replace("§", "words")) == template.replace("§", "WORDS")
    source = template.replace("§", "words")
    assert translated("a.xml", source, path=Path("values/DoNotTranslate-cldr.xml")) == source


def test_what_android_must_not_translate_is_left_out(translated):
    source = resources(
        '<string name="a" translatable="false">a</string>',
        '<string name="b">b</string><array name="c" translatable="false"><item>c</item></array>',
    )
    expected = resources('<string name="b">B</string>')
    assert translated("a.xml", source) == translated("a.xml", source, earlier=expected) == expected
    assert translated("a.xml", source.replace("\n", "\r\n")) == expected.replace("\n", "\r\n")


@pytest.mark.parametrize(
    "template",
    [
        '§ &lt;a href="https://a.example/?b&amp;c">§&lt;/a&gt;',
        '§ &lt;a href=\\"%1$s\\"&gt;§&lt;/a&gt;',
        '<![CDATA[§ <a href="b">§</a>]]>',
    ],
)
def test_a_link_in_escaped_html_is_one_tag(translated, asked, template):
    source = resources(f"<string>{template}</string>")
    assert translated("a.xml", source.replace("§", "words")) == source.replace("§", "WORDS")
    assert asked[0][0].endswith('">words</a>')


def unit(value, state="translated"):
    return {"stringUnit": {"state": state, "value": value}}


def new(value):
    return unit(value, "needs_review")


def plural(**forms):
    return {"variations": {"plural": forms}}


def catalogue(strings):
    whole = {"sourceLanguage": "en", "strings": strings, "version": "1.0"}
    return json.dumps(whole, indent=2, separators=(",", " : "), sort_keys=True, ensure_ascii=False)


def substituted(text, **forms):
    return text | {"substitutions": {"n": {"argNum": 1, "formatSpecifier": "lld", **plural(**forms)}}}


@pytest.mark.parametrize(
    ("source", "language", "expected"),
    [
        (unit("a café %@"), "de", new("A CAFÉ %@")),
        (
            plural(zero=unit("none"), one=unit("a cat"), other=unit("%d cats")),
            "de",
            plural(zero=new("NONE"), one=new("A CAT"), other=new("%d CATS")),
        ),
        (
            plural(one=unit("a cat"), other=unit("%d cats")),
            "ru",
            plural(**dict.fromkeys(("one", "few", "many", "other"), new("%d CATS"))),
        ),
        (plural(one=unit("%d cat"), other=unit("%d cats")), "ja", plural(other=new("%d CATS"))),
        (
            {"variations": {"device": {"mac": unit("click"), "other": unit("tap")}}},
            "de",
            {"variations": {"device": {"mac": new("CLICK"), "other": new("TAP")}}},
        ),
        (
            substituted(unit("has %#@n@"), one=unit("%arg cat"), other=unit("%arg cats")),
            "de",
            substituted(new("HAS %#@n@"), one=new("%arg CAT"), other=new("%arg CATS")),
        ),
        (
            substituted(unit("%#@n@"), one=unit("a cat"), other=unit("%arg cats")),
            "hi",
            substituted(new("%#@n@"), one=new("%arg CATS"), other=new("%arg CATS")),
        ),
        (
            {"stringSet": {"state": "new", "values": ["open", "go"]}},
            "de",
            {"stringSet": {"state": "needs_review", "values": ["OPEN", "GO"]}},
        ),
    ],
    ids=range(8),
)
def test_an_xcode_string_gains_a_localization_in_xcodes_layout(translated, source, language, expected):
    def with_localizations(**more):
        return catalogue({"key": {"comment": "a", "localizations": {"en": source, "it": unit("b")} | more}})

    result = translated("a.xcstrings", with_localizations(), language=language)
    assert result == with_localizations(**{language: expected})


def test_only_what_an_xcode_catalogue_lacks_is_filled(translated):
    kept = {"": {}, "a": {"shouldTranslate": False}, "b": {"localizations": {"de": unit("mine")}}}
    source = catalogue(kept | {"c": {}, "d": {"localizations": {"de": unit("", "new")}}})
    filled = {key: {"localizations": {"de": new(key.upper())}} for key in "cd"}
    assert translated("a.xcstrings", source) == catalogue(kept | filled)
    updated = translated("a.xcstrings", catalogue({"b": {}, "c": {}}), earlier=catalogue({"b": kept["b"]}))
    assert updated == catalogue({"b": kept["b"], "c": filled["c"]})


def test_substitutions_without_numbers_keep_their_order(translated, reverse, reported):
    source = unit("%#@a@ of %#@b@") | {"substitutions": {"a": unit("%arg"), "b": unit("%arg")}}
    content = catalogue({"key": {"localizations": {"en": source}}})
    assert translated("a.xcstrings", content, reverse) == content
    assert reported() == ["a.xcstrings, line 4"]


@pytest.mark.parametrize("content", ["", "[]", "{}", catalogue([]), catalogue({"a": {"localizations": 1}})])
def test_other_json_is_no_xcode_catalogue(translated, content):
    with pytest.raises(LatentMTError, match="not laid out as a string catalogue"):
        translated("a.xcstrings", content)
