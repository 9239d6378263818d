"""A translation memory, from files in any format that training reads or from pairs of locale files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from latentmt.corpus.readers import read_pairs
from latentmt.corpus.readers.data_sets import HUB_PREFIX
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
            for pair in filter(all, _pairs(name, source_language, target_language, encoding)):
                if (count := count + 1) > MAX_ENTRIES:
                    raise LatentMTError(
                        f"The memory has more than {MAX_ENTRIES:,} entries. Leave some files out."
                    )
                yield pair
            if count == before:
                raise LatentMTError(f"{name} holds no finished translation. Give a memory that has some.")

    return Memory(pairs())


def absolute_name(name: str) -> str:
    """The same memory from any folder."""
    if name.startswith(HUB_PREFIX):
        return name
    return "=".join(str(path.absolute()) for path in _locale_pair(name) or [Path(name)])


def files_of(names: Iterable[str], *languages: str) -> list[Path]:
    """A name may be the prefix of a file for each language."""
    sides = (
        find_side(name, language) for name in names if not Path(name).is_file() for language in languages
    )
    pairs = (path for name in names for path in _locale_pair(name) or ())
    return [*map(Path, names), *filter(None, sides), *pairs]


def _pairs(name: str, source_language: str, target_language: str, encoding: str) -> Iterator[tuple[str, str]]:
    if not (paths := _locale_pair(name)):
        return read_pairs(name, source_language, target_language, encoding)
    # Only the formats of documents can read an application's files.
    from latentmt.documents.updating.locale_pairs import read_locale_pairs

    return read_locale_pairs(
        *paths, source_language, target_language, None if encoding == "utf-8" else encoding
    )


def _locale_pair(name: str) -> tuple[Path, Path] | None:
    """SOURCE=TARGET, where either path may hold that sign too."""
    if Path(name).exists():
        return None
    splits = [(Path(name[:at]), Path(name[at + 1 :])) for at, sign in enumerate(name) if sign == "="]
    begun = [pair for pair in splits if pair[0].exists()]
    if begun and not any(target.exists() for _, target in begun):
        raise LatentMTError(f"Cannot find {begun[-1][1]}, the second half of a memory. Check the path.")
    return next((pair for pair in begun if pair[1].exists()), None)
