"""Opening a model of either kind: ours, or a pretrained one."""

import re
from pathlib import Path

from latentmt.errors import LatentMTError
from latentmt.model.folder import ModelFolder, is_archive
from latentmt.text.languages import same_language
from latentmt.translator.own_model import OwnModel
from latentmt.translator.route import Model
from latentmt.translator.student_backend import EngineName

_HUB_ID = r"[A-Za-z0-9][\w.-]*/[\w.-]+"


def open_model(
    location: str | Path | None,
    languages: tuple[str | None, str | None],
    engine: EngineName | None,
    threads: int,
    device: str,
) -> Model:
    if location is not None and (_is_hub_id(location) or (Path(location) / "config.json").is_file()):
        from latentmt.translator.pretrained import Pretrained

        if engine:
            raise LatentMTError(f"{location} runs on CTranslate2. Leave out the engine.")
        return Pretrained(str(location), *languages, threads, device)
    model = OwnModel(ModelFolder(location), engine, threads, device)
    if not all(
        not wanted or same_language(wanted, own)
        for wanted, own in zip(languages, model.languages, strict=True)
    ):
        source, target = model.languages
        raise LatentMTError(
            f"{location or 'The packaged model'} translates only {source} to {target}. Choose another model."
        )
    return model


def _is_hub_id(location: str | Path) -> bool:
    """What starts with a folder that exists is a path, however mistyped its end."""
    is_name = isinstance(location, str) and re.fullmatch(_HUB_ID, location, re.ASCII)
    return bool(is_name) and not is_archive(location) and not Path(location).parent.exists()
