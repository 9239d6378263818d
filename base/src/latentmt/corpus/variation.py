"""Training pairs as a model meets them in use: typed casually, and read by the text layer."""

import random
import re
from collections.abc import Container

from latentmt.text.protect.word_reader import WordReader
from latentmt.text.segment.prepared import with_stop
from latentmt.text.symbols import CLOSES, OPENS, Kind, symbols_of

_WITHOUT_TAGS = str.maketrans("", "", OPENS + CLOSES)
_STOPPED = re.compile(r"([^.!?]*\w)[.!]")  # one sentence, and no ellipsis
_FIRST_WORD = re.compile(r"\w+")
_NAME = "\0"


def as_read(source: str, target: str, reader: WordReader, rng: random.Random) -> tuple[str, str]:
    """A marked pair with no tags, its headings in ordinary case, and a slot for each name that is copied."""
    source, target = (" ".join(side.translate(_WITHOUT_TAGS).split()) for side in (source, target))
    words, capitals = reader.words(source) or ([], False)
    if capitals:
        return source, target
    shown, end = "", 0
    for match, token, name in words:
        is_name = name is not None and name.shown is None
        shown += source[end : match.start()] + (f"{_NAME}{match['stem']}{_NAME}" if is_name else token)
        end = match.end("stem")
    # Names that stand together are one span.
    parts = (shown + source[end:]).replace(f"{_NAME} {_NAME}", " ").split(_NAME)
    things = symbols_of(Kind.THING)
    first = rng.randrange(len(things))
    free = [one for one in things[first:] + things[:first] if one not in source]
    for at in range(1, len(parts), 2):
        copy = re.compile(rf"(?<!\w){re.escape(parts[at])}(?=s?(?!\w))")
        if free and len(copy.findall(target)) == 1 == source.count(parts[at]):
            parts[at] = free.pop(0)
            target = copy.sub(parts[at], target)
    return "".join(parts), target


def with_stops(source: str, target: str) -> tuple[str, str]:
    """For a model that is shown every label as a sentence."""
    if (stopped := with_stop(source)) == source:
        return source, target
    return stopped, with_stop(f" {target}")[1:]


def as_typed(source: str, target: str, lower_case: Container[str], rng: random.Random) -> tuple[str, str]:
    """The pair without its final stop, in lower case, or both. `lower_case` has target words that may be."""
    kind = rng.random()
    if kind < 0.85 and (ours := _STOPPED.fullmatch(source)) and (theirs := _STOPPED.fullmatch(target)):
        source, target = ours[1], theirs[1]
    if kind > 0.7 and (first := _FIRST_WORD.match(target)):
        source = source.lower()
        if first[0].istitle() and first[0].lower() in lower_case:
            target = target[0].lower() + target[1:]
    return source, target
