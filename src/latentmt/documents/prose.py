"""Telling prose from code and names, where a format does not say which it holds."""

import re

from latentmt.text.normalise import ACCENTS

_LETTERS = rf"(?>[^\W\d_]|[{ACCENTS}])++"
_WORD = re.compile(rf"""["“„'‘(«¿¡]*+{_LETTERS}(?>['’-]{_LETTERS})*+[.,;:!?"”'’)»،؛؟।]*+""")
UNSPACED_WORDS = re.compile(r"[\u0e00-\u0eff\u3041-\u30ff\u3400-\u9fff]{6}")
_CODE = re.compile(
    r"[={}][ \t]*+$|[^\w\s];[ \t]*+$|\s[-+:|&!<>]?=\s|\w\([^\s()]*+(?<!\(s)\)|^[ \t]*+(?:\$ |[a-z_]\w*+: )",
    re.MULTILINE,
)
_WORDS_IN_A_ROW = 3


def reads_as_prose(text: str) -> bool:
    """Whether enough ordinary words follow each other for a reader to miss their translation."""
    if UNSPACED_WORDS.search(text):
        return True
    count = 0
    for token in re.split(r"[\s<>{}]+", text):
        count = count + 1 if _WORD.fullmatch(token) and (not count or token[1:] == token[1:].lower()) else 0
        if count >= _WORDS_IN_A_ROW:
            return True
        count = 0 if token.endswith(":") else count  # a key, most likely
    return False


def reads_as_code(text: str) -> bool:
    """Whether it has an assignment, a call, a prompt or a setting."""
    return _CODE.search(text) is not None


def is_plainly_prose(text: str) -> bool:
    """Whether it is mostly ordinary words, and begins or ends as a sentence does."""
    if UNSPACED_WORDS.search(text):
        return not reads_as_code(text)
    tokens = [token for token in text.split() if any(map(str.isalpha, token))]
    words = [token for token in tokens if _WORD.fullmatch(token)]
    if len(words) * 3 <= len(tokens) * 2 or reads_as_code(text):
        return False
    is_capitalised = tokens[0].istitle() or (tokens[0][0].isupper() and tokens[0][1:].islower())
    has_no_case = tokens[0].lower() == tokens[0].upper()
    return is_capitalised or has_no_case or text.rstrip().endswith((".", "!", "?", "。"))
