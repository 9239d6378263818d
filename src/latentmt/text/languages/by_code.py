"""Each language's record of rules, by its code. Babel has none of these."""

import re

from latentmt.text.languages.codes import base_code
from latentmt.text.languages.english import ENGLISH
from latentmt.text.languages.german import GERMAN
from latentmt.text.languages.rules import Rules, numerals, units, word_set

_ELISIONS = r"(?i:[cdjlmnst]|\w*qu)['’]"
_HYPHENATED = r"-[^\W\d_]++"

_ARABIC_LETTERS = r"[\u0621-\u0652]++"
_ARABIC_PREFIXES = "[وف]?(?:[بكل]?ال|لل|[بكل])?"
_HAN_NUMERALS = "[一首初] [二两兩] 三 四 五 六 七 八 九 十"
# Months, centuries, decades, and numbers of several parts: 1億2,500万.
_HAN_FIGURES = r"(?<!\d)(?:\d\d? ?(?:月|世[纪紀])|\d{2,4} ?年代|\d++(?>[兆億亿万萬]\d[\d,]*+)++)"

_ARABIC = Rules(
    "«»“”",
    is_latin=False,
    is_right_to_left=True,
    conjunctions="لكن|ولكن|ثم|حيث|بينما",
    prefixes=_ARABIC_LETTERS,
    suffixes=_ARABIC_LETTERS,
    abbreviations="[أ-ي]",
    numbered="v|الإصدار|إصدار|النسخة|الفصل|القسم|المادة",
    numerals=tuple(
        f"{_ARABIC_PREFIXES}(?:{word})"
        for word in numerals(
            r"واحد|أول ثاني|اثن ثلاث|ثالث أربع|رابع خا?مس ست|سادس سا?بع ثمان|ثامن تا?سع عا?شر"
        )
    ),
    unit_words=units("الم[ائ]+ة", "دولار", "يورو", "جنيه", r"مساء|ظهر|\bم\b"),
    dual=r"\b\w{2,}[اي]ن\b",
    lost_endings="ة",
    beginnings=_ARABIC_PREFIXES,
)
_CHINESE = Rules(
    is_latin=False,
    is_unspaced=True,
    colon="：",
    short_words="[·•](?:[A-Z][·•]?)?",  # parts a foreign name
    numbered=r"v|\w*(?:版本|第)",
    numerals=numerals(_HAN_NUMERALS),
    worded_figures=_HAN_FIGURES,
    unit_words=units("百分", "美[元金]", "[欧歐]元", "英[镑鎊]", "[下中]午|晚"),
)
_FRENCH = Rules(
    "«»“”",
    spaces_guillemets=True,
    colon="\xa0:",
    conjunctions="et|mais|ou",
    prefixes=_ELISIONS,
    abbreviations="Mrs?|MM|Mmes?|Me|Dr|Pr|Ste?|[A-Z]|cf|ex|av|apr|env",
    numbered="v|version|chapitre|section|article",
    numerals=numerals(r"une?\b|premi deux|second trois quatr cinq six sept huit neu[fv] dix"),
    number_endings="ers?|è?res?|(?:i?è|e)mes?|es?|nde?",
    worded_figures=r"\b\d\d?\s?h(?:\s?\d\d)?\b|(?<=années\s)\d+",
    unit_words=units("pour ?cent", "dollar", "euro", "livre", "soir|midi"),
)
_JAPANESE = Rules(
    "「」『』",
    is_latin=False,
    is_unspaced=True,
    colon="：",
    numbered=r"v|\w*(?:バージョン|第)",
    numerals=numerals(_HAN_NUMERALS),
    worded_figures=_HAN_FIGURES,
    unit_words=units("パーセント", "ドル", "ユーロ", "ポンド", "午後|夜"),
)
_RUSSIAN = Rules(
    "«»„“",
    is_latin=False,
    conjunctions=r"и|но|а|или|что|котор\w+",
    abbreviations="Mrs?|Dr|St|[A-ZА-Я]|[Сс]в|англ|им|ул|проф|см|напр|долл",
    numbered=r"v|верси\w+|глав\w+|раздел\w*|пункт\w*",
    numerals=numerals("оди?н|перв дв[аеу]|втор тр[иеё] четы|четв пят шест се[мд] вос[еь]м девят десят"),
    number_endings=_HYPHENATED,
    worded_figures=r"\b\d+0-[ехм]\b",
    unit_words=units("процент", "долл", "евро", "фунт", "вечер|дня"),
    lost_endings="[ыио]и|[ая]я|[ое]е|[аеиоыья]",  # of folded text, in which й is и
)
_SPANISH = Rules(
    "«»“”",
    conjunctions="y|pero",
    short_words=r"p\.ej|EE\.UU",
    abbreviations=r"Mrs?|Sra?|Srta|Dra?|St|[A-Z]|EE|ej|Uds?",
    numbered="v|versión|capítulo|sección|artículo",
    numerals=numerals(
        r"un[oa]?\b|primer dos|segund tres|tercer cua[tr]+o cinco|quint seis|sext s[ié]+p?t oc[ht] nueve diez"
    ),
    number_endings=r"\.?(?:[ºª]|er)",
    unit_words=units("por ciento", "dólar", "euro", "libra", "tarde|noche"),
)
# A preposition of one letter looks like a unit after a number: "2019 w Polsce".
_SLAVIC = Rules("„“‚‘", short_words="[ksvwz]")
_CYRILLIC = Rules("«»„“", is_latin=False, number_endings=_HYPHENATED)

_RECORDS = {
    "ar": _ARABIC,
    "de": GERMAN,
    "en": ENGLISH,
    "es": _SPANISH,
    "fr": _FRENCH,
    "ja": _JAPANESE,
    "ru": _RUSSIAN,
    "zh": _CHINESE,
    "ca": Rules("«»“”", prefixes=_ELISIONS),
    "he": Rules("””’’", is_latin=False, is_right_to_left=True, prefixes="[ובהכלמש]{1,3}[-־]"),
    "it": Rules("«»“”", conjunctions="e|ma", prefixes=r"(?i:\w*ll|[dl]|un)['’]"),
    "ko": Rules(is_latin=False, worded_figures=r"(?<!\d)\d\d?월"),
    "lb": Rules(capitalises_nouns=True),
    "pl": _SLAVIC._replace(quotation_marks="„”«»"),
    "pt": Rules("«»“”", conjunctions="e|ou"),
    "ro": Rules("„”«»", conjunctions="și|dar"),
    "hu": Rules("„”«»", number_endings=_HYPHENATED),
    **dict.fromkeys(("bs", "cs", "hr", "sk", "sl"), _SLAVIC),
    **dict.fromkeys(("et", "is", "lt"), Rules("„“‚‘")),
    **dict.fromkeys(("nn", "no", "sq"), Rules("«»“”")),
    **dict.fromkeys(("fi", "sv"), Rules("””’’")),
    **dict.fromkeys(("be", "kk", "ky", "mn", "tg", "uk"), _CYRILLIC),
    **dict.fromkeys(("bg", "ka", "mk", "sr"), _CYRILLIC._replace(quotation_marks="„“‚‘")),
    **dict.fromkeys(("el", "hy"), Rules("«»“”", is_latin=False)),
    **dict.fromkeys(("fa", "ps", "ur", "yi"), Rules("«»“”", is_latin=False, is_right_to_left=True)),
    **dict.fromkeys(word_set("am as bn gu hi km kn lo ml mr my ne or pa si ta te th"), Rules(is_latin=False)),
}
_TRADITIONAL_CHINESE = _CHINESE._replace(quotation_marks="「」『』")
_DEFAULTS = Rules()


def rules_of(language: str) -> Rules:
    rules = _RECORDS.get(base_code(language), _DEFAULTS)
    if rules is _CHINESE and re.search(r"(?i)hant|(?<!hans)[-_](?:tw|hk|mo)\b", language):
        return _TRADITIONAL_CHINESE
    return rules
