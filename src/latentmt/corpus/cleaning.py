"""Which pairs are fit to train on."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple

_MAX_CHARACTERS = 4000
_RATIO_SLACK = 10  # bytes added to both sides, so that "Hi." may become "Guten Tag."

Corpus = Iterable[tuple[str, str]]
Marking = Callable[[str, str], tuple[str, str]]  # a raw pair as a model is to see it


class CleanPair(NamedTuple):
    source: str  # normalised, with slot symbols
    target: str
    raw: tuple[str, str]
    corpus: int  # its place among those given


def fingerprint(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=7).digest())


def clean_pairs(
    corpora: Iterable[Corpus], max_ratio: float, dropped: Counter[str], marked: Marking
) -> Iterator[CleanPair]:
    """Yield the usable pairs, and count the others in `dropped` by reason."""
    seen: set[int] = set()
    for number, raw in ((number, raw) for number, corpus in enumerate(corpora) for raw in corpus):
        if max(map(len, raw)) > _MAX_CHARACTERS:
            dropped["too long"] += 1
            continue
        source, target = marked(*raw)
        # Bytes compare across scripts better than characters or words do.
        shorter, longer = sorted(len(side.encode()) + _RATIO_SLACK for side in (source, target))
        key = fingerprint("\t".join(side.strip() for side in raw).encode())
        if not source or not target:
            dropped["an empty side"] += 1
        elif longer > max_ratio * shorter:
            dropped["sides of very different length"] += 1
        elif source == target and source.count(" ") >= 3:
            dropped["not translated"] += 1
        elif key in seen:
            dropped["a duplicate"] += 1
        else:
            seen.add(key)
            yield CleanPair(source, target, raw, number)
