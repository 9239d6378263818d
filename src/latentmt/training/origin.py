"""The earlier work that a run starts from: `--init MODEL` or `--teacher RUN`."""

from dataclasses import asdict, dataclass
from pathlib import Path

from latentmt.corpus.cleaning import fingerprint
from latentmt.engines.folder import DESCRIPTION, ModelFolder
from latentmt.errors import LatentMTError
from latentmt.files import read_json
from latentmt.training.checkpoints import WEIGHTS
from latentmt.training.stages import Table, is_finished, read_record

_NETWORKS = ("teacher", "latent", "score", "energy", "cmlm", "shallow")


@dataclass(frozen=True)
class Origin:
    languages: tuple[str, str]
    vocabulary: Path  # the folder that holds it
    weights: dict[str, Path]
    settings: Table  # the part of a recipe that the weights fix
    run: Path | None = None  # whose stages may be copied

    @property
    def fingerprint(self) -> int:
        return fingerprint(b"".join(path.read_bytes() for path in self.weights.values()))


def is_own_folder(location: str) -> bool:
    return any((Path(location) / name).is_file() for name in (DESCRIPTION, "recipe.json"))


def initial_model(location: str | Path) -> Origin:
    model = ModelFolder(location)
    description = asdict(model.description)
    names = [name for name in _NETWORKS if name in ("teacher", "latent") or model.has_float_weights(name)]
    settings = {name: description[name] for name in ("shape", *names)}
    settings |= {
        "subwords": {"size": description["pieces"]},
        "corpus": {"max_pieces": description["max_pieces"]},
    }
    languages = description["source_language"], description["target_language"]
    return Origin(languages, model.path, {name: model.float_weights(name) for name in names}, settings)


def reused_teacher(location: str) -> Origin:
    run = Path(location)
    if (run / DESCRIPTION).is_file():
        model = initial_model(run)
        settings = {name: model.settings[name] for name in ("shape", "teacher", "subwords", "corpus")}
        return Origin(model.languages, model.vocabulary, {"teacher": model.weights["teacher"]}, settings)
    if not is_finished(run / "teacher"):
        raise LatentMTError(f"The run {run} has no finished teacher. Run its train command again first.")
    recipe, corpus = read_json(run / "recipe.json"), read_record(run / "corpus")["settings"]
    settings = {name: recipe[name] for name in ("shape", "teacher", "subwords", "corpus", "distil")}
    weights = {"teacher": run / "teacher" / WEIGHTS}
    return Origin((corpus["--from"], corpus["--to"]), run / "corpus", weights, settings, run)
