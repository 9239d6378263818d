"""The models that are installed: a folder for each pair, among the user's data."""

import os
from contextlib import AbstractContextManager
from pathlib import Path

from latentmt.errors import LatentMTError
from latentmt.files import scratch_beside
from latentmt.model.file_names import DESCRIPTION
from latentmt.model.folder import PACKAGED_MODEL
from latentmt.model.pairs import Pair
from latentmt.text.languages import is_known_language

PACKAGED_PAIR = Pair("en", "de")
RECEIPT = "registry.json"  # in an installed model's folder: what the registry said of it


def store_folder() -> Path:
    if named := os.environ.get("LATENTMT_MODELS"):
        return Path(named).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("latentmt", appauthor=False) / "models"


def installed() -> dict[Pair, Path]:
    try:
        folders = sorted(store_folder().iterdir())
    except (OSError, RuntimeError):  # a service's user may have no home, and still has the packaged model
        return {}
    return {pair: one for one in folders if (pair := Pair.named(one.name)) and (one / DESCRIPTION).is_file()}


def at_hand() -> dict[Pair, Path]:
    """What translates without a download. An installed model wins over the packaged one."""
    return {PACKAGED_PAIR: PACKAGED_MODEL} | installed()


def installed_as(name: str | Path) -> Path | None:
    """The model that a name such as en-de means, unless that is a path."""
    if not isinstance(name, str) or not (pair := Pair.named(name)) or Path(name).exists():
        return None
    if found := pair.closest(models := installed()):
        return models[found]
    if not all(map(is_known_language, pair)):  # such as my-run
        return None
    raise LatentMTError(f"{name} is no folder, and is not installed. Run: latentmt models install {pair}")


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir())


def check_is_fetched(folder: Path) -> None:
    """A model that someone has put here may be the only copy."""
    if folder.exists() and not (folder / RECEIPT).is_file():
        raise LatentMTError(f"{folder} is not from the registry, so it is left alone. Move or delete it.")


def removable(pair: Pair) -> Path:
    models = installed()
    if found := pair.closest(models):
        if not models[found].is_symlink():
            check_is_fetched(models[found])
        return models[found]
    if pair == PACKAGED_PAIR:
        raise LatentMTError(f"{pair} has only the packaged model, which is a part of latentmt and stays.")
    raise LatentMTError(f"{pair} is not installed. `latentmt models list` shows what is.")


def remove(folder: Path) -> None:
    """It loses its name first, so that no process meets half a model."""
    with scratch() as aside:
        folder.rename(aside)


def scratch() -> AbstractContextManager[Path]:
    """All work in the store goes by one name, so that any of it clears up after a process that was killed."""
    return scratch_beside(store_folder() / "model")
