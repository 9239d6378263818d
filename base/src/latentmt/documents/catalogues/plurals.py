"""The plural forms of a language."""

from collections.abc import Container, Mapping
from functools import cache

from latentmt.documents.catalogues.placeholders import signature
from latentmt.text.languages import locale_of

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
# Enough to meet every form that serves more numbers than one: French has 0, Russian 21 and Slovene 101.
COUNTS = range(202)
# For the categories that no small count selects: French has one for millions, and Russian for fractions.
_RARE_NUMBERS = (1_000_000, 1.5)


@cache
def counts_by_category(language: str, is_ordinal: bool = False) -> dict[str, list[int]]:
    """For each of the language's categories, the small counts that select it."""
    locale = locale_of(language) or locale_of("en")
    assert locale
    rule = locale.ordinal_form if is_ordinal else locale.plural_form
    tags = [tag for tag in CATEGORIES if tag in (*rule.tags, "other")]
    return {tag: [count for count in COUNTS if rule(count) == tag] for tag in tags}


def number_among(counts: list[int]) -> str:
    """One to show the model. Nought reads oddly, so it comes last."""
    return str(min(counts, key=lambda count: (not count, count))) if counts else ""


@cache
def number_of(category: str, language: str, is_ordinal: bool = False) -> str:
    """A number that selects the category, or nothing if the language has none."""
    locale = locale_of(language)
    rare = (
        str(one) for one in _RARE_NUMBERS if locale and not is_ordinal and locale.plural_form(one) == category
    )
    return number_among(counts_by_category(language, is_ordinal).get(category, [])) or next(rare, "")


def takes_singular(counts: list[int], singular: str, plural: str) -> bool:
    """Whether the form for these counts can be made from the singular. "One file" will not do for 0 or 21."""
    is_only_form = len(counts) == len(COUNTS)
    return counts == [1] or (1 in counts and not is_only_form and signature(singular) == signature(plural))


def source_categories(
    forms: Mapping[str, str], language: str, is_ordinal: bool = False, exact: Container[int] = ()
) -> dict[str, str]:
    """For each category of the language, the one of the source's forms that it is translated from.

    The `exact` counts have forms of their own.
    """
    categories = counts_by_category(language, is_ordinal)
    sources = {}
    for name, counts in categories.items():
        left = [count for count in counts if count not in exact] or counts
        is_singular = "one" in forms and takes_singular(left, forms["one"], forms["other"])
        sources[name] = "one" if is_singular and name != "other" else "other"
    # Apple, Rails and i18next offer it for 0 in every language.
    if "zero" in forms and categories.get("zero", [0]) == [0]:
        sources["zero"] = "zero"
    return {name: sources[name] for name in CATEGORIES if name in sources}
