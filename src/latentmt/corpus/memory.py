"""A translation memory, from files in any format that training reads."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from latentmt.corpus.readers import read_pairs
from latentmt.corpus.readers.prefix import find_side
from latentmt.errors import LatentMTError
from latentmt.text.segment.recall import Memory

MAX_ENTRIES = 5_000_000


def read_memory(
    names: Iterable[str], source_language: str, target_language: str, encoding: str = "utf-8"
) -> Memory:
    def pairs() -> Iterator[tuple[str, str]]:
        count = 0
        for name in names:
            before = count
            for pair in filter(all, read_pairs(name, source_language, target_language, encoding)):
                if (count := count + 1) > MAX_ENTRIES:
                    raise LatentMTError(
                        f"The memory has more than {MAX_ENTRIES:,} entries. Leave some files out."
                    )
                yield pair
            if count == before:
                raise LatentMTError(f"{name} holds no finished translation. Give a memory that has some.")

    return Memory(pairs())


def files_of(names: Iterable[str], *languages: str) -> list[Path]:
    """A name may be the prefix of a file for each language."""
    sides = (
        find_side(name, language) for name in names if not Path(name).is_file() for language in languages
    )
    return [*map(Path, names), *filter(None, sides)]
