"""What stops an import."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from latentmt.errors import LatentMTError


class BeyondKernels(LatentMTError):
    """A sound model that the native engine cannot hold. CTranslate2 may run it."""


def unreadable(path: Path, cause: str) -> LatentMTError:
    return LatentMTError(f"{path} cannot be imported. {cause.removesuffix('.')}. Get the model again.")


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Blame the file for whatever goes wrong while it is taken apart."""
    try:
        yield
    except (LatentMTError, MemoryError):
        raise
    except Exception as error:  # NumPy, zipfile, gzip and the others share no error type
        if isinstance(error, OSError) and error.errno:
            raise LatentMTError(f"Cannot read {path}: {error.strerror}.") from None
        raise unreadable(path, "It is cut short, damaged, or a file of another kind") from error
