"""Importing a model once, into the user's cache: a folder for the original, and in it one for each pair."""

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from latentmt.errors import LatentMTError
from latentmt.files import flush, read_text, scratch_beside, write_text
from latentmt.model.file_names import DESCRIPTION
from latentmt.model.folder import FORMAT, ModelFolder, is_firefox, write_description
from latentmt.model.importers import firefox
from latentmt.model.importers.faults import BeyondKernels
from latentmt.model.importers.marian import import_marian
from latentmt.model.importers.original import Original
from latentmt.model.importers.t5 import import_t5
from latentmt.model.prompts import Abilities, family_of

_IMPORTERS = {"t5": import_t5, "marian": import_marian}
_REFUSAL = "beyond-kernels.txt"  # kept so that the hub need not be asked again


def cache_folder(name: str, kind: str = "") -> Path:
    """The place of what is made from a hub id or a folder. A folder whose files change gets a new one."""
    from platformdirs import user_cache_path

    original = Path(name)
    identity: object = name
    if original.is_dir():
        files = sorted(path for path in original.iterdir() if path.is_file())
        identity = (
            original.resolve(),
            [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files],
        )
    return user_cache_path("latentmt") / kind / _file_name(original.name, identity, 16)


def imported(
    name: str, source: str | None, target: str | None, finish: Callable[[Path], None] | None = None
) -> Path:
    """The model folder of a hub id, a folder of transformers' or one of Firefox's files, for a pair.

    `finish` adds to a new folder what takes an engine to make, before any other process can see it.
    """
    home = cache_folder(name, f"imported-{FORMAT}")
    if (home / _REFUSAL).is_file():
        raise BeyondKernels(read_text(home / _REFUSAL))
    write: Callable[[Path], None]
    if is_firefox(name):
        source, target = firefox.languages_of(Path(name), source, target)
        write = partial(firefox.import_firefox, Path(name), source_language=source, target_language=target)
    else:
        write = partial(_import, name, source, target)
    if earlier := next(home.glob(f"[!.]*/{DESCRIPTION}"), None):
        model, prompt = ModelFolder(earlier.parent), ""
        if not is_firefox(name):
            abilities = Abilities(**model.provenance()["abilities"] | {"name": name})
            source, target = abilities.languages(source, target)
            prompt = abilities.prompt(source, target).prefix
        assert source and target
        if ((folder := _pair_folder(home, source, target)) / DESCRIPTION).is_file():
            return folder
        return _added(home, partial(_link, model, source, target, prompt), finish)
    try:
        folder = _added(home, write, finish)
    except BeyondKernels as cause:
        home.mkdir(exist_ok=True)
        write_text(home / _REFUSAL, str(cause))
        raise
    print(f"{name} is imported, and kept in {folder}.", file=sys.stderr)
    return folder


def _import(name: str, source: str | None, target: str | None, out: Path) -> None:
    original = Original(name)
    if (family := family_of(name, original.config)) not in _IMPORTERS:
        raise BeyondKernels(f"it is of the family {family.upper()}")
    _IMPORTERS[family](original, out, source, target)


def _link(model: ModelFolder, source: str, target: str, prompt: str, out: Path) -> None:
    """Another pair of the same model shares its files."""
    out.mkdir()
    for name in model.listed:
        try:
            os.link(model.file(name), out / name)
        except OSError:  # not every file system has links
            shutil.copyfile(model.path / name, out / name)
    design = replace(model.description.design, prompt=prompt)
    write_description(
        out, replace(model.description, source_language=source, target_language=target, design=design)
    )
    flush(out)


def _added(home: Path, write: Callable[[Path], None], finish: Callable[[Path], None] | None) -> Path:
    """Of two processes that add the same pair the first wins, so none loses a folder that it is reading."""
    try:
        home.parent.mkdir(parents=True, exist_ok=True)
        with scratch_beside(home.parent / "model") as scratch:
            scratch.mkdir()
            write(scratch / "model")
            if finish:
                finish(scratch / "model")
                flush(scratch / "model")
            description = ModelFolder(scratch / "model").description
            folder = _pair_folder(home, description.source_language, description.target_language)
            home.mkdir(exist_ok=True)
            try:
                (scratch / "model").rename(folder)
            except OSError:
                if not (folder / DESCRIPTION).is_file():
                    raise
    except OSError as error:
        raise LatentMTError(
            f"Cannot keep the imported model in {home}: {error.strerror}. "
            "Make room there, delete that folder, or set XDG_CACHE_HOME to another place."
        ) from None
    return folder


def _pair_folder(home: Path, source: str, target: str) -> Path:
    return home / _file_name(f"{source}-{target}", (source, target), 6)


def _file_name(label: str, identity: object, digits: int) -> str:
    safe = re.sub(r"[^\w.-]", "", label).lstrip(".")[:60]
    return f"{safe}-{hashlib.sha256(ascii(identity).encode()).hexdigest()[:digits]}"
