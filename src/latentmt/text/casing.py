"""A truecaser, which gives the model ordinary sentences in place of capitals and Title Case."""

import re
from collections import Counter
from collections.abc import Iterable

_MAX_WORDS = 30_000
_MAX_COUNTED = 1_000_000
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")


def learn_casing(sentences: Iterable[str]) -> str:
    """The text of `casing.txt`: the usual mid-sentence form of the commonest words, one a line."""
    tokens: Counter[str] = Counter()
    for sentence in sentences:
        if not (sentence.isupper() or sentence.istitle()):
            for part in sentence.split(". "):
                tokens.update(part.split()[1:])  # the first word has a capital whatever it is
        if len(tokens) > _MAX_COUNTED:
            tokens = Counter(dict(tokens.most_common(_MAX_COUNTED // 2)))
    forms: Counter[str] = Counter()
    for token, count in tokens.items():
        if token[0] != '"':  # so has the first word of a quotation
            for word in _WORD.findall(token):
                forms[word] += count
    usual: dict[str, str] = {}
    for form, _ in forms.most_common():
        if form.lower() != form.upper():
            usual.setdefault(form.casefold(), form)
    return "".join(f"{form}\n" for form in sorted(list(usual.values())[:_MAX_WORDS]))
