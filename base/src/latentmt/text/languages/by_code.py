"""Each language's record of rules, by its code. Babel has none of these."""

from latentmt.text.languages.codes import base_code
from latentmt.text.languages.english import ENGLISH
from latentmt.text.languages.german import GERMAN
from latentmt.text.languages.rules import Rules

_RECORDS = {
    "en": ENGLISH,
    "de": GERMAN,
    "es": Rules("«»“”", conjunctions="y|pero"),
    "fr": Rules("«»“”", conjunctions="et|mais|ou"),
    "it": Rules("«»“”", conjunctions="e|ma"),
    "ja": Rules("「」『』", is_unspaced=True),
    "lb": Rules(capitalises_nouns=True),
    "pt": Rules("«»“”", conjunctions="e|ou"),
    "ro": Rules("„”«»", conjunctions="și|dar"),
    "zh": Rules(is_unspaced=True),
    **dict.fromkeys(("bg", "cs", "et", "hr", "is", "lt", "sk", "sl"), Rules("„“‚‘")),
    **dict.fromkeys(("hu", "pl"), Rules("„”«»")),
    **dict.fromkeys(("ca", "el", "no"), Rules("«»“”")),
    **dict.fromkeys(("be", "ru", "uk"), Rules("«»„“")),
    **dict.fromkeys(("fi", "sv"), Rules("””’’")),
}


def rules_of(language: str) -> Rules:
    return _RECORDS.get(base_code(language), Rules())
