"""`export`: a model to hand on, with what translating needs and a card."""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from latentmt.errors import LatentMTError
from latentmt.exporting.card import model_card
from latentmt.files import resolved, write_json, write_text, written_aside
from latentmt.model.archive import write_archive
from latentmt.model.file_names import CARD, INT8_FILES, PROVENANCE, half_precision_file
from latentmt.model.folder import ModelFolder, is_archive, write_description


def hand_over(location: str | Path | None, output: Path, licence: str | None) -> Path:
    model, output = ModelFolder(location), resolved(output)
    if output.exists() and (is_archive(output) or not output.is_dir() or any(output.iterdir())):
        raise LatentMTError(f"{output} exists already. Delete it, or give -o a new name.")
    output.parent.mkdir(parents=True, exist_ok=True)
    with written_aside(output, flushed=True) as aside:
        if is_archive(output):
            with TemporaryDirectory() as scratch:
                _write(model, Path(scratch), licence)
                write_archive(Path(scratch), aside)
        else:
            aside.mkdir()
            _write(model, aside, licence)
    return output


def _write(model: ModelFolder, folder: Path, licence: str | None) -> None:
    for name in model.listed:
        if not name.endswith(".safetensors") and name != INT8_FILES["shallow"]:
            (folder / name).write_bytes(model.read(name))
    description = replace(model.description, cmlm=None, shallow=None)
    if model.has_float_weights("energy"):  # it has no other kind
        shutil.copyfile(model.float_weights("energy"), folder / half_precision_file("energy"))
    else:
        description = replace(description, energy=None)
    provenance = model.provenance() | ({"licence": licence} if licence else {})
    write_json(folder / PROVENANCE, provenance)
    write_text(folder / CARD, model_card(description, provenance))
    write_description(folder, description)
