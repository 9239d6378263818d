"""Streaming the units of the XML that translators' tools write."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from latentmt.errors import LatentMTError, require_extra
from latentmt.formats.reading import opened

Element: TypeAlias = Any  # lxml has no type annotations

# These hold the original document's formatting codes, not its text.
_PAIRED_CODES = {"bpt", "ept", "it", "ut"}
_LONE_CODES = {"ph", "x", "cp"}
_FORMER_ROOTS = {"martif": "tbx"}
_GAP = "\0"  # stands for a lone code, such as a line break; XML itself cannot hold this character


def stream_units(path: Path, root: str, *tags: str) -> Iterator[Element]:
    """Yield each element with one of the tags, then free it, so that memory stays flat."""
    require_extra("documents", f"Reading {root.upper()}", "lxml")
    from lxml import etree

    with opened(path) as stream:
        parser = etree.iterparse(
            stream,
            tag=[f"{{*}}{tag}" for tag in tags],
            resolve_entities="internal",
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        try:
            for _, unit in parser:
                yield unit
                unit.clear()
                while unit.getprevious() is not None:
                    del unit.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise LatentMTError(
                f"{path}, line {max(error.lineno, 1)}: not valid XML ({error.msg}).\n"
                "Correct it or export it again. Entities from outside the file are never read."
            ) from None
    if _FORMER_ROOTS.get(_name(parser.root), _name(parser.root)) != root:
        raise LatentMTError(
            f"{path} holds <{_name(parser.root)}>, not {root.upper()}. Give it the ending of its real format."
        )


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def inherited(element: Element, attribute: str) -> str | None:
    while element is not None and attribute not in element.attrib:
        element = element.getparent()
    return None if element is None else element.get(attribute)


def segment_text(segment: Element) -> str:
    text = "".join(_pieces(segment))
    return re.sub(rf"(?<=[^\s{_GAP}]){_GAP}+(?=\w)", " ", text).replace(_GAP, "").strip()


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if _name(child) in _LONE_CODES:
            yield _GAP
        elif _name(child) not in _PAIRED_CODES:
            yield from _pieces(child)
        yield child.tail or ""
