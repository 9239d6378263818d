"""Each language's record of rules, by its code. Babel has none of these."""

import re

from latentmt.text.languages.codes import base_code
from latentmt.text.languages.english import ENGLISH
from latentmt.text.languages.german import GERMAN
from latentmt.text.languages.rules import Rules

_ELISIONS = r"(?i:[cdjlmnst]|\w*qu)['’]"
_HYPHENATED = r"-[^\W\d_]++"

_ARABIC = Rules(
    "«»“”",
    is_latin=False,
    conjunctions="لكن|ولكن|ثم|حيث|بينما",
    prefixes=r"[وف]?(?:[بكل]?ال|لل|[بكل])?ـ*+(?=[!-~٠-٩])",
    numbered="v|الإصدار|إصدار|النسخة|الفصل|القسم|المادة",
    numerals=("(?:ال)?(?:واحد|أول)[ةاًى]*", r"(?:ال)?ثاني\w?|\w{2,}(?:ان|ين)"),
    unit_words=(
        ("%", "٪|الم[ائ]+ة"),
        ("$", "دولار"),
        ("€", "يورو"),
        ("£", "جنيه"),
    ),
    lost_endings="ة",
    beginnings="[وف]?(?:[بكل]?ال|لل|[بكل])?",
)
_CHINESE = Rules(
    is_latin=False,
    is_unspaced=True,
    colon="：",
    numbered=r"v|\w*(?:版本|第)",
    numerals=("[一首]", "[二两兩]"),
    unit_words=(("%", "％|百分"), ("$", "美[元金]"), ("€", "[欧歐]元"), ("£", "英[镑鎊]")),
)
_FRENCH = Rules(
    "«»“”",
    spaces_guillemets=True,
    colon="\xa0:",
    conjunctions="et|mais|ou",
    doubled_words="nous|vous|faire",
    prefixes=_ELISIONS,
    number_endings="ers?|è?res?|(?:i?è|e)mes?|es?|nde?",
    numbered="v|version|chapitre|section|article",
    numerals=(r"une?|premi[eè]re?", "deux(?:ième)?|seconde?"),
    unit_words=(("%", "pour ?cent"), ("$", "dollar|USD"), ("€", "euro"), ("£", "livre")),
)
_JAPANESE = Rules(
    "「」『』",
    is_latin=False,
    is_unspaced=True,
    colon="：",
    numbered=r"v|\w*(?:バージョン|第)",
    numerals=("一|ひと|最?初", "二|ふた"),
    unit_words=(("%", "％|パーセント"), ("$", "ドル"), ("€", "ユーロ"), ("£", "ポンド")),
)
_RUSSIAN = Rules(
    "«»„“",
    is_latin=False,
    conjunctions="и|но|а|или|что|котор\\w+",
    short_words=r"[а-яё]{1,3}+(?>\.[а-яё]{1,3}+)++|(?>[А-ЯЁ]\.)++[А-ЯЁ][а-яё]++",
    number_endings=_HYPHENATED,
    numbered=r"v|верси\w+|глав\w+|раздел\w*|пункт\w*",
    numerals=(
        r"один|одн(?:[аоу]|ого|о[йм]у?|им)|перв(?:ы[йме]|ая|ую|о[ейм]у?|ого)",
        r"дв(?:[ае]|у[хм]я?)|втор\w{2,3}",
    ),
    unit_words=(("%", "процент"), ("$", "долл"), ("€", "евро"), ("£", "фунт")),
    lost_endings="[ыио]и|[ая]я|[ое]е|[аеиоыья]",  # of folded text, in which й is и
)
_SPANISH = Rules(
    "«»“”",
    conjunctions="y|pero",
    number_endings=r"\.?(?:[ºª]|er)",
    numbered="v|versión|capítulo|sección|artículo",
    numerals=("un[oa]?|primer[oa]?", "dos|segund[oa]"),
    unit_words=(("%", "por ciento"), ("$", "dólar|USD"), ("€", "euro"), ("£", "libra")),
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
    "he": Rules("””’’", is_latin=False, prefixes="[ובהכלמש]{1,3}[-־]"),
    "it": Rules("«»“”", conjunctions="e|ma", prefixes=r"(?i:\w*ll|[dl]|un)['’]"),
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
    **dict.fromkeys(("el", "fa", "hy"), Rules("«»“”", is_latin=False)),
    **dict.fromkeys(
        [
            "am",
            "as",
            "bn",
            "gu",
            "hi",
            "km",
            "kn",
            "ko",
            "lo",
            "ml",
            "mr",
            "my",
            "ne",
            "or",
            "pa",
            "ps",
            "si",
            "ta",
            "te",
            "th",
            "ur",
            "yi",
        ],
        Rules(is_latin=False),
    ),
}
_TRADITIONAL_CHINESE = _CHINESE._replace(quotation_marks="「」『』")
_DEFAULTS = Rules()


def rules_of(language: str) -> Rules:
    rules = _RECORDS.get(base_code(language), _DEFAULTS)
    if rules is _CHINESE and re.search(r"(?i)hant|(?<!hans)[-_](?:tw|hk|mo)\b", language):
        return _TRADITIONAL_CHINESE
    return rules
