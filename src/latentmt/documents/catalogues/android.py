"""Android's strings.xml."""

import re
from collections.abc import Iterator
from functools import partial

from latentmt.documents import xml_tree
from latentmt.documents.catalogues.android_settings import ARRAYS, is_string, stored_values
from latentmt.documents.catalogues.backslashes import ESCAPE, escaped, unescaped
from latentmt.documents.catalogues.plurals import counts_by_category, takes_singular
from latentmt.documents.catalogues.program_messages import Value, translate_values
from latentmt.documents.context import RenderContext
from latentmt.documents.editing import Edit, indent_at
from latentmt.documents.inline import Tag, Written, spelled, text_of, written
from latentmt.documents.updating import Outline
from latentmt.documents.xml_tree import REFERENCE, Element
from latentmt.files import MalformedError
from latentmt.text.passage import Markup, Part, Role

CHARSET = xml_tree.CHARSET

_LOCALE = "tools:locale"
_BLOCKS = ("br", "p", "div", "ul", "li")
_QUOTED = re.compile(r'\s*"((?>[^"\\]|\\.)*+)"\s*', re.DOTALL)
_REST_OF_LINE = re.compile(r"[ \t]*+(?:\r\n?|\n)")
# The start tag of HTML that is written as text, for the program to parse.
_HTML_TAG = r"(?:&lt;|<)[A-Za-z]++\s(?>[^<>&]++|&(?![lg]t;))*+(?:>|&gt;)"
_SPACES = r"\s{2,}|[^\S ]"


def render(text: str, context: RenderContext) -> str:
    root = _resources(text)
    edits = [_removal(child) for child in root.children if _is_refused(child) and context.is_new(child.start)]
    if (declared := root.attributes.get(_LOCALE)) and context.is_new(root.start):
        context.check_source(declared, root.row)
        edits.append(root.with_attributes({_LOCALE: context.target_language}))
    if _is_refused(root) or (context.path and context.path.name.lower().startswith("donottranslate")):
        return text
    return translate_values(text, _values(root, context), context, edits)


def outline(text: str) -> Outline:
    def key(element: Element) -> tuple[str | None, ...]:
        return tuple(map(element.attributes.get, ("name", "product", "quantity")))

    if not text.strip():
        return Outline({})
    root = _resources(text)
    entries = xml_tree.entries(root, ["plurals"], key)
    for refused in filter(_is_refused, root.children):
        entries.pop((refused.name, key(refused)), None)
    return Outline(entries, language=(root.attributes.get(_LOCALE, ""), root.row))


def _resources(text: str) -> Element:
    root = xml_tree.parse(text)
    if root.name != "resources":
        raise MalformedError(
            root.row,
            f"this XML holds <{root.name}>, not Android's <resources>. Give it its format's ending.",
        )
    return root


def _is_refused(element: Element) -> bool:
    return element.attributes.get("translatable") == "false"


def _removal(element: Element) -> Edit:
    """Lint rejects an untranslatable entry in a translation, where it would hide later changes."""
    text, start = element.document, element.start
    if (indent := indent_at(text, start)) is not None and (rest := _REST_OF_LINE.match(text, element.end)):
        return Edit(start - len(indent), rest.end(), "")
    return Edit(start, element.end, "")


def _values(root: Element, context: RenderContext) -> Iterator[Value]:
    settings = stored_values(root)
    for child in root.children:
        if _is_refused(child):
            continue
        if child in settings:
            for item in filter(lambda item: context.is_new(item.start), child.children):
                context.at(item.row).report_kept(item.inner, "this array of stored values")
        elif child.name == "plurals":
            yield from _plural_values(child, context)
        elif child.name in ARRAYS:
            yield from map(_value, filter(_is_message, child.children))
        elif is_string(child) and _is_message(child):
            yield _value(child)


def _is_message(element: Element) -> bool:
    return not _is_refused(element) and not element.inner.lstrip().startswith(("@", "?"))


def _plural_values(plurals: Element, context: RenderContext) -> Iterator[Value]:
    items = {item.attributes.get("quantity"): item for item in filter(_is_message, plurals.children)}
    counts, other = counts_by_category(context.target_language).get("one", [1]), items.get("other")
    for quantity, item in items.items():
        if quantity == "one" and other and not takes_singular(counts, item.inner, other.inner):
            yield _in_place_of(item, other)
        else:
            yield _value(item)


def _in_place_of(item: Element, other: Element) -> Value:
    value, text = _value(other), other.document
    before, after = text[other.inner_start : value.start], text[value.end : other.inner_end]
    return Value(
        item.inner_start, item.inner_end, value.parts, lambda parts: before + value.write(parts) + after
    )


def _value(element: Element) -> Value:
    cdata = xml_tree.only_cdata(element)
    start, end = cdata or (element.inner_start, element.inner_end)
    # Quotes around it all keep its white space.
    quoted = None if not cdata and "<" in element.inner else _QUOTED.fullmatch(element.document, start, end)
    special = [ESCAPE, '"'] if cdata else [rf"\\{REFERENCE}", ESCAPE, REFERENCE, '"']
    pattern = re.compile(f"({'|'.join(special if quoted else [*special, _SPACES])})", re.ASCII)
    tags: dict[str, str] = {}  # as they are written anew, and as the source has them

    def of_text(raw: str) -> list[Part]:
        parts: list[Part] = []
        for index, piece in enumerate(re.split(f"({_HTML_TAG})", raw)):
            if index % 2 and "=" in piece:  # its quotes would be marks, and cut it in pieces
                tag = text_of(spelled(piece, pattern, partial(_meaning, quote='"')))
                tags[escape(tag)] = piece
                parts.append(Written(tag, piece))
            else:
                parts += spelled(piece, pattern, _meaning)
        return parts

    def of_child(child: Element) -> list[Part]:
        if child.name == "g" or not child.end_tag:  # <xliff:g> marks what must not be translated
            return [Tag(Role.END if child.name in _BLOCKS else Role.WORD, child.raw)]
        inner = xml_tree.content(child, of_text, of_child)
        if child.name in _BLOCKS:
            return [Tag(Role.END, child.start_tag), *inner, Tag(Role.END, child.end_tag)]
        return xml_tree.enclosed(child, inner)

    def escape(new: str) -> str:
        new = escaped(new, quotes='"' if quoted else "\"'")
        return xml_tree.in_cdata(new) if cdata else xml_tree.escaped(new)

    def write(parts: list[Part]) -> str:
        new = re.sub(_HTML_TAG, lambda tag: tags.get(tag[0], tag[0]), written(parts, escape))
        return re.sub(r"^(\s*)([@?])", r"\1\\\2", new)

    start, end = quoted.span(1) if quoted else (start, end)
    parts = (
        of_text(element.document[start:end])
        if cdata or quoted
        else xml_tree.content(element, of_text, of_child)
    )
    return Value(start, end, parts, write)


def _meaning(special: str, quote: str = "") -> str | Markup:
    if special in ('"', "&quot;"):  # unescaped, it only switches the keeping of white space
        return quote or Tag(Role.MARK, special)
    if special.isspace():
        return " "
    if not re.search(REFERENCE, special):
        return unescaped(special)
    referent = xml_tree.referent(special.removeprefix("\\"))
    return referent if isinstance(referent, str) else Tag(Role.WORD, special)
