"""What Babel's data tells of a language's places, months, days and letters."""

import re
from collections import Counter
from functools import cache

from latentmt.text.languages.by_code import rules_of
from latentmt.text.languages.codes import folded, locale_of

# The other zones are islands, which go by half their names: "Easter", "Christmas".
_CONTINENTS = ("Africa", "America", "Asia", "Europe")
CURRENCY_CODES = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY"}
_WORD = r"[^\s0'.]+"


@cache
def _names(language: str) -> tuple[str, ...]:
    if (locale := locale_of(language)) is None:
        return ()
    languages = [name for code, name in locale.languages.items() if len(code) == 2]
    calendar = (name for unit in (locale.months, locale.days) for name in unit["format"]["wide"].values())
    return (*calendar, *languages, *locale.territories.values())


@cache
def proper_names(language: str) -> frozenset[str]:
    """The first five letters of the words that name countries, languages, months and days."""
    return frozenset(word[:5] for word in " ".join(_names(language)).split())


@cache
def letter_counts(language: str) -> Counter[str]:
    """Of each letter, and each pair of letters, in those names."""
    words = " ".join([*_names(language), rules_of(language).sample_words]).split()
    runs = (word[at : at + size] for word in words for size in (1, 2) for at in range(len(word) - size + 1))
    return Counter(filter(str.isalpha, runs))


@cache
def places(source_language: str, target_language: str) -> dict[str, str]:
    """The countries and cities of one word that the target language has a name of its own for."""
    source, target = locale_of(source_language), locale_of(target_language)
    if source is None or target is None:
        return {}
    pairs = [(name, target.territories.get(code, "")) for code, name in source.territories.items()]
    for zone, names in target.time_zones.items():
        continent, _, city = zone.partition("/")
        if continent in _CONTINENTS:
            pairs.append((source.time_zones.get(zone, {}).get("city", city), names.get("city", "")))
    return {
        name: theirs
        for name, theirs in pairs
        if name.isalpha() and theirs.isalpha() and folded(name) != folded(theirs)
    }


@cache
def currency_words(sign: str, language: str) -> str:
    """A pattern for how the words of a currency's name begin, for a language whose record lacks them."""
    locale = locale_of(language)
    name = locale.currencies.get(CURRENCY_CODES.get(sign, ""), "") if locale else ""
    return "|".join(re.escape(word[:4]) for word in name.split()) or "(?!)"


@cache
def scale_words(language: str) -> tuple[str, ...]:
    """How its words for thousands, millions and so on begin."""
    locale = locale_of(language)
    forms = locale.compact_decimal_formats if locale else {}
    tables = (table for width in forms.values() for table in width.values())
    words = {word for table in tables for one in table.values() for word in re.findall(_WORD, one.pattern)}
    # Not the K and M of short forms, with which any word may begin.
    return tuple({word[:5].lower() for word in words if len(word) > 2 or word.lower() == word.upper()})
