"""Classes of characters, for use inside patterns."""

from latentmt.text.symbols import SYMBOLS_PER_KIND, Kind, symbol

# Scripts that put no spaces between words (Thai, Lao, Myanmar, Khmer, kana, Han), with their punctuation,
# and Hangul, whose particles touch the word before.
_UNSPACED = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f"
    r"\U00020000-\U0003ffff\u1100-\u11ff\uac00-\ud7a3"
)
# Accents and vowel signs, which \w leaves out.
_ACCENTS = r"\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u1dc0-\u1dff\u3099\u309a"
# A letter or digit of a script that needs a space to end a word.
SPACED = rf"(?:[\w{_ACCENTS}](?<![{_UNSPACED}]))"
# A word as it is typed, soft hyphens and all; otherwise one character with its accents.
TYPED_WORD = rf"{SPACED}(?:[\xad\u200b-\u200d\u2060]?{SPACED})*+|\S[{_ACCENTS}]*+"


def symbols_of(*kinds: Kind) -> str:
    return "".join(symbol(kind, index) for kind in kinds for index in range(SYMBOLS_PER_KIND))
