"""What the readers share: the request, opening a file, and matching its declared languages."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from latentmt.errors import LatentMTError
from latentmt.files import read_lines
from latentmt.text.languages import same_language

Pair = tuple[str, str]


@dataclass(frozen=True)
class Request:
    source_language: str
    target_language: str
    encoding: str
    needs_targets: bool = True


def format_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def opened(path: Path) -> Iterator[BufferedIOBase]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise LatentMTError(
            f"{path} is not a whole gzip file ({error}). Fetch or compress it again."
        ) from None
    except OSError as error:
        raise LatentMTError(f"Cannot read {path}: {error.strerror}. Check the path and its rights.") from None


def file_lines(path: Path, encoding: str) -> Iterator[str]:
    with opened(path) as stream:
        yield from read_lines(stream, str(path), encoding)


def is_reversed(request: Request, source_label: str | None, target_label: str | None) -> bool | None:
    """Whether a file translates the other way from the request. None if it holds other languages."""

    def fits(source: str | None, target: str | None) -> bool:
        return (not source or same_language(source, request.source_language)) and (
            not target or same_language(target, request.target_language)
        )

    if fits(source_label, target_label):
        return False
    return True if fits(target_label, source_label) else None


def other_languages(path: Path, found: Iterable[str], request: Request) -> LatentMTError:
    return LatentMTError(
        f"{path} has no pairs of {request.source_language} and {request.target_language}; "
        f"it names {', '.join(sorted(found))}. Check --from and --to."
    )
