"""What every reader is asked for, and how it opens a file."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from latentmt.errors import LatentMTError
from latentmt.files import read_lines

Pair = tuple[str, str]


@dataclass(frozen=True)
class Request:
    source_language: str
    target_language: str
    encoding: str = "utf-8"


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
