"""The one normaliser, shared by training and translating."""

import re
import unicodedata

_PLAIN_FORMS = {
    **dict.fromkeys("‘’‚‛‹›´", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("\u2010\u2011", "-"),
    "…": "...",
    "ﬀ": "ff",
    "ﬁ": "fi",
    "ﬂ": "fl",
    "ﬃ": "ffi",
    "ﬄ": "ffl",
}
# Controls, the soft hyphen, zero-width and direction marks, surrogates and the byte order mark.
INVISIBLE = (
    r"\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
)
# In Arabic and Indic scripts the two zero-width joiners are part of the spelling.
_ODD = re.compile(rf"[{''.join(_PLAIN_FORMS)}{INVISIBLE}](?<![\u0600-\u0dff][\u200c\u200d])")
# NFC is quadratic in a run of accents, so it gets bounded stretches that end with their last accent.
_STRETCH = re.compile(r".{1,256}[\W\u1160-\u11ff]{0,32}", re.DOTALL)


def normalise(text: str) -> str:
    """Remove the differences of typography that do not change what a text says."""
    if not (text.isascii() and text.isprintable()):
        stretches = _STRETCH.findall(_ODD.sub(_plain_form, text))
        text = "".join([unicodedata.normalize("NFC", stretch) for stretch in stretches])
    elif "  " not in text:
        return text.strip()
    return " ".join(text.split())


def _plain_form(odd: re.Match[str]) -> str:
    return _PLAIN_FORMS.get(odd[0], "")
