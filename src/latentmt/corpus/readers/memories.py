"""The XML of translators' tools: TMX, TBX, and XLIFF 1.2 and 2."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from latentmt.corpus.readers.base import Pair, Request, is_reversed, opened, other_languages
from latentmt.errors import LatentMTError, require_extra
from latentmt.text.languages import closest_labels

Element: TypeAlias = Any  # lxml has no type annotations

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These hold the original document's formatting codes, not its text.
_PAIRED_CODES = {"bpt", "ept", "it", "ut"}
_LONE_CODES = {"ph", "x", "cp"}
_FORMER_ROOTS = {"martif": "tbx"}
_GAP = "\0"  # stands for a lone code, such as a line break; XML itself cannot hold this character
UNTRANSLATED_STATES = {"new", "needs-translation", "initial"}
# How XLIFF 1.2 and 2 mark a model's translation. Like a fuzzy entry, it is nothing to learn from.
REVIEW_STATE, REVIEW_SUBSTATE = "needs-review-translation", "latentmt:needs-review"


def read_tmx(path: Path, request: Request) -> Iterator[Pair]:
    languages: set[str] = set()
    found = False
    for unit in _units(path, "tmx", "tu"):
        segments: dict[str, Element] = {}
        for variant in unit.iterfind("{*}tuv"):
            language, segment = variant.get(_XML_LANG) or variant.get("lang"), variant.find("{*}seg")
            if not language or segment is None:
                raise LatentMTError(
                    f"{path}, line {variant.sourceline}: a <tuv> needs xml:lang and a <seg>. Export it again."
                )
            segments.setdefault(language, segment)
        languages.update(segments)
        sources = _closest(tuple(segments), request.source_language)
        targets = _closest(tuple(segments), request.target_language)
        for labels in (sources, targets):
            if len(labels) > 1:
                raise LatentMTError(
                    f"{path}, line {unit.sourceline}: this unit has both {' and '.join(labels)}. "
                    f"Give the language exactly, as in {labels[0]}."
                )
        if sources and targets and sources != targets:
            found = True
            yield _text(segments[sources[0]]), _text(segments[targets[0]])
    if languages and not found:
        raise other_languages(path, languages, request)


def read_tbx(path: Path, request: Request) -> Iterator[Pair]:
    """Each of a concept's source terms, with its preferred translation or else its first."""
    languages: set[str] = set()
    found = False
    for concept in _units(path, "tbx", "termEntry", "conceptEntry"):
        terms: dict[str, list[Element]] = {}
        for term in concept.iterfind(".//{*}term"):
            terms.setdefault(_inherited(term, _XML_LANG) or "", []).append(term)
        languages.update(terms)
        sources, targets = (
            [term for label in _closest(tuple(terms), language) for term in terms[label]]
            for language in (request.source_language, request.target_language)
        )
        usable = [term for term in targets if not re.search("deprecated|superseded", _status(term))]
        if sources and usable:
            found, target = True, min(usable, key=lambda term: "preferred" not in _status(term))
            yield from ((_text(source), _text(target)) for source in sources)
    if languages and not found:
        raise other_languages(path, languages, request)


def _status(term: Element) -> str:
    return " ".join(note.text or "" for note in term.getparent().iterfind("{*}termNote"))


def read_xliff(path: Path, request: Request) -> Iterator[Pair]:
    languages: set[str] = set()
    found = False
    for unit in _units(path, "xliff", "trans-unit", "unit"):
        source_label = _inherited(unit, "source-language") or _inherited(unit, "srcLang")
        target_label = _inherited(unit, "target-language") or _inherited(unit, "trgLang")
        languages.update(filter(None, (source_label, target_label)))
        reverse = _is_reversed(request, source_label, target_label)
        if reverse is None:
            continue
        found = True
        if _inherited(unit, "translate") != "no":
            for source, target in _xliff_segments(unit, path):
                yield (target, source) if reverse else (source, target)
    if languages and not found:
        raise other_languages(path, languages, request)


# A file repeats the same few labels in every unit.
_closest = lru_cache(closest_labels)
_is_reversed = lru_cache(is_reversed)


def _xliff_segments(unit: Element, path: Path) -> Iterator[Pair]:
    for segment in unit.findall("{*}segment") or [unit]:
        source, target = segment.find("{*}source"), segment.find("{*}target")
        if source is None:
            raise LatentMTError(
                f"{path}, line {segment.sourceline}: this unit has no <source>. Export it again."
            )
        if target is None or not _is_translated(segment, target):
            yield _text(source), ""
            continue
        # Tools that split an XLIFF 1.2 unit into sentences mark them on both sides.
        sources = segment.findall("{*}seg-source//{*}mrk[@mtype='seg']")
        targets = {mark.get("mid"): _text(mark) for mark in target.iterfind(".//{*}mrk[@mtype='seg']")}
        if sources and targets:
            yield from ((_text(mark), targets.get(mark.get("mid"), "")) for mark in sources)
        else:
            yield _text(source), _text(target)


def _is_translated(segment: Element, target: Element) -> bool:
    state = target.get("state") or segment.get("state")
    is_unreviewed = state == REVIEW_STATE or (state, segment.get("subState")) == (
        "translated",
        REVIEW_SUBSTATE,
    )
    return state not in UNTRANSLATED_STATES and not is_unreviewed


def _units(path: Path, root: str, *tags: str) -> Iterator[Element]:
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


def _inherited(element: Element, attribute: str) -> str | None:
    while element is not None and attribute not in element.attrib:
        element = element.getparent()
    return None if element is None else element.get(attribute)


def _text(segment: Element) -> str:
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
