"""Plurals get the target's categories, each translated with a number that selects it."""

import json
import re
from xml.etree import ElementTree

import pytest
import yaml

from latentmt.documents.render_context import joined


def naming_numbers(passages):
    """Adds the number that it was shown, in letters."""
    names = {"1": "a", "2": "b", "3": "c", "5": "e", "1.5": "half", "1000000": "million"}
    shown = (
        re.search(r"(?<![%\w])[\d.]+", "".join(p for p in one if isinstance(p, str))) for one in passages
    )
    return [
        joined([*one, f" {names[number[0]]}" if number else ""])
        for one, number in zip(passages, shown, strict=True)
    ]


def icu(translate, one, other):
    result = translate(
        "a.json", json.dumps([f"{{n, plural, one {{{one}}} other {{{other}}}}}".replace("§", "#")])
    )
    return dict(re.findall(r"(\w+) \{([^{}]*)\}", result.replace("#", "§")))


def i18next(translate, one, other):
    result = translate(
        "a.json", json.dumps({"a_one": one, "a_other": other}, ensure_ascii=False).replace("§", "{{count}}")
    )
    return {key[2:]: text for key, text in json.loads(result.replace("{{count}}", "§")).items()}


def rails(translate, one, other):
    result = translate(
        "a.yml", f'en:\n  a:\n    one: "{one}"\n    other: "{other}"\n'.replace("§", "%{count}")
    )
    return next(iter(yaml.safe_load(result.replace("%{count}", "§")).values()))["a"]


def android(translate, one, other):
    items = f'<item quantity="one">{one}</item>\n<item quantity="other">{other}</item>'.replace("§", "%d")
    result = translate("a.xml", f'<resources><plurals name="a">\n{items}\n</plurals></resources>')
    return {item.get("quantity"): item.text for item in ElementTree.fromstring(result.replace("%d", "§"))[0]}


@pytest.mark.parametrize("forms", [icu, i18next, rails, android])
@pytest.mark.parametrize(
    ("language", "singular", "expected"),
    [
        ("ru", "§ cat", {"one": "§ cat a", "few": "§ cats b", "many": "§ cats e", "other": "§ cats half"}),
        ("fr", "one cat", {"one": "§ cats a", "many": "§ cats million", "other": "§ cats b"}),
        ("de", "one cat", {"one": "one cat", "other": "§ cats b"}),
        ("ja", "§ cat", {"other": "§ cats a"}),
    ],
)
def test_a_plural_gets_the_targets_categories(through, forms, language, singular, expected):
    assert forms(lambda *file: through(*file, naming_numbers, language), singular, "§ cats") == expected


def test_ordinals_have_categories_of_their_own(translated):
    source = {f"a_ordinal_{name}": "{{count}} " + name for name in ("one", "two", "few", "other")}
    assert json.loads(translated("a.json", json.dumps(source))) == {"a_ordinal_other": "{{count}} OTHER"}


@pytest.mark.parametrize("keys", [["cash", "other"], ["step_one", "step_two", "step_other"], ["kind_other"]])
def test_keys_that_only_look_like_forms_stay(translated, keys):
    assert [*json.loads(translated("a.json", json.dumps(dict.fromkeys(keys, "a")), language="ru"))] == keys


def test_a_form_whose_number_the_model_spells_out_keeps_its_placeholder(through):
    def spelling(passages):
        return [["".join(one).replace("2", "two").replace("cats", "Katzen")] for one in passages]

    assert i18next(lambda *file: through(*file, spelling), "one", "§ cats")["other"] == "§ Katzen"


def test_a_warning_after_added_forms_names_the_sources_line(translated, reported):
    source = {"a_one": "a", "a_other": "{{count}} a", "b": "{n, plural, one {"}
    translated("a.json", json.dumps(source, indent=1), language="ru")
    assert reported() == ["a.json, line 4"]


def test_an_update_adds_the_forms_that_the_target_lacks(translated):
    source, earlier = ({"a_one": f"{{{{count}}}} {one}", "a_other": f"{{{{count}}}} {one}s"} for one in "ab")
    updated = json.loads(translated("a.json", json.dumps(source), language="ru", earlier=json.dumps(earlier)))
    assert updated == earlier | dict.fromkeys(["a_few", "a_many"], "{{count}} AS")
