"""Recognising a language by its codes and names. Babel is imported only for what a code does not tell."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

_SYNONYMS = {"iw": "he", "jp": "ja", "nb": "no", "farsi": "fa", "tgl": "tl", "fil": "tl"}
_NAMING_LANGUAGES = ("zh", "ja", "es", "fr", "de", "en")  # besides its own, these may name a language
_SCRIPT = (
    "arab|armn|beng|cyrl|deva|ethi|geor|grek|gujr|guru|hang|hans|hant|hebr|jpan|khmr|knda|kore|laoo|latn|mlym|"
    "mtei|mymr|olck|orya|sinh|taml|telu|tfng|thai|tibt"
)
# A language, then what narrows it: de_DE, zh-Hant-TW, es-419, sr@latin, English (US).
_LABEL = rf"(.+?)(?:[-_ ](?:{_SCRIPT}))?(?:[-_ ](?:[a-z]{{2}}|\d{{3}}))?(?:@\w+| ?[(\[].*[)\]])?"


def folded(label: str) -> str:
    """Lower case without accents, which people leave off as often as not."""
    if (letters := unicodedata.normalize("NFKD", label.strip().casefold())).isascii():
        return letters
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _codes() -> dict[str, str]:
    from babel.core import Locale, get_global

    codes = {alias: code.partition("_")[0] for alias, code in get_global("language_aliases").items()}
    for naming in _NAMING_LANGUAGES:
        codes |= {folded(name): code.partition("_")[0] for code, name in Locale(naming).languages.items()}
    return {label: code for label, code in codes.items() if len(code) == 2}


@lru_cache(1024)
def base_code(label: str) -> str:
    """The two-letter code of a known language; otherwise the label without its region."""
    base = folded(label)
    if len(base) > 2 and (match := re.fullmatch(_LABEL, base)):
        base = match[1]
    if len(base) > 2 or not base.isascii():
        base = _codes().get(base, base)
    return _SYNONYMS.get(base, base)


@lru_cache(64)
def locale_of(label: str) -> "Locale | None":
    """Babel's data for a language, of its region where it has that."""
    from babel import Locale, UnknownLocaleError

    for identifier in (label.replace("-", "_"), base_code(label)):
        with suppress(ValueError, UnknownLocaleError):
            return Locale.parse(identifier)
    return None


def same_language(label: str, language: str) -> bool:
    """Whether `label`, a code or a name as people write it, means `language` in any region."""
    base, code = base_code(label), base_code(language)
    if base == code or (len(base) <= 2 and base.isascii()):
        return base == code
    locale = locale_of(code)
    return locale is not None and base == folded(locale.language_name or code)


def is_known_language(label: str) -> bool:
    return base_code(label) in _codes().values()


def closest_labels(labels: Iterable[str], language: str) -> list[str]:
    """The labels that mean `language`: those with exactly its region, if there are any."""
    same = [label for label in labels if same_language(label, language)]
    wanted = folded(language).replace("_", "-")
    return [label for label in same if folded(label).replace("_", "-") == wanted] or same


def language_name(code: str) -> str:
    """The English name of a language, or the code itself for one that is not known."""
    from babel import Locale

    return Locale("en").languages.get(base_code(code), code)
