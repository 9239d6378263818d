"""Opening a model of any kind: ours, a pretrained one, or two that meet in English."""

import re
from pathlib import Path

from latentmt.errors import LatentMTError
from latentmt.model.choosing import choose_models
from latentmt.model.folder import ModelFolder, is_archive
from latentmt.model.pairs import PIVOT, Pair, serves
from latentmt.translator.own_model import OwnModel
from latentmt.translator.route import Location, Model
from latentmt.translator.student_backend import EngineName

_HUB_ID = r"[A-Za-z0-9][\w.-]*/[\w.-]+"


def open_model(
    location: Location | None,
    languages: tuple[str | None, str | None],
    engine: EngineName | None,
    threads: int,
    device: str,
) -> Model:
    """With no location, the models for those languages are chosen, and fetched if need be."""
    if location is None:
        chosen = choose_models(Pair.wanted(*languages))
        location = chosen[0] if len(chosen) == 1 else (chosen[0], chosen[1])
    if isinstance(location, tuple):
        from latentmt.translator.pivot import Pivot

        legs = zip(location, [(languages[0], PIVOT), (PIVOT, languages[1])], strict=True)
        return Pivot(*(open_model(*leg, engine, threads, device) for leg in legs))
    if _is_hub_id(location) or (Path(location) / "config.json").is_file():
        from latentmt.translator.pretrained import Pretrained

        if engine:
            raise LatentMTError(f"{location} runs on CTranslate2. Leave out the engine.")
        return Pretrained(str(location), *languages, threads, device)
    model = OwnModel(ModelFolder(location), engine, threads, device)
    if not all(
        not wanted or serves(own, wanted) for wanted, own in zip(languages, model.languages, strict=True)
    ):
        source, target = model.languages
        raise LatentMTError(
            f"{location} translates only {source} to {target}. "
            "Name another model, or none: --from and --to then choose one."
        )
    return model


def _is_hub_id(location: str | Path) -> bool:
    """What starts with a folder that exists is a path, however mistyped its end."""
    is_name = isinstance(location, str) and re.fullmatch(_HUB_ID, location, re.ASCII)
    return bool(is_name) and not is_archive(location) and not Path(location).parent.exists()
