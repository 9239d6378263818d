"""The one normaliser, shared by training and translating, and the classes of characters that words have."""

import re
import unicodedata

from latentmt.text.symbols import SYMBOLS

# Scripts that put no spaces between words (Thai, Lao, Myanmar, Khmer, kana, Han), with their punctuation,
# and Hangul, whose particles touch the word before.
UNSPACED = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff0f\uff1a-\uff9f"
    r"\U00020000-\U0003ffff\u1100-\u11ff\uac00-\ud7a3"
)
# Accents and vowel signs, which \w leaves out.
ACCENTS = r"\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff\u1dc0-\u1dff\u3099\u309a"
# The soft hyphen, zero-width and direction marks, and the byte order mark.
INVISIBLE = r"\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
# A letter or digit of a script that needs a space to end a word.
SPACED = rf"(?:[\w{ACCENTS}](?<![{UNSPACED}]))"
# A word as it is typed, soft hyphens and all; otherwise one character with its accents.
TYPED_WORD = rf"{SPACED}(?>[{INVISIBLE}]?{SPACED})*+|[{SYMBOLS}]|\S[{ACCENTS}]*+"

_PLAIN_FORMS = {
    **dict.fromkeys("‘’‚‛‹›´", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("\u2010\u2011", "-"),
    **{joined: unicodedata.normalize("NFKC", joined) for joined in "…ﬀﬁﬂﬃﬄ"},
}
_CONTROLS = r"\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff"
# In Arabic and Indic scripts the two zero-width joiners are part of the spelling.
_ODD = rf"[{''.join(_PLAIN_FORMS)}{INVISIBLE}{_CONTROLS}](?<![\u0600-\u0dff][\u200c\u200d])"
# NFC is quadratic in a run of accents, so it gets bounded stretches that end with their last accent.
_STRETCH = r"(?s).{1,256}[\W\u1160-\u11ff]{0,32}"
_NORMAL = re.compile(rf"[ -~À-ſ{SYMBOLS}]*+")  # only to save time


def normalise(text: str) -> str:
    """Remove the differences of typography that do not change what a text says."""
    if "  " not in text and _NORMAL.fullmatch(text):
        return text.strip()
    stretches = re.findall(_STRETCH, re.sub(_ODD, lambda odd: _PLAIN_FORMS.get(odd[0], ""), text))
    return " ".join("".join([unicodedata.normalize("NFC", stretch) for stretch in stretches]).split())


def one_line(text: str) -> str:
    """A user's translation with spaces for its line ends, since each line in gives one line out."""
    return " ".join(filter(None, map(str.strip, text.splitlines())))
