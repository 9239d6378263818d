"""Opening a model of any kind: ours, a pretrained one, or two that meet in English."""

from pathlib import Path

from latentmt.errors import LatentMTError
from latentmt.model.choosing import choose_models
from latentmt.model.folder import ModelFolder, is_foreign
from latentmt.model.pairs import PIVOT, Pair, serves
from latentmt.model.store import installed_as
from latentmt.translator.own_model import OwnModel
from latentmt.translator.route import Location, Model
from latentmt.translator.student_backend import EngineName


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
    location = installed_as(location) or location
    if is_foreign(location):
        from latentmt.translator.pretrained import open_foreign

        return open_foreign(str(location), *languages, engine, threads, device)
    model = _open_folder(ModelFolder(location), engine, threads, device)
    check_languages(location, model.languages, languages)
    return model


def check_languages(name: str | Path, own: tuple[str, str], wanted: tuple[str | None, str | None]) -> None:
    if not all(not language or serves(one, language) for one, language in zip(own, wanted, strict=True)):
        raise LatentMTError(
            f"{name} translates only {own[0]} to {own[1]}. "
            "Name another model, or none: --from and --to then choose one."
        )


def _open_folder(folder: ModelFolder, engine: EngineName | None, threads: int, device: str) -> Model:
    if engine == "ctranslate2":
        raise LatentMTError(
            "CTranslate2 runs only a hub model, or a folder that transformers saved. Leave out the engine."
        )
    if folder.description.design.shares_encoder:
        from latentmt.translator.inherited_model import InheritedModel

        return InheritedModel(folder, engine, threads, device)
    if folder.description.is_imported:
        from latentmt.translator.pretrained import open_imported

        return open_imported(folder, folder.location, engine, threads, device)
    return OwnModel(folder, engine, threads, device)
