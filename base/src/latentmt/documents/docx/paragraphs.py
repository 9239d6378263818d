"""Word's paragraphs. Word cuts text into runs at will, so runs that look alike are joined."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count, groupby
from typing import NamedTuple

from latentmt.cancellation import checkpoint
from latentmt.documents import xml_tree
from latentmt.documents.docx.stretches import Item, Text, look_of, tidied
from latentmt.documents.docx.styles import Styles
from latentmt.documents.inline import Tag, is_unchanged, text_of, translate_parts
from latentmt.documents.prose import reads_as_code
from latentmt.documents.render_context import RenderContext, joined
from latentmt.documents.xml_tree import Element
from latentmt.text.passage import Part, Role

_WRAPPERS = {"hyperlink", "ins", "moveTo", "smartTag", "customXml", "sdt", "sdtContent", "dir", "bdo"}
_WORDS = {"fldSimple", "oMath", "oMathPara", "sym", "object", "ruby"}
_ENDS = {"br", "cr", "tab", "ptab", "fldChar", "instrText"}
# These belong to the old words.
_DROPPED = {"proofErr", "lastRenderedPageBreak", "softHyphen"}


class _Scope(NamedTuple):
    """The payload of a tag within which text has a style, or of the tag that ends that."""

    xml: str
    style: str | None


def translated_xml(element: Element, styles: Styles, context: RenderContext) -> str:
    """The whole XML text, with its paragraphs translated."""
    text = element.document
    return text[: element.start] + _Part(element, styles, context).rendered(element) + text[element.end :]


class _Part:
    def __init__(self, root: Element, styles: Styles, context: RenderContext) -> None:
        self._styles, self._context, self._prefix = styles, context, root.tag.removesuffix(root.name)
        self._numbers = count()

    def rendered(self, element: Element) -> str:
        if element.tag == f"{self._prefix}p":
            return self._paragraph(element)
        return self._copied(element)

    def _copied(self, element: Element) -> str:
        """As it is, but for the paragraphs within: a table's, or a text box's."""
        pieces: list[str] = []
        position = element.start
        for child in element.children:
            pieces += element.document[position : child.start], self.rendered(child)
            position = child.end
        return "".join(pieces) + element.document[position : element.end]

    def _paragraph(self, paragraph: Element) -> str:
        properties = paragraph.find("pPr")
        context = self._context = self._context.at(next(self._numbers))
        style = properties and properties.find("pStyle")
        if style and self._styles.is_code(style.raw, text := re.sub("<[^<>]*>", "", paragraph.inner)):
            _report_code(text, context)
            return paragraph.raw
        children = [child for child in paragraph.children if child is not properties]
        parts = self._scope(children, "", "", Role.END)
        translation = translate_parts(parts, context, unpaired=Role.END)
        if is_unchanged(translation, parts):
            return self._copied(paragraph)
        return (
            paragraph.start_tag
            + (properties.raw if properties else "")
            + self._written(translation)
            + paragraph.end_tag
        )

    def _scope(self, children: list[Element], start: str, end: str, role: Role = Role.OPEN) -> list[Part]:
        """The commonest style needs no tags, and each stretch in another gets a pair."""
        items = tidied(list(self._items(children)), self._styles, self._kept)
        lengths: Counter[str] = Counter()
        styles: dict[str, str] = {}
        for item in items:
            if isinstance(item, Text):
                lengths[look_of(item)] += len(item.text)
                styles.setdefault(look_of(item), item.style)
        usual = max(lengths, key=lengths.__getitem__, default="")
        parts: list[Part] = []
        for look, group in groupby(items, lambda item: look_of(item) if isinstance(item, Text) else None):
            inner = [item.text if isinstance(item, Text) else item for item in group]
            parts += inner if look is None or look == usual else _within(inner, "", "", styles[look])
        return _within(parts, start, end, styles.get(usual, ""), role)

    def _kept(self, texts: list[Text], role: Role) -> Tag:
        _report_code("".join(one.text for one in texts), self._context)
        return Tag(role, "".join(self._run(*one) for one in texts if one.text))

    def _run(self, text: str, style: str) -> str:
        w = self._prefix
        return f'<{w}r>{style}<{w}t xml:space="preserve">{xml_tree.escaped(text)}</{w}t></{w}r>'

    def _items(self, children: list[Element]) -> Iterator[Item]:
        at, field_ends = 0, _field_ends(children)
        while at < len(children):
            checkpoint()
            child, field = children[at], children[at : field_ends.get(at, at)]
            at += len(field) or 1
            if field:
                yield from self._field_items(field)
            elif child.tag == f"{self._prefix}r":
                yield from self._run_items(child)
            elif child.name in _WRAPPERS and child.children:
                yield from self._wrapper_items(child)
            elif child.name not in _DROPPED:
                yield Tag(Role.WORD if child.name in _WORDS else Role.MARK, self._copied(child))

    def _wrapper_items(self, wrapper: Element) -> list[Part]:
        body = wrapper.find("sdtContent") or wrapper
        children = [child for child in body.children if not child.name.endswith("Pr")]
        if not children:
            return [Tag(Role.MARK, wrapper.raw)]
        text = wrapper.document
        return self._scope(
            children, text[wrapper.start : children[0].start], text[children[-1].end : wrapper.end]
        )

    def _field_items(self, runs: list[Element]) -> list[Part]:
        """Word computes a field's text, so it is kept; except a link's, which its author wrote."""
        separator = next((at for at, run in enumerate(runs) if _field_mark(run) == "separate"), None)
        if separator is not None:
            start = "".join(run.raw for run in runs[: separator + 1])
            if "HYPERLINK" in start:
                return self._scope(runs[separator + 1 : -1], start, runs[-1].raw)
        shows_text = any(run.find("t") for run in runs)
        return [Tag(Role.WORD if shows_text else Role.MARK, "".join(run.raw for run in runs))]

    def _run_items(self, run: Element) -> Iterator[Item]:
        properties = run.find("rPr")
        style = properties.raw if properties else ""
        for child in run.children:
            if child.name == "t":
                yield Text(text_of(xml_tree.content(child, xml_tree.text_parts, lambda _: [])), style)
            elif child.name == "noBreakHyphen":
                yield Text("\u2011", style)
            elif child is not properties and child.name not in _DROPPED:
                role = Role.END if child.name in _ENDS else Role.WORD if child.name in _WORDS else Role.MARK
                yield Tag(role, run.start_tag + style + self._copied(child) + run.end_tag)

    def _written(self, parts: list[Part]) -> str:
        styles: list[str] = []
        pieces = []
        for part in joined(parts):
            if isinstance(part, str):
                pieces.append(self._run(part, styles[-1]))
            elif not isinstance(part.payload, _Scope):
                pieces.append(part.payload)
            else:
                pieces.append(part.payload.xml)
                styles = styles[:-1] if part.payload.style is None else [*styles, part.payload.style]
        return "".join(pieces)


def _report_code(text: str, context: RenderContext) -> None:
    if not reads_as_code(text):
        context.report_kept(text, "this text, which is styled as code,")


def _within(parts: list[Part], start: str, end: str, style: str, role: Role = Role.OPEN) -> list[Part]:
    name = start + style
    closing = Role.CLOSE if role is Role.OPEN else role
    return [Tag(role, _Scope(start, style), name), *parts, Tag(closing, _Scope(end, None), name)]


def _field_mark(run: Element) -> str | None:
    mark = run.find("fldChar")
    return mark.attributes.get(mark.tag + "Type") if mark else None


def _field_ends(children: list[Element]) -> dict[int, int]:
    """For each run that begins a field which also ends among these, the place after its last run."""
    ends, opened = {}, []
    for at, mark in enumerate(map(_field_mark, children)):
        if mark == "begin":
            opened.append(at)
        elif mark == "end" and opened:
            ends[opened.pop()] = at + 1
    return ends
