"""Recognising a language by its codes and names."""

import re
import unicodedata
from collections.abc import Iterable

# ISO 639-1 code, English name, then other codes and the names that people use.
_TABLE = """
af Afrikaans afr
ar Arabic ara arb العربية
bg Bulgarian bul български
bn Bengali ben বাংলা
ca Catalan cat català
cs Czech ces cze čeština
cy Welsh cym wel cymraeg
da Danish dan dansk
de German deu ger deutsch allemand alemán tedesco ドイツ語
el Greek ell gre ελληνικά
en English eng englisch anglais inglés inglese engels engleză английский 英語 英语 英文 영어
es Spanish spa español castellano spanisch espagnol
et Estonian est eesti
eu Basque eus baq euskara
fa Persian fas per pes farsi فارسی
fi Finnish fin suomi
fr French fra fre français französisch francés
ga Irish gle gaeilge
gl Galician glg galego
he Hebrew heb iw עברית
hi Hindi hin हिन्दी हिंदी
hr Croatian hrv hrvatski
ht Haitian hat kreyòl
hu Hungarian hun magyar
id Indonesian ind
is Icelandic isl ice íslenska
it Italian ita italiano italienisch
ja Japanese jpn jp 日本語 japanisch
ko Korean kor 한국어
lt Lithuanian lit lietuvių
lv Latvian lav lvs latviešu
ms Malay msa may zsm melayu
nl Dutch nld dut nederlands niederländisch
no Norwegian nor nob nb norsk bokmål
pl Polish pol polski polnisch
pt Portuguese por português portugiesisch
ro Romanian ron rum română rumänisch
ru Russian rus русский russisch
sk Slovak slk slo slovenčina
sl Slovenian slv slovene slovenščina
sr Serbian srp српски srpski
sv Swedish swe svenska
sw Swahili swa swh kiswahili
ta Tamil tam தமிழ்
th Thai tha ไทย
tr Turkish tur türkçe
uk Ukrainian ukr українська
ur Urdu urd اردو
vi Vietnamese vie
zh Chinese zho chi cmn 中文 简体中文 繁體中文 chinesisch
"""
_SCRIPT = "arab|beng|cyrl|deva|grek|hang|hans|hant|hebr|jpan|kore|latn|taml|thai"
# A language, then what narrows it: de_DE, zh-Hant-TW, es-419, sr@latin, English (US).
_LABEL = re.compile(rf"(.+?)(?:[-_ ](?:{_SCRIPT}))?(?:[-_ ](?:[a-z]{{2}}|\d{{3}}))?(?:@\w+| ?[(\[].*[)\]])?")


def _folded(label: str) -> str:
    """Lower case without accents, which people leave off as often as not."""
    letters = unicodedata.normalize("NFKD", label.strip().casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


_ROWS = [row.split() for row in _TABLE.strip().split("\n")]
_NAMES = {row[0]: row[1] for row in _ROWS}
_CODES = {_folded(label): row[0] for row in _ROWS for label in row} | {
    "bahasa indonesia": "id",
    "haitian creole": "ht",
    "tieng viet": "vi",
    "american english": "en",
    "british english": "en",
    "us english": "en",
    "uk english": "en",
    "brazilian portuguese": "pt",
    "simplified chinese": "zh",
    "traditional chinese": "zh",
}


def _base_code(label: str) -> str:
    """The two-letter code of a known language; otherwise the label without its region."""
    folded = _folded(label)
    match = _LABEL.fullmatch(folded)
    base = match[1] if match else folded
    return _CODES.get(base, base)


def same_language(label: str, language: str) -> bool:
    """Whether `label`, a code or a name as people write it, means `language` in any region."""
    return _base_code(label) == _base_code(language)


def is_known_language(label: str) -> bool:
    return _base_code(label) in _NAMES


def closest_labels(labels: Iterable[str], language: str) -> list[str]:
    """The labels that mean `language`: those with exactly its region, if there are any."""
    same = [label for label in labels if same_language(label, language)]
    wanted = _folded(language).replace("_", "-")
    return [label for label in same if _folded(label).replace("_", "-") == wanted] or same


def language_name(code: str) -> str:
    """The English name of a language, or the code itself for one that is not listed."""
    return _NAMES.get(_base_code(code), code)
