"""Pairs of languages: their names, and which model's pair serves the one that is wanted."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from latentmt.errors import LatentMTError
from latentmt.text.languages import base_code, language_name, locale_of, same_language

PIVOT = "en"
_SHORT_CODES = {"pb": "pt-BR", "zt": "zh-Hant"}  # LibreTranslate's
# After a hyphen a region needs its capitals, which tell it from the pair's second language.
_CODE = r"[A-Za-z]{2,3}(?:_[A-Za-z\d]{2,4}|-[A-Za-z]{4}|-[A-Z]{2}|-\d{3}){0,2}"


class Pair(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return "-".join(code.replace("-", "_") for code in self)

    @classmethod
    def named(cls, name: str) -> "Pair | None":
        found = re.fullmatch(f"({_CODE})-({_CODE})", name, re.ASCII)
        return cls(standard_code(found[1]), standard_code(found[2])) if found else None

    @classmethod
    def wanted(cls, source: str | None, target: str | None) -> "Pair":
        """From what a user has named. By default English goes to German, and other languages to English."""
        source = _typed_code(source or PIVOT)
        target = _typed_code(target or ("de" if base_code(source) == PIVOT else PIVOT))
        if serves(source, target):
            raise LatentMTError(
                f"No model translates {source} to {target}, which is the same language. "
                "Name the text's language with --from, and another with --to."
            )
        return cls(source, target)

    @property
    def legs(self) -> tuple["Pair", ...]:
        """The way through English, if there is one."""
        is_between_others = PIVOT not in map(base_code, self) and not serves(*self)
        return (Pair(self.source, PIVOT), Pair(PIVOT, self.target)) if is_between_others else ()

    def closest(self, offered: Iterable["Pair"]) -> "Pair | None":
        serving = [pair for pair in offered if all(map(serves, pair, self))]
        return min(serving, key=lambda pair: sum(map(_distance, pair, self)), default=None)


def is_code(label: str) -> bool:
    return bool(re.fullmatch(r"[a-z]{2,3}(?:[-_][a-z\d]{2,4}){0,2}", label, re.ASCII | re.IGNORECASE))


def standard_code(code: str) -> str:
    """As BCP 47 spells it: pt-BR, zh-Hant."""
    language, *rest = re.split("[-_]", _SHORT_CODES.get(code.lower(), code))
    return "-".join([language.lower(), *(part.title() if len(part) == 4 else part.upper() for part in rest)])


def serves(own: str, wanted: str) -> bool:
    """Whether a model's language will do. Another region's does, and another script's does not."""
    own, wanted = (standard_code(code) if is_code(code) else code for code in (own, wanted))
    if not same_language(wanted, own):
        return False
    return own == wanted or not (is_code(own) and is_code(wanted)) or _script(own) == _script(wanted)


def full_name(code: str) -> str:
    """In English, and with what tells it from the language's other forms: Chinese (Traditional)."""
    from babel import Locale

    english, rest = Locale("en"), standard_code(code).split("-")[1:]
    forms = [english.scripts.get(part) or english.territories.get(part, part) for part in rest]
    name = english.languages.get(code) or language_name(code)
    return f"{name} ({', '.join(forms)})" if forms else name


def _distance(own: str, wanted: str) -> int:
    """The very code is best, and then one that names no region."""
    return 0 if standard_code(own) == standard_code(wanted) else 1 + len(re.findall("[-_]", own))


@lru_cache(1024)
def _script(code: str) -> str | None:
    """None for the language's usual one."""
    language, *rest = code.split("-")
    if not rest:
        return None
    from babel.core import get_global

    likely, language = get_global("likely_subtags"), base_code(language)
    usual, regional = (likely.get(key, "_").split("_")[1] for key in (language, f"{language}_{rest[0]}"))
    script = rest[0] if len(rest[0]) == 4 else regional
    return script if usual and script not in ("", usual) else None


def _typed_code(label: str) -> str:
    """People also type a language's name. A longer one may tell of a script, which must not be lost."""
    label = label.strip()
    if is_code(label):
        return base_code(label) if len(label) == 3 else standard_code(label)
    locale = locale_of(code := base_code(label))
    if not (locale and label.lower() in (language_name(code).lower(), (locale.language_name or "").lower())):
        raise LatentMTError(f"Unknown language {label!r}. Give its code, such as fr, pt-BR or zh-Hant.")
    return code
