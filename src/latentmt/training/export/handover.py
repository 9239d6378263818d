"""`export`: a model to hand on, with what translating needs and a card. Only format 1 needs PyTorch."""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from latentmt.engines.archive import write_archive
from latentmt.engines.folder import CARD, INT8_FILES, PROVENANCE, ModelFolder, is_archive, write_description
from latentmt.errors import LatentMTError, require_extra
from latentmt.files import resolved, write_json, write_text, written_aside
from latentmt.training.export.card import model_card
from latentmt.training.export.provenance import model_provenance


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
    if model.format == 1:
        _upgrade(model, folder)
    else:
        for name in model.listed:
            if not name.endswith(".safetensors") and name != INT8_FILES["shallow"]:
                shutil.copyfile(model.file(name), folder / name)
    description = replace(model.description, cmlm=None, shallow=None)
    if model.has_float_weights("energy"):  # it has no other kind
        shutil.copyfile(model.float_weights("energy"), folder / "energy.safetensors")
    else:
        description = replace(description, energy=None)
    provenance = model_provenance(model) | ({"licence": licence} if licence else {})
    write_json(folder / PROVENANCE, provenance)
    write_text(folder / CARD, model_card(description, provenance))
    write_description(folder, description)


def _upgrade(model: ModelFolder, folder: Path) -> None:
    require_extra("train", "Upgrading a model of format 1", "torch", "safetensors", "onnx")
    from latentmt.engines.networks import load_network
    from latentmt.training.export.model import write_for_engines

    description = model.description
    names = [name for name in ("teacher", "latent", "score") if getattr(description, name)]
    networks = {name: load_network(name, description, model.float_weights(name)) for name in names}
    for name in ("subwords.model", "casing.txt"):
        shutil.copyfile(model.file(name), folder / name)
    write_for_engines(folder, networks, model.shortlist, description)
