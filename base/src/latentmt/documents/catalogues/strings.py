"""Apple's .strings."""

import re
from collections.abc import Iterator
from functools import partial

from latentmt.documents.catalogues.backslashes import ESCAPE, escaped, unescaped
from latentmt.documents.catalogues.program_messages import Value, translate_values
from latentmt.documents.editing import row_at
from latentmt.documents.inline import Written, spelled, text_of, written
from latentmt.documents.outlines import Entry, Outline, root_of
from latentmt.documents.render_context import RenderContext
from latentmt.files import MalformedError
from latentmt.text.passage import Part

_COMMENT = r"//[^\r\n]*+|/\*[\s\S]*?\*/"
_GAP = rf"(?>\s++|{_COMMENT})*+"
_QUOTED = r'(?>[^"\\]++|\\[\s\S])*+'
_BARE = r"[\w$./:-]++"
_ENTRY = re.compile(
    rf"""\s*+ (?P<comments>{_GAP}) (?P<key> "{_QUOTED}" | {_BARE} ) {_GAP}
    (?: = {_GAP} (?: "(?P<value>{_QUOTED})" | {_BARE} ) {_GAP} )? ; (?P<remark> [ \t]*+ //[^\r\n]*+ )?""",
    re.VERBOSE,
)
_SHORT_ESCAPE = r"\\[0-7]{1,2}|\\U[0-9a-fA-F]{1,3}(?![0-9a-fA-F])"
_ESCAPES = re.compile(rf"(\\[0-7]{{3}}|{_SHORT_ESCAPE}|{ESCAPE})")
_CONTROLS = {"a": "\a", "v": "\v"}
# An octal escape is a byte in NeXTSTEP's encoding. These are the bytes above ASCII.
_NEXTSTEP = (
    "\xa0ÀÁÂÃÄÅÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖÙÚÛÜÝÞµ×÷©¡¢£⁄¥ƒ§¤’“«‹›ﬁﬂ®–†‡·¦¶•‚„”»…‰¬¿"
    "¹ˋ´ˆ˜¯˘˙¨²˚¸³˝˛ˇ—±¼½¾àáâãäåçèéêëìÆíªîïðñŁØŒºòóôõöæùúûıüýłøœßþÿ\ufffd\ufffd"
)


def render(text: str, context: RenderContext) -> str:
    values = (
        Value(*entry.span("value"), spelled(entry["value"], _ESCAPES, _meaning), _written, key=(_key(entry),))
        for entry in _entries(text)
        if entry["value"] and context.is_new(entry.start("value"))
    )
    return translate_values(text, values, context)


def outline(text: str, language: str) -> Outline:
    root = root_of(text)
    for found in _entries(text):
        raw, head, end = found["value"], found.start("key"), found.end()
        entry = Entry(found.start("comments"), head, end, found.span("value"), notes=found["remark"] or "")
        entry.is_message, entry.is_empty = raw is not None, raw == ""
        entry.text = (
            text[head:end]
            if raw is None
            else text_of(spelled(raw, _ESCAPES, _meaning))
            if "\\" in raw
            else raw
        )
        root.add(_key(found), entry)
    return Outline(text, root, _COMMENT, lambda message: _written([message]))


def _key(entry: re.Match[str]) -> str:
    return entry["key"].removeprefix('"').removesuffix('"')


def _meaning(escape: str) -> str:
    code = escape[1:]
    if code[0] in "01234567":
        byte = int(code, 8) % 256
        return chr(byte) if byte < 128 else _NEXTSTEP[byte - 128]
    if code[0] == "U" and 1 < len(code) < 5:
        return chr(int(code[1:], 16))
    return _CONTROLS.get(code) or unescaped(escape)


def _written(parts: list[Part]) -> str:
    def closed(part: Part) -> Part:
        """A short escape would take in a digit that has come to follow it."""
        is_short = isinstance(part, Written) and re.fullmatch(_SHORT_ESCAPE, part.raw)
        return Written(str(part), f"\\U{ord(str(part)):04x}") if is_short else part

    return written(map(closed, parts), partial(escaped, quotes='"'))


def _entries(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while entry := _ENTRY.match(text, position):
        position = entry.end()
        yield entry
    if rest := re.sub(f"^{_GAP}", "", text[position:]):
        raise MalformedError(
            row_at(text, len(text) - len(rest)), 'expected "key" = "value"; here. Correct it.'
        )
