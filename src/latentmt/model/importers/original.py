"""A model as transformers stores it, in a folder or on the Hugging Face Hub."""

import os
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latentmt.errors import LatentMTError, require_extra
from latentmt.files import parse_json
from latentmt.lazy import lazy
from latentmt.model.importers.faults import parsing, unreadable
from latentmt.model.importers.pickled import BFLOAT16, read_pickled
from latentmt.model.prompts import Abilities
from latentmt.model.weights import Tensors, tensor_views
from latentmt.offline import is_offline

MOST_SMALL_BYTES = 64 << 20  # of a file of settings, or a vocabulary
_PATIENCE = 30  # seconds
_Locator = Callable[[str], Path | None]
_KINDS = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": BFLOAT16, "I64": "<i8"}
_READERS: dict[str, Callable[[NDArray[np.uint8], Path], Tensors]] = {
    "model.safetensors": lambda data, _: tensor_views(data.data, _KINDS),
    "pytorch_model.bin": read_pickled,
}


class Original:
    """A file is fetched only when it is first read, so that a wrong language costs no download of weights."""

    def __init__(self, name: str) -> None:
        self.name, self.path = name, Path(name)

    def file(self, name: str) -> Path | None:
        return self._locate(name)

    @lazy
    def _locate(self) -> _Locator:
        return partial(_local, self.path) if self.path.is_dir() else _on_hub(self.name)

    def read(self, name: str) -> bytes:
        if (path := self.file(name)) is None:
            raise unreadable(self.path, f"It has no {name}")
        if path.stat().st_size > MOST_SMALL_BYTES:
            raise unreadable(path, f"It has over {MOST_SMALL_BYTES >> 20} MiB, as no such file does")
        return path.read_bytes()

    def table(self, name: str) -> dict[str, Any]:
        """Empty if there is no such file."""
        table = parse_json(self.read(name), self.path / name) if self.file(name) else {}
        if not isinstance(table, dict):
            raise unreadable(self.path / name, "It holds no JSON object")
        return table

    @lazy
    def config(self) -> dict[str, Any]:
        return self.table("config.json")

    def provenance(self, abilities: Abilities) -> dict[str, Any]:
        """With what gives the model other languages later, and with no path, as a model is handed on."""
        name = self.path.resolve().name if self.path.is_dir() else self.name
        return {"imported": name, "abilities": asdict(replace(abilities, name=name))}

    def has(self, name: str) -> bool:
        return name in self._tensors

    def tensor(self, *names: str) -> NDArray[np.float32]:
        """The first of these that it has. Of tensors that are tied, a file may keep any one."""
        for tensor in map(self._tensors.__getitem__, filter(self.has, names)):
            if tensor.dtype == BFLOAT16:
                return (tensor.astype(np.uint32) << 16).view(np.float32)
            return tensor.astype(np.float32)
        raise unreadable(self.path, f"Its weights lack {names[0]}")

    @lazy
    def _tensors(self) -> Tensors:
        for whole, read in _READERS.items():
            names = [whole] if self.file(whole) else self._shards(whole)
            tensors: dict[str, NDArray[Any]] = {}
            for name in names:
                if Path(name).name != name or (path := self.file(name)) is None:
                    raise unreadable(self.path, f"It has no {name}")
                with parsing(path):
                    tensors |= read(np.asarray(np.memmap(path, mode="r")), path)
            if names:
                return tensors
        raise unreadable(self.path, f"It has no {' or '.join(_READERS)}")

    def _shards(self, whole: str) -> list[str]:
        return sorted({*self.table(f"{whole}.index.json").get("weight_map", {}).values()})


def _local(folder: Path, name: str) -> Path | None:
    return folder / name if (folder / name).is_file() else None


def _on_hub(repository: str) -> _Locator:
    """With no connection, the files in the hub client's own cache serve."""
    require_extra("fetch", f"{repository} is no folder. As a hub id, it", "huggingface_hub")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    failure = _forbidden(repository)
    try:
        listing = None if is_offline() else hub.model_info(repository, timeout=_PATIENCE)
    except Exception as error:  # the hub's client has no one error type
        listing, failure = None, not_loaded(repository, error)
    if listing is None:
        if not isinstance(config := hub.try_to_load_from_cache(repository, "config.json"), str):
            raise failure
        return partial(_local, Path(config).parent)
    names = {file.rfilename for file in listing.siblings or []}

    @cache
    def fetched(name: str) -> Path | None:
        try:
            return Path(hub.hf_hub_download(repository, name)) if name in names else None
        except Exception as error:
            raise not_loaded(repository, error) from None

    return fetched


def loadable(name: str) -> str:
    """Offline, a hub id's folder in the client's cache: with `local_files_only` it still calls the hub."""
    if not is_offline() or Path(name).is_dir():
        return name
    if (config := _on_hub(name)("config.json")) is None:
        raise _forbidden(name)
    return str(config.parent)


def _forbidden(repository: str) -> LatentMTError:
    return LatentMTError(
        f"{repository} is not on this machine, and --offline or LATENTMT_OFFLINE forbids downloads. "
        "Allow them once, or give a folder."
    )


def not_loaded(name: str, error: BaseException) -> LatentMTError:
    """What to tell of an error from the hub's client, or from transformers, which wraps those."""
    if is_offline() and not Path(name).is_dir():
        return _forbidden(name)
    if any(type(one).__name__ == "GatedRepoError" for one in (error, error.__cause__)):
        return LatentMTError(
            f"{name} is gated. Accept its terms on its page on the hub, and log in with: hf auth login"
        )
    cause = f"Cannot load {name}" if Path(name).is_dir() else f"{name} is no folder, and cannot be fetched"
    return LatentMTError(
        f"{cause}: {first_line(error)}\n"
        "Check the connection and the name: a hub id such as google-t5/t5-small, or a whole model folder."
    )


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]
