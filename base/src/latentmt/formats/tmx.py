"""Translation memories in TMX, and their terms in TBX."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from latentmt.errors import LatentMTError
from latentmt.formats.reading import Pair, Request, other_languages
from latentmt.formats.xml_units import Element, inherited, segment_text, stream_units
from latentmt.text.languages import closest_labels

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_closest = lru_cache(closest_labels)  # a file repeats the same few labels in every unit


def read_tmx(path: Path, request: Request) -> Iterator[Pair]:
    languages: set[str] = set()
    found = False
    for unit in stream_units(path, "tmx", "tu"):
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
            yield segment_text(segments[sources[0]]), segment_text(segments[targets[0]])
    if languages and not found:
        raise other_languages(path, languages, request)


def read_tbx(path: Path, request: Request) -> Iterator[Pair]:
    """Each of a concept's source terms, with its preferred translation or else its first."""
    languages: set[str] = set()
    found = False
    for concept in stream_units(path, "tbx", "termEntry", "conceptEntry"):
        terms: dict[str, list[Element]] = {}
        for term in concept.iterfind(".//{*}term"):
            terms.setdefault(inherited(term, _XML_LANG) or "", []).append(term)
        languages.update(terms)
        sources, targets = (
            [term for label in _closest(tuple(terms), language) for term in terms[label]]
            for language in (request.source_language, request.target_language)
        )
        usable = [term for term in targets if not re.search("deprecated|superseded", _status(term))]
        if sources and usable:
            found, target = True, min(usable, key=lambda term: "preferred" not in _status(term))
            yield from ((segment_text(source), segment_text(target)) for source in sources)
    if languages and not found:
        raise other_languages(path, languages, request)


def _status(term: Element) -> str:
    return " ".join(note.text or "" for note in term.getparent().iterfind("{*}termNote"))
