"""Whether a person's translation takes the arguments that its source does."""

import re
from collections import Counter

from latentmt.documents.catalogues.icu import MessageError, has_branches, without_branches
from latentmt.documents.catalogues.placeholders import signature
from latentmt.documents.counts import COUNT
from latentmt.documents.outlines import FORM_SEPARATOR

_TAG = re.compile(r"[<\[]/?([\w:]+)")
_INLINE_CODE = re.compile(r"""<(?:x|ph)\s[^<>]*?\bid=["']([^"']*)""")  # XLIFF's placeholder
_STYLES = {"b", "i", "u", "em", "strong", "small", "br"}  # which a translator may add or leave out
_ADDRESS = re.compile(r"://\S++")


def takes_same_arguments(
    source: str, translation: str, *, with_tags: bool, may_hide_count: bool = False
) -> bool:
    """A translator may reorder arguments, repeat a named one and format it otherwise."""
    try:
        wanted = _arguments(source, with_tags, may_hide_count)
    except MessageError:
        return True
    try:
        found = _arguments(translation, with_tags, may_hide_count)
    except MessageError:
        return False
    return wanted.keys() == found.keys() if FORM_SEPARATOR in source + translation else wanted == found


def _arguments(message: str, with_tags: bool, may_hide_count: bool) -> Counter[str]:
    found: Counter[str] = Counter()
    message = _ADDRESS.sub(lambda address: re.sub("%[0-9A-F]{2}", "", address[0]), message)
    if has_branches([message]):
        message = without_branches(message)
    for typed in signature(message)[0].elements():
        if may_hide_count and COUNT.fullmatch(typed):
            continue
        if code := _INLINE_CODE.match(typed):
            found[code[1]] = 1
        elif tag := _TAG.match(typed):
            found |= Counter([f"<{tag[1]}>"] * (with_tags and tag[1].lower() not in _STYLES))
        else:
            found[re.sub(r",[^{}]*|\s", "", typed)] = 1
    # printf's arguments may gain numbers, so they are counted by their kinds.
    for typed in [one for one in found if re.fullmatch(r"%(?:\d+\$)?[^A-Za-z({<]*[a-z]{0,2}[A-Za-z@]", one)]:
        del found[typed]
        found[f"printf {typed[-1]}"] += 1 if "$" in typed else message.count(typed)
    return found
