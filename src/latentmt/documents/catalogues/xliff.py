"""XLIFF 1.2 and 2: empty targets are filled and marked for review, and all else is copied."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from latentmt.documents import xml_tree
from latentmt.documents.catalogues.icu import MessageError
from latentmt.documents.catalogues.program_messages import translate_message
from latentmt.documents.editing import LINE_END, Edit, edited, indent_at
from latentmt.documents.inline import Tag, Written, is_unchanged, spelled, text_of, written
from latentmt.documents.outlines import FORM_SEPARATOR, Entry, Outline, root_of
from latentmt.documents.render_context import RenderContext, note
from latentmt.documents.xml_tree import Element
from latentmt.files import MalformedError
from latentmt.formats.xliff_pairs import REVIEW_STATE, REVIEW_SUBSTATE, UNTRANSLATED_STATES
from latentmt.text.languages import same_language
from latentmt.text.passage import Part, Role
from latentmt.translator.judging import Verdict
from latentmt.translator.routing import weakest

CHARSET = xml_tree.CHARSET

_CONTAINERS = ("file", "body", "group")
_SEGMENTS = ("trans-unit", "segment")
_CONTENT = ("originalData", "segment", "ignorable")
_CODE_ROLES = {
    **dict.fromkeys(("bx", "bpt", "sc", "sm"), Role.OPEN),
    **dict.fromkeys(("ex", "ept", "ec", "em"), Role.CLOSE),
    **dict.fromkeys(("it", "cp"), Role.MARK),
}
# One line end, before an indent or within a sentence. A blank line parts paragraphs.
_WRAP = re.compile(r"((?<!\s)[ \t]*+(?>\r\n?|\n)[ \t]++(?!\s)|(?<![\s.:!?])[ \t]*+(?>\r\n?|\n)(?=[a-z]))")
_COUNTED_UNITS = ("char", "glyph", "col", "byte", "pixel")  # a character takes at least one of each
_ANGULAR_TAG = re.compile(r"(START|CLOSE)_(\w+?)(?:_\d+)?")


class _Segment(NamedTuple):
    element: Element
    unit: Element  # holds its notes, and in version 1.2 is the segment itself
    attributes: dict[str, str]  # its own, and those that it inherits


def render(text: str, context: RenderContext) -> str:
    root = _root(text)
    # Version 2 names the languages once, and 1.2 for each file.
    is_version_2 = "srcLang" in root.attributes
    attribute = "trgLang" if is_version_2 else "target-language"
    edits = []
    for holder in [root] if is_version_2 else root.children:
        context.check_source(
            holder.attributes.get("srcLang" if is_version_2 else "source-language", ""), holder.row
        )
        segments = list(_segments(holder, root.attributes))
        empty = [segment for segment in segments if _is_empty(segment.element)]
        declared = holder.attributes.get(attribute, "")
        if holder.name in ("xliff", "file") and not same_language(declared, context.target_language):
            if declared and len(empty) < len(segments):
                context.check_language(declared, holder.row)
            edits.append(holder.with_attributes({attribute: context.target_language}))
        verdicts: dict[Element, list[Verdict]] = defaultdict(list)
        edits += [
            edit
            for one in empty
            for edit in _filled(
                one, context.at(one.element.row, one.unit.attributes.get("id", "?")), verdicts[one.unit]
            )
        ]
        edits += [_noted(unit, weakest(own)) for unit, own in verdicts.items() if own]
    return edited(text, edits)


@dataclass
class _XliffOutline(Outline):
    target_language: str = ""

    def translated(self, entry: Entry, earlier: Entry | None, text: str, is_unreviewed: bool) -> str:
        unit = xml_tree.parse(f"<unit>{self.text[entry.head : entry.end]}</unit>").children[0]
        pairs = zip(_segments(unit, {}), text.split(FORM_SEPARATOR), strict=False)
        edits = [
            edit
            for segment, target in pairs
            for edit in _with_target(segment.element, target, self.target_language, is_unreviewed)
        ]
        return edited(unit.document, edits).removeprefix("<unit>").removesuffix("</unit>")


def outline(text: str, language: str) -> Outline:
    root, declared = root_of(text), ("", 0)
    if text.strip():
        document = _root(text)
        _add_entries(root, document, document.attributes)
        holder = document if "srcLang" in document.attributes else document.find("file") or document
        if any(entry.text and not entry.is_empty for _, entry in root.leaves()):
            labels = holder.attributes
            target = labels.get("trgLang") or labels.get("target-language", "")
            declared = target, holder.row
    return _XliffOutline(text, root, xml_tree.COMMENT, written_language=declared, target_language=language)


def _add_entries(container: Entry, parent: Element, inherited: dict[str, str]) -> None:
    for element, entry in xml_tree.child_entries(parent):
        name = element.attributes.get("id") or element.attributes.get("original") or ""
        if element.name in _CONTAINERS:
            container.add(name, entry)
            _add_entries(entry, element, inherited | element.attributes)
            entry.is_message, entry.is_empty = False, not entry.entries
        elif element.name in ("trans-unit", "unit"):
            container.add(name, entry)
            _describe(entry, element, [one.element for one in _segments(element, inherited)])


def _describe(entry: Entry, unit: Element, segments: list[Element]) -> None:
    targets = [segment.find("target") for segment in segments]
    sources = [LINE_END.sub("\n", (one.find("source") or _source(one)).inner) for one in segments]
    entry.source = FORM_SEPARATOR.join(_WRAP.sub(" ", source) for source in sources) if segments else unit.raw
    entry.text = FORM_SEPARATOR.join(one.inner if one else "" for one in targets) if any(targets) else ""
    entry.is_empty = any(_is_empty(one) and _source(one).inner.strip() for one in segments)
    entry.is_unreviewed = any(
        target
        and (
            target.attributes.get("state") == REVIEW_STATE
            or one.attributes.get("subState") == REVIEW_SUBSTATE
        )
        and one.attributes.get("state", "translated") == "translated"
        for one, target in zip(segments, targets, strict=True)
    )
    notes = [one for one in (unit.find("notes") or unit).children if one.name in ("note", "alt-trans")]
    entry.notes = "\n".join(one.raw for one in notes if "latentmt" not in one.attributes.values())


def _root(text: str) -> Element:
    root = xml_tree.parse(text)
    if root.name != "xliff":
        raise MalformedError(
            root.row, f"this XML holds <{root.name}>, not <xliff>. Give it the ending of its real format."
        )
    return root


def _segments(element: Element, inherited: dict[str, str], unit: Element | None = None) -> Iterator[_Segment]:
    attributes = inherited | element.attributes
    if element.name in _SEGMENTS:
        yield from [_Segment(element, unit or element, attributes)] * (attributes.get("translate") != "no")
    elif element.name in ("xliff", *_CONTAINERS, "unit"):
        for child in element.children:
            yield from _segments(child, attributes, element if element.name == "unit" else None)


def _source(segment: Element) -> Element:
    if source := segment.find("seg-source") or segment.find("source"):
        return source
    raise MalformedError(segment.row, "this unit has no <source>. Export it again.")


def _is_empty(segment: Element) -> bool:
    """Tools also leave a target with empty sentence marks, or as a copy of the source marked new."""
    target = segment.find("target")
    if not target or not re.sub(r"</?(?:\w+:)?mrk\b[^>]*>|<!\[CDATA\[\]\]>|\s", "", target.inner):
        return True
    state = target.attributes.get("state") or segment.attributes.get("state")
    return state in UNTRANSLATED_STATES and target.inner == _source(segment).inner


def _filled(empty: _Segment, context: RenderContext, verdicts: list[Verdict]) -> Iterator[Edit]:
    segment = empty.element
    source = _source(segment)
    if not source.inner.strip():
        return
    try:
        entry = context.entry(lambda: _translated(source, empty.attributes | source.attributes, context))
    except MessageError as error:
        context.warn(f"this unit stays empty, because {error}.")
        return
    if entry is None:
        return
    translation, verdict = entry
    verdicts += filter(None, [verdict])
    yield from _with_target(segment, translation, context.target_language, is_unreviewed=True)


def _with_target(segment: Element, translation: str, language: str, is_unreviewed: bool) -> Iterator[Edit]:
    source, target = _source(segment), segment.find("target")
    tag = source.tag.removesuffix(source.name) + "target"
    attributes, state = {}, {"state": "translated"}
    if segment.name == "segment":
        yield segment.with_attributes(state | {"subState": REVIEW_SUBSTATE} if is_unreviewed else state)
    else:
        attributes = {"state": REVIEW_STATE, "state-qualifier": "mt-suggestion"} if is_unreviewed else state
    if space := source.attributes.get("xml:space"):
        attributes["xml:space"] = space
    if target and not same_language(target.attributes.get("xml:lang", language), language):
        attributes["xml:lang"] = language
    start_tag = re.sub(r"\s*/>$", ">", target.start_tag) if target else f"<{tag}>"
    filled = f"{xml_tree.with_attributes(start_tag, attributes)}{translation}</{tag}>"
    if target:
        yield Edit(target.start, target.end, filled)
    else:
        indent = indent_at(source.document, source.start)
        yield Edit(source.end, source.end, filled if indent is None else f"\n{indent}{filled}")


def _noted(unit: Element, verdict: Verdict) -> Edit:
    prefix, notes = unit.tag.removesuffix(unit.name), unit.find("notes")
    author = "category" if unit.name == "unit" else "from"
    written = f'<{prefix}note {author}="latentmt">{note(verdict)}</{prefix}note>'
    siblings = notes.children if notes else unit.children
    for old in siblings:  # on a translation that someone has since emptied
        if old.name == "note" and old.attributes.get(author) == "latentmt":
            return Edit(old.start, old.end, written)
    if unit.name == "unit" and not (notes and siblings):
        # Version 2 wants the notes before the content.
        first = next(child for child in unit.children if child.name in ("notes", *_CONTENT))
        indent, written = indent_at(unit.document, first.start), f"<{prefix}notes>{written}</{prefix}notes>"
        if notes:
            return Edit(notes.start, notes.end, written)
        return Edit(first.start, first.start, written if indent is None else f"{written}\n{indent}")
    # Version 1.2 wants them after the target, and before any extension's elements.
    last = [child for child in siblings if notes or child.name in ("source", "seg-source", "target", "note")][
        -1
    ]
    indent = indent_at(unit.document, last.start)
    return Edit(last.end, last.end, written if indent is None else f"\n{indent}{written}")


def _translated(source: Element, attributes: dict[str, str], context: RenderContext) -> str:
    cdata = xml_tree.only_cdata(source)
    parts = [Written(source.document[slice(*cdata)])] if cdata else _content(source)
    if not cdata and attributes.get("xml:space") != "preserve":
        parts = [piece for part in parts for piece in _unwrapped(part)]
    # An inline element's id must be unique, so ICU branches get no copies of it.
    translation = translate_message(list(parts), context, repeats_markup=False)
    if is_unchanged(translation, parts):
        return source.inner
    _check_size(text_of(translation).strip(), attributes)
    if cdata:
        return f"<![CDATA[{written(translation, xml_tree.in_cdata)}]]>"
    return written(translation, xml_tree.escaped)


def _unwrapped(part: Part) -> list[Part]:
    """Unless it is to be preserved, a line end that only lays the file out is a space."""
    if not isinstance(part, Written) or part.raw != part:
        return [part]
    return spelled(part, _WRAP, lambda _: " ")


def _check_size(text: str, attributes: dict[str, str]) -> None:
    unit = attributes.get("size-unit", "pixel")
    width = len(text.encode() if unit == "byte" else text)
    sizes = {"maxbytes": len(text.encode()), "maxwidth": width if unit in _COUNTED_UNITS else 0}
    for name, size in sizes.items():
        if re.fullmatch(r"[0-9]{1,9}", limit := attributes.get(name, "")) and size > int(limit):
            raise MessageError(f"its translation takes {size}, and its {name} is {limit}")


def _content(element: Element) -> list[Part]:
    return _protected(xml_tree.content(element, xml_tree.text_parts, _inline))


def _inline(element: Element) -> list[Part]:
    attributes = element.attributes
    is_protected = attributes.get("translate") == "no" or attributes.get("mtype") == "protected"
    if element.name in ("g", "pc", "mrk") and element.end_tag and not is_protected:
        if attributes.get("mtype") == "seg":
            return [Tag(Role.END, element.start_tag), *_content(element), Tag(Role.END, element.end_tag)]
        return xml_tree.enclosed(element, _content(element))
    if angular := _ANGULAR_TAG.fullmatch(attributes.get("id", "")):
        return [Tag(Role.OPEN if angular[1] == "START" else Role.CLOSE, element.raw, angular[2])]
    if "lb" in (attributes.get("ctype"), attributes.get("subType", "").removeprefix("xlf:")):
        return [Tag(Role.END, element.raw)]
    pair = attributes.get("rid") or attributes.get("startRef") or attributes.get("id", "")
    kind = _Protecting if is_protected and element.name == "sm" else Tag
    return [kind(_CODE_ROLES.get(element.name, Role.WORD), element.raw, pair)]


class _Protecting(Tag):
    """An <sm translate="no"/>, which holds up to its <em/>."""


def _protected(parts: list[Part]) -> list[Part]:
    result: list[Part] = []
    remaining = iter(parts)
    for part in remaining:
        if isinstance(part, _Protecting):
            kept: list[Part] = [part]
            for inner in remaining:
                kept.append(inner)
                if isinstance(inner, Tag) and (inner.role, inner.name) == (Role.CLOSE, part.name):
                    break
            part = Tag(Role.WORD, written(kept, xml_tree.escaped))
        result.append(part)
    return result
