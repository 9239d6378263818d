"""From a release in the registry to a model folder in the store."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from latentmt.errors import LatentMTError
from latentmt.files import flush, read_json, write_json
from latentmt.model.file_names import PROVENANCE
from latentmt.model.folder import ModelFolder, write_description
from latentmt.model.importers.firefox import import_firefox
from latentmt.model.registry.index import LICENCE, File, Release
from latentmt.model.registry.transfer import read_gzipped, refused
from latentmt.model.store import RECEIPT, check_is_fetched, remove, scratch, store_folder

MAX_WEIGHTS_BYTES = 500_000_000  # Firefox's largest have a tenth of that
MAX_OTHER_BYTES = 50_000_000


def is_current(folder: Path, release: Release) -> bool:
    """Whether the folder holds that release, whole."""
    with suppress(OSError, LatentMTError):
        model = ModelFolder(folder)
        return read_json(folder / RECEIPT) == _receipt(release) and all(map(model.read, model.listed))
    return False


def install(release: Release, base: str) -> Path:
    """Nothing touches the disk until it is checked, and the model gets its name only once it is whole."""
    folder, weights = _writable_store() / str(release.pair), release.files.model
    check_is_fetched(folder)
    if not (weights.uncompressed_hash and 0 < release.size <= MAX_WEIGHTS_BYTES):
        raise LatentMTError(
            f"The registry gives {release.pair} no hash, no size, or a size over {MAX_WEIGHTS_BYTES:,} "
            "bytes, so it was not installed. Use another mirror."
        )
    with _progress(release) as advance:
        contents = {"model.intgemm.alphas.bin": _fetched(base, weights, MAX_WEIGHTS_BYTES, advance)}
        for name, file in _other_files(release).items():
            contents[name] = _fetched(base, file, MAX_OTHER_BYTES, lambda _: None)
    with scratch() as aside:
        (files := aside / "files").mkdir(parents=True)
        while contents:
            name, content = contents.popitem()
            (files / name).write_bytes(content)
        try:
            import_firefox(files, model := aside / "model", *release.pair)
        except LatentMTError as error:
            cause = str(error).replace(f"{files}{os.sep}", "")
            raise LatentMTError(f"The registry's {release.pair} model was not installed. {cause}") from None
        imported = ModelFolder(model)
        write_json(model / PROVENANCE, imported.provenance() | {"licence": LICENCE})  # for an export's card
        write_description(model, imported.description)
        write_json(model / RECEIPT, _receipt(release))
        flush(model)
        _publish(model, folder, release)
    return folder


def _writable_store() -> Path:
    store = store_folder()
    with suppress(OSError):
        store.mkdir(parents=True, exist_ok=True)
    if not (store.is_dir() and os.access(store, os.W_OK)):
        raise LatentMTError(f"Cannot write to {store}. Name a folder for models in LATENTMT_MODELS.")
    return store


def _other_files(release: Release) -> dict[str, File]:
    """Under names of our own, so that the registry's cannot lead out of the folder."""
    files = release.files
    named = {"srcvocab.spm": files.src_vocab, "trgvocab.spm": files.trg_vocab}
    named = named if all(named.values()) else {"vocab.spm": files.vocab}
    return {name: file for name, file in (named | {"lex.s2t.bin": files.lexical_shortlist}).items() if file}


def _fetched(base: str, file: File, limit: int, on_progress: Callable[[int], object]) -> bytearray:
    url, size = f"{base}/{quote(file.path.lstrip('/'))}", file.uncompressed_size
    content = read_gzipped(url, min(limit, size or limit), on_progress)
    if size and len(content) != size:
        raise refused(url, f"holds {len(content):,} bytes where the registry says {size:,}")
    if file.uncompressed_hash and sha256(content).hexdigest() != file.uncompressed_hash.lower():
        raise refused(url, "does not have the hash that the registry gives")
    return content


def _receipt(release: Release) -> dict[str, str | None]:
    return {"architecture": release.architecture, "sha256": release.files.model.uncompressed_hash}


def _publish(model: Path, folder: Path, release: Release) -> None:
    """Renaming onto a full folder fails, so of two processes the first wins, and is not disturbed."""
    try:
        model.rename(folder)
    except OSError:
        if not folder.exists():
            raise
        if is_current(folder, release):
            return
        check_is_fetched(folder)
        with suppress(FileNotFoundError):  # another process was as quick
            remove(folder)
        _publish(model, folder, release)


@contextmanager
def _progress(release: Release) -> Iterator[Callable[[int], object]]:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True, quiet=sys.stderr is None)
    console.out(
        f"Downloading Firefox's {release.pair} model: {release.architecture}, "
        f"{release.size / 1e6:.1f} MB, licence {LICENCE}.",
        highlight=False,
    )
    columns = BarColumn(), DownloadColumn(), TimeRemainingColumn()
    # Rich would send what other threads print to standard output through its own console.
    with Progress(*columns, console=console, redirect_stdout=False, redirect_stderr=False) as bar:
        task = bar.add_task("", total=release.size)
        yield lambda count: bar.advance(task, count)
