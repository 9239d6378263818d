"""The earlier work that a run starts from: `--init MODEL` or `--teacher RUN`."""

from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from latentmt.corpus.cleaning import fingerprint
from latentmt.corpus.vocabulary import SUBWORDS
from latentmt.decoding.previewing import add_previews
from latentmt.engines.torch_networks import load_weights, open_network
from latentmt.errors import LatentMTError
from latentmt.files import read_json
from latentmt.model.file_names import DESCRIPTION, INT8_FILES
from latentmt.model.folder import ModelFolder, is_archive, is_packaged
from latentmt.model.importers.cache import imported
from latentmt.networks.transformer import EncoderDecoder
from latentmt.text.subwords import Subwords
from latentmt.training.checkpoints import WEIGHTS
from latentmt.training.data import Data
from latentmt.training.records import Table, is_finished, read_record
from latentmt.training.respelling import respelt
from latentmt.translator.opening import check_languages

_NETWORKS = ("teacher", "latent", "score", "energy", "cmlm", "shallow")
_TYPED_SHARE = 0.15


@dataclass(frozen=True)
class Origin:
    languages: tuple[str, str]
    vocabulary: Path  # the folder that holds it
    networks: list[str]  # those that go on
    fingerprint: int  # of their weights
    settings: Table  # the part of a recipe that their weights fix
    model: ModelFolder | None = None
    run: Path | None = None  # whose stages may be copied

    @property
    def initial(self) -> ModelFolder | None:
        """The model, if it was given with `--init`."""
        return self.model if "latent" in self.networks else None

    def load(self, name: str, network: nn.Module, pieces: list[str], learnt: Tensor | None) -> None:
        """Into a network whose `pieces` need not be the origin's. `learnt` is a trained table of them."""
        own = Subwords(self.vocabulary / SUBWORDS).pieces
        if own != pieces and isinstance(network, EncoderDecoder):
            width = network.embedding.table.shape[1]
            network.embedding.table = nn.Parameter(torch.empty(len(own), width))
            self._load(name, network)
            table = respelt(network.embedding.table.detach(), own, pieces, learnt)
            network.embedding.table = nn.Parameter(table)
        else:
            self._load(name, network)

    def _load(self, name: str, network: nn.Module) -> None:
        if self.run:
            load_weights(network, self.run / name / WEIGHTS)
        else:
            assert self.model is not None
            network.load_state_dict(open_network(self.model, name).state_dict())


def is_ours(location: str) -> bool:
    """Whether it names a model or a run that latentmt trained from nothing, and not a pretrained model."""
    if (Path(location) / "recipe.json").is_file():
        return not has_inherited(Path(location))
    return _is_model_folder(location) and not ModelFolder(location).description.is_imported


def has_inherited(run: Path) -> bool:
    return bool(read_json(run / "recipe.json").get("inherit", {}).get("enabled"))


def _is_model_folder(location: str) -> bool:
    is_folder = any((Path(location) / name).is_file() for name in (DESCRIPTION, "recipe.json"))
    return is_folder or is_packaged(location) or is_archive(location)


def pretrained_model(name: str, data: Data) -> ModelFolder:
    """On our kernels. Raises `BeyondKernels` for one that they cannot hold."""
    languages = data.source_language, data.target_language
    model = ModelFolder(name if _is_model_folder(name) else imported(name, *languages, add_previews))
    check_languages(name, (model.description.source_language, model.description.target_language), languages)
    if model.description.latent:
        raise LatentMTError(f"{name} has a student already. Give --teacher the model that it started from.")
    return model


def initial_model(location: str | Path) -> Origin:
    model = ModelFolder(location)
    model.description.require_student()
    if model.description.is_imported:
        raise LatentMTError(
            f"{location} started from a pretrained model, and --init cannot fine-tune such a one. "
            "Train a new student with --teacher, and add your text to --train."
        )
    names = [name for name in _NETWORKS if name in ("teacher", "latent") or model.has_weights(name)]
    return _from_model(model, names)


def adapting_settings(origin: Origin) -> Table:
    """Fine-tuning is too short to make a refiner from nothing, and shows labels as they are typed."""
    missing = {f"{name}.enabled": False for name in ("score", "energy") if name not in origin.networks}
    assert origin.initial is not None
    return missing | ({} if origin.initial.description.needs_stops else {"corpus.typed_share": _TYPED_SHARE})


def reused_teacher(location: str) -> Origin:
    run = Path(location)
    if not (run / "recipe.json").is_file():
        return _from_model(ModelFolder(location), ["teacher"])
    if not is_finished(run / "teacher"):
        raise LatentMTError(f"The run {run} has no finished teacher. Run its train command again first.")
    recipe, corpus = read_json(run / "recipe.json"), read_record(run / "corpus")["settings"]
    settings = {name: recipe[name] for name in ("shape", "teacher", "subwords", "corpus", "distil")}
    languages, weights = (corpus["--from"], corpus["--to"]), (run / "teacher" / WEIGHTS).read_bytes()
    return Origin(languages, run / "corpus", ["teacher"], fingerprint(weights), settings, run=run)


def _from_model(model: ModelFolder, names: list[str]) -> Origin:
    description = asdict(model.description)
    settings = {name: description[name] for name in ("shape", *names)}
    settings |= {
        "subwords": {"size": model.description.pieces},
        "corpus": {"max_pieces": description["max_pieces"]},
    }
    files = [
        INT8_FILES[name]
        if model.has_int8_weights(name) and not model.has_float_weights(name)
        else model.float_weights(name).name
        for name in names
    ]
    languages = description["source_language"], description["target_language"]
    return Origin(
        languages, model.path, names, fingerprint(b"".join(map(model.read, files))), settings, model
    )
