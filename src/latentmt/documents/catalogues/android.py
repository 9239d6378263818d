"""Android's strings.xml."""

import re
from collections.abc import Iterator
from functools import partial

from latentmt.documents import xml_tree
from latentmt.documents.catalogues.android_settings import ARRAYS, is_string, stored_values
from latentmt.documents.catalogues.backslashes import ESCAPE, escaped, unescaped
from latentmt.documents.catalogues.plural_keys import PLURALS_STYLE
from latentmt.documents.catalogues.program_messages import Value, translate_values
from latentmt.documents.editing import Edit, indent_at
from latentmt.documents.inline import Tag, Written, spelled, text_of, written
from latentmt.documents.outlines import Entry, Key, Outline, root_of
from latentmt.documents.render_context import RenderContext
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
_ESCAPES = re.compile(f'({ESCAPE}|{REFERENCE}|"|{_SPACES})', re.ASCII)
_NAMESPACES = {"xliff": "urn:oasis:names:tc:xliff:document:1.2", "tools": "http://schemas.android.com/tools"}


def render(text: str, context: RenderContext) -> str:
    root = context.parsed(_resources, text)
    edits = [_removal(child) for child in root.children if _is_refused(child) and context.is_new(child.start)]
    if (declared := root.attributes.get(_LOCALE)) and context.is_new(root.start):
        context.check_source(declared, root.row)
        edits.append(root.with_attributes({_LOCALE: context.target_language}))
    elif not context.is_new(root.start) and (missing := _undeclared_namespaces(root)):
        edits.append(root.with_attributes(missing))
    if _is_refused(root) or (context.path and context.path.name.lower().startswith("donottranslate")):
        return text
    return translate_values(text, _values(root, context), context, edits)


class _AndroidOutline(Outline):
    def plain(self, text: str) -> str:
        text = re.sub(r"</?xliff:g\b[^<>]*>|<!\[CDATA\[|\]\]>", "", text)
        return text_of(spelled(text, _ESCAPES, _meaning))


def outline(text: str, language: str) -> Outline:
    root, declared = root_of(text), ("", 0)
    if text.strip():
        resources = _resources(text)
        _add_entries(root, resources)
        declared = resources.attributes.get(_LOCALE, ""), resources.row
    return _AndroidOutline(
        text, root, xml_tree.COMMENT, language=declared, has_plural_keys=True, may_be_abridged=True
    )


def _add_entries(container: Entry, parent: Element) -> None:
    is_top = parent.name == "resources"
    for at, (element, entry) in enumerate(xml_tree.child_entries(parent)):
        if is_top and (_is_refused(element) or "name" not in element.attributes):
            continue
        container.add(_name(element, at), entry)
        entry.is_empty = not (inner := element.inner).strip()
        if element.children and element.name in ("plurals", *ARRAYS):
            entry.style = PLURALS_STYLE if element.name == "plurals" else ""
            _add_entries(entry, element)
        elif not entry.is_empty:
            entry.text = inner


def _name(element: Element, position: int) -> str:
    attributes = element.attributes
    if "name" not in attributes:
        return attributes.get("quantity", str(position))
    kind = "" if is_string(element) else attributes.get("type", element.name)
    if not kind and "product" not in attributes:
        return attributes["name"]
    return "/".join(filter(None, [kind, attributes["name"], attributes.get("product")]))


def _resources(text: str) -> Element:
    root = xml_tree.parse(text)
    if root.name != "resources":
        raise MalformedError(
            root.row,
            f"this XML holds <{root.name}>, not Android's <resources>. Give it its format's ending.",
        )
    return root


def _undeclared_namespaces(root: Element) -> dict[str, str]:
    """An update may bring in the first entry that needs one."""
    return {
        f"xmlns:{prefix}": address
        for prefix, address in _NAMESPACES.items()
        if f"xmlns:{prefix}" not in root.attributes and f"{prefix}:" in root.document
        if re.search(rf"<{prefix}:|\s{prefix}:\w+=", root.inner)
    }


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
        elif child.name in ("plurals", *ARRAYS):
            for at, item in enumerate(child.children):
                if _is_message(item) and context.is_new(item.start):
                    yield _value(item, (_name(child, 0), _name(item, at)))
        elif context.is_new(child.start) and is_string(child) and _is_message(child):
            yield _value(child, (_name(child, 0),))


def _is_message(element: Element) -> bool:
    return not _is_refused(element) and not element.inner.lstrip().startswith(("@", "?"))


def _value(element: Element, key: Key) -> Value:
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
    return Value(start, end, parts, write, key=key)


def _meaning(special: str, quote: str = "") -> str | Markup:
    if special in ('"', "&quot;"):  # unescaped, it only switches the keeping of white space
        return quote or Tag(Role.MARK, special)
    if special.isspace():
        return " "
    if not re.search(REFERENCE, special):
        return unescaped(special)
    referent = xml_tree.referent(special.removeprefix("\\"))
    return referent if isinstance(referent, str) else Tag(Role.WORD, special)
