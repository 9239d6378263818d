"""Android's strings.xml."""

import re
from collections.abc import Iterator
from functools import partial

from latentmt.documents import xml_tree
from latentmt.documents.catalogues.backslashes import ESCAPE, escaped, unescaped
from latentmt.documents.catalogues.messages import Value, translate_values
from latentmt.documents.inline import Tag, spelled, written
from latentmt.documents.job import Job
from latentmt.documents.updating import Outline
from latentmt.documents.xml_tree import REFERENCE, Element
from latentmt.files import MalformedError
from latentmt.text.passage import Markup, Part, Role

CHARSET = xml_tree.CHARSET

_LISTS = ("plurals", "string-array")
_BLOCKS = ("br", "p", "div", "ul", "li")
_QUOTED = re.compile(r'\s*"((?>[^"\\]|\\.)*+)"\s*', re.DOTALL)
_SPACES = r"\s{2,}|[^\S ]"


def render(text: str, job: Job) -> str:
    return translate_values(text, map(_value, _messages(_resources(text))), job)


def outline(text: str) -> Outline:
    def key(element: Element) -> tuple[str | None, ...]:
        return tuple(map(element.attributes.get, ("name", "product", "quantity")))

    return Outline(xml_tree.entries(_resources(text), ["plurals"], key) if text.strip() else {})


def _resources(text: str) -> Element:
    root = xml_tree.parse(text)
    if root.name != "resources":
        raise MalformedError(
            root.row,
            f"this XML holds <{root.name}>, not Android's <resources>. Name its format with --format.",
        )
    return root


def _messages(parent: Element) -> Iterator[Element]:
    for child in parent.children:
        if child.attributes.get("translatable") == "false":
            continue
        if child.name in _LISTS:
            yield from _messages(child)
        elif child.name == ("item" if parent.name in _LISTS else "string"):
            is_reference = child.inner.lstrip().startswith(("@", "?"))
            yield from [] if is_reference else [child]


def _value(element: Element) -> Value:
    cdata = xml_tree.only_cdata(element)
    start, end = cdata or (element.inner_start, element.inner_end)
    # Quotes around it all keep its white space.
    quoted = None if not cdata and "<" in element.inner else _QUOTED.fullmatch(element.document, start, end)
    special = [ESCAPE, '"'] if cdata else [rf"\\{REFERENCE}", ESCAPE, REFERENCE, '"']
    pattern = re.compile(f"({'|'.join(special if quoted else [*special, _SPACES])})", re.ASCII)
    of_text = partial(spelled, special=pattern, meaning=_meaning)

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
        return re.sub(r"^(\s*)([@?])", r"\1\\\2", written(parts, escape))

    start, end = quoted.span(1) if quoted else (start, end)
    parts = (
        of_text(element.document[start:end])
        if cdata or quoted
        else xml_tree.content(element, of_text, of_child)
    )
    return Value(start, end, parts, write)


def _meaning(special: str) -> str | Markup:
    if special in ('"', "&quot;"):  # unescaped, it only switches the keeping of white space
        return Tag(Role.MARK, special)
    if special.isspace():
        return " "
    if not re.search(REFERENCE, special):
        return unescaped(special)
    referent = xml_tree.referent(special.removeprefix("\\"))
    return referent if isinstance(referent, str) else Tag(Role.WORD, special)
