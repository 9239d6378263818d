"""XML elements that know where they stand in the text, so that all around an edit is copied as written."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from latentmt.cancellation import checkpoint
from latentmt.documents.editing import Edit, indent_at
from latentmt.documents.inline import Tag, spelled
from latentmt.documents.outlines import Entry
from latentmt.files import Charset, MalformedError
from latentmt.text.passage import Markup, Part, Role

MAX_DEPTH = 256
MAX_ELEMENTS = 750_000
CHARSET = Charset(r"""\A<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
COMMENT = r"<!--[\s\S]*?-->"
REFERENCE = r"&#?[\w.-]+;"

_START_TAG = re.compile(r"""<(?>[^"'>]++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(r"""\s([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")
_SECTION = re.compile(r"(<!\[CDATA\[.*?\]\]>|<!--.*?-->|<\?.*?\?>)", re.DOTALL)
_ONLY_CDATA = re.compile(r"\s*<!\[CDATA\[((?>(?!\]\]>).)*+)\]\]>\s*", re.DOTALL)
_REFERENCES = re.compile(f"({REFERENCE})")
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PREDEFINED = {"&lt;", "&gt;", "&amp;", "&quot;", "&apos;"}


@dataclass(eq=False, slots=True)
class Element:
    document: str = field(repr=False)
    tag: str
    name: str  # the tag without its prefix
    attributes: dict[str, str]
    row: int
    start: int
    inner_start: int
    inner_end: int
    end: int
    children: list["Element"] = field(default_factory=list)

    @property
    def raw(self) -> str:
        return self.document[self.start : self.end]

    @property
    def start_tag(self) -> str:
        return self.document[self.start : self.inner_start]

    @property
    def inner(self) -> str:
        return self.document[self.inner_start : self.inner_end]

    @property
    def end_tag(self) -> str:
        return self.document[self.inner_end : self.end]

    def find(self, name: str) -> "Element | None":
        return next((child for child in self.children if child.name == name), None)

    def with_attributes(self, values: dict[str, str]) -> Edit:
        return Edit(self.start, self.inner_start, with_attributes(self.start_tag, values))


def check_size(*texts: str) -> None:
    """Refuse a document whose XML texts are too intricate together, before any of them is parsed."""
    elements = sum(text.count("<") - text.count("</") for text in texts)  # with comments and the like
    if max(elements, sum(text.count("&") for text in texts)) > MAX_ELEMENTS:
        raise MalformedError(None, f"it has over {MAX_ELEMENTS:,} XML elements or references. Split it.")


def parse(text: str) -> Element:
    """Entities that the document declares are left as references, and nothing outside it is read."""
    check_size(text)
    data, parser = text.encode(), expat.ParserCreate("utf-8")
    opened = [Element(text, "", "", {}, 0, 0, 0, 0, 0)]
    bytes_read = characters_read = 0

    def position() -> int:
        nonlocal bytes_read, characters_read
        last, bytes_read = bytes_read, parser.CurrentByteIndex
        characters_read += len(data[last:bytes_read].decode())
        return characters_read

    def start(tag: str, attributes: dict[str, str]) -> None:
        checkpoint()
        row, at = parser.CurrentLineNumber - 1, position()
        if len(opened) > MAX_DEPTH:
            raise MalformedError(row, f"elements are nested over {MAX_DEPTH} deep. Flatten them.")
        after = _START_TAG.match(text, at).end()  # type: ignore[union-attr]
        element = Element(text, tag, tag.rpartition(":")[2], attributes, row, at, after, after, after)
        opened[-1].children.append(element)
        opened.append(element)

    def end(_: str) -> None:
        element = opened.pop()
        if text[element.inner_start - 2] != "/":
            element.inner_end = position()
            element.end = text.index(">", element.inner_end) + 1

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.DefaultHandler = len  # with any such handler, expat expands no entity
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        problem = f"not valid XML ({expat.ErrorString(error.code)}). Correct it."
        raise MalformedError(error.lineno - 1, problem) from None
    return opened[0].children[0]


def with_attributes(start_tag: str, values: dict[str, str]) -> str:
    missing = dict(values)

    def changed(found: re.Match[str]) -> str:
        if found[1] not in values:
            return found[0]
        quote = found[2][0]
        return found[0].removesuffix(found[2]) + quote + html.escape(missing.pop(found[1])) + quote

    tag = _ATTRIBUTE.sub(changed, start_tag)
    head = tag.removesuffix(">").removesuffix("/").rstrip()
    return (
        head
        + "".join(f' {name}="{html.escape(value)}"' for name, value in missing.items())
        + tag[len(head) :]
    )


def escaped(text: str) -> str:
    return html.escape(_FORBIDDEN.sub("", text), quote=False)


def referent(reference: str) -> str | Markup:
    """The character that a reference stands for. A document's own entity is a word to keep."""
    if reference.startswith("&#"):
        return chr(int(reference[3:-1], 16) if reference[2] == "x" else int(reference[2:-1]))
    return html.unescape(reference) if reference in _PREDEFINED else Tag(Role.WORD, reference)


def text_parts(raw: str) -> list[Part]:
    return spelled(raw, _REFERENCES, referent)


def only_cdata(element: Element) -> tuple[int, int] | None:
    """Where the text lies, if the element holds one CDATA section and nothing else."""
    found = _ONLY_CDATA.fullmatch(element.document, element.inner_start, element.inner_end)
    return found.span(1) if found else None


def in_cdata(text: str) -> str:
    return _FORBIDDEN.sub("", text).replace("]]>", "]]]]><![CDATA[>")


def content(
    element: Element, of_text: Callable[[str], list[Part]], of_child: Callable[[Element], list[Part]]
) -> list[Part]:
    """The parts of all that the element holds."""
    parts: list[Part] = []
    position = element.inner_start
    for child in [*element.children, None]:
        between = element.document[position : child.start if child else element.inner_end]
        for index, raw in enumerate(_SECTION.split(between)):
            if index % 2 and not raw.startswith("<![CDATA["):
                parts.append(Tag(Role.MARK, raw))
            else:
                parts += of_text(escaped(raw[9:-3]) if index % 2 else raw)
        if child:
            parts += of_child(child)
            position = child.end
    return parts


def enclosed(element: Element, inner: list[Part]) -> list[Part]:
    return [
        Tag(Role.OPEN, element.start_tag, element.tag),
        *inner,
        Tag(Role.CLOSE, element.end_tag, element.tag),
    ]


def child_entries(parent: Element) -> Iterator[tuple[Element, Entry]]:
    """Each child's place, with the comments on the lines just above it."""
    position = parent.inner_start
    for child in parent.children:
        has_comments = child.document.find("<", position, child.start) >= 0
        start = _comments_start(child, position) if has_comments else child.start
        yield child, Entry(start, child.start, child.end, (child.inner_start, child.inner_end))
        position = child.end


def _comments_start(element: Element, earliest: int) -> int:
    text, start = element.document, element.start
    for comment in reversed([*_SECTION.finditer(text, earliest, start)]):
        if text.count("\n", comment.end(), start) > 1 or indent_at(text, comment.start()) is None:
            break
        start = comment.start()
    return start
