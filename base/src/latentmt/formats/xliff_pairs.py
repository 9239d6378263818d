"""The pairs of XLIFF 1.2 and 2, and the states that tell which are finished."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from latentmt.errors import LatentMTError
from latentmt.formats.reading import Pair, Request, is_reversed, other_languages
from latentmt.formats.xml_units import Element, inherited, segment_text, stream_units

UNTRANSLATED_STATES = {"new", "needs-translation", "initial"}
# How XLIFF 1.2 and 2 mark a model's translation. Like a fuzzy entry, it is nothing to learn from.
REVIEW_STATE, REVIEW_SUBSTATE = "needs-review-translation", "latentmt:needs-review"

_is_reversed = lru_cache(is_reversed)  # a file repeats the same few labels in every unit


def read_xliff(path: Path, request: Request) -> Iterator[Pair]:
    languages: set[str] = set()
    found = False
    for unit in stream_units(path, "xliff", "trans-unit", "unit"):
        source_label = inherited(unit, "source-language") or inherited(unit, "srcLang")
        target_label = inherited(unit, "target-language") or inherited(unit, "trgLang")
        languages.update(filter(None, (source_label, target_label)))
        reverse = _is_reversed(request, source_label, target_label)
        if reverse is None:
            continue
        found = True
        if inherited(unit, "translate") != "no":
            for source, target in _xliff_segments(unit, path):
                yield (target, source) if reverse else (source, target)
    if languages and not found:
        raise other_languages(path, languages, request)


def _xliff_segments(unit: Element, path: Path) -> Iterator[Pair]:
    for segment in unit.findall("{*}segment") or [unit]:
        source, target = segment.find("{*}source"), segment.find("{*}target")
        if source is None:
            raise LatentMTError(
                f"{path}, line {segment.sourceline}: this unit has no <source>. Export it again."
            )
        if target is None or not _is_translated(segment, target):
            yield segment_text(source), ""
            continue
        # Tools that split an XLIFF 1.2 unit into sentences mark them on both sides.
        sources = segment.findall("{*}seg-source//{*}mrk[@mtype='seg']")
        targets = {mark.get("mid"): segment_text(mark) for mark in target.iterfind(".//{*}mrk[@mtype='seg']")}
        if sources and targets:
            yield from ((segment_text(mark), targets.get(mark.get("mid"), "")) for mark in sources)
        else:
            yield segment_text(source), segment_text(target)


def _is_translated(segment: Element, target: Element) -> bool:
    state = target.get("state") or segment.get("state")
    is_unreviewed = state == REVIEW_STATE or (state, segment.get("subState")) == (
        "translated",
        REVIEW_SUBSTATE,
    )
    return state not in UNTRANSLATED_STATES and not is_unreviewed
