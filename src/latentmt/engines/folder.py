"""A model folder and its description, `model.json`."""

import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from latentmt.architecture import Depth, LatentLayout, RefinerLayout, Shape
from latentmt.errors import LatentMTError
from latentmt.files import read_json, write_json
from latentmt.schema import from_table
from latentmt.text.pipeline import TextPipeline
from latentmt.text.subwords import Subwords

FORMAT = 1
DESCRIPTION = "model.json"
STUDENT_WEIGHTS, TEACHER_WEIGHTS = "student.bin", "teacher.bin"
PACKAGED_MODEL = Path(__file__).parents[1] / "starter"


@dataclass(frozen=True)
class Description:
    source_language: str
    target_language: str
    pieces: int
    max_pieces: int
    shape: Shape
    teacher: Depth
    latent: LatentLayout
    score: RefinerLayout | None
    energy: RefinerLayout | None
    cmlm: Depth | None
    shallow: Depth | None
    blank_penalty: float = 0.0  # taken from the blank's logit, because CTC's likeliest path drops words
    default_refinement: Literal["none", "delta", "score"] = "none"
    unrefined_temperature: float = 1.0
    refined_temperature: float = 1.0  # refinement draws samples together, so they may start further apart

    def temperature(self, refinement: str) -> float:
        return self.unrefined_temperature if refinement == "none" else self.refined_temperature

    @property
    def refinements(self) -> list[str]:
        return ["none", "delta", *(name for name in ("energy", "score") if getattr(self, name))]


class ModelFolder:
    """The model in a model folder or a finished run; by default, the one in the package."""

    def __init__(self, location: str | Path | None = None) -> None:
        self.location = PACKAGED_MODEL if location is None else Path(location)
        self.path = self.location if (self.location / DESCRIPTION).is_file() else self.location / "model"
        if not (self.path / DESCRIPTION).is_file():
            if (self.location / "recipe.json").is_file():
                raise LatentMTError(f"The run {location} is not finished. Run its train command again.")
            raise LatentMTError(
                f"{self.location} is not a model: there is no {DESCRIPTION}. Give a folder that train wrote."
            )
        self.path = self.path.absolute()  # files are read when first needed, perhaps from another folder
        self.description, self._checksums = _read_description(self.path / DESCRIPTION)
        self.fingerprint = _checksum(self.path / DESCRIPTION)

    def file(self, name: str) -> Path:
        """The path of one of the model's files, once it is known to be whole."""
        path = self.path / name
        if not path.is_file() or _checksum(path) != self._checksums.get(name):
            fault = "damaged" if path.is_file() else "missing"
            raise LatentMTError(f"{path} is {fault}. Restore the model from a copy, or train it again.")
        return path

    def subwords(self) -> Subwords:
        return Subwords(self.file("subwords.model"))

    def pipeline(self) -> TextPipeline:
        description = self.description
        languages = description.source_language, description.target_language
        return TextPipeline(self.subwords(), self.file("casing.txt"), *languages, description.max_pieces)

    def has_weights(self, network: str) -> bool:
        return (self.path / f"{network}.safetensors").is_file()

    def weights(self, network: str) -> Path:
        """The file from which PyTorch loads a network."""
        if not self.has_weights(network):
            raise LatentMTError(
                f"This needs the {network} network's PyTorch weights, and {self.path} has none. "
                "The packaged model's are in the checkout: give models/starter-en-de as the model."
            )
        return self.file(f"{network}.safetensors")


def write_description(folder: Path, description: Description) -> None:
    """Describe the model whose other files are in `folder`."""
    checksums = {path.name: _checksum(path) for path in sorted(folder.iterdir()) if path.name != DESCRIPTION}
    write_json(folder / DESCRIPTION, {"format": FORMAT, **asdict(description), "crc32": checksums})


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())


def _read_description(path: Path) -> tuple[Description, dict[str, int]]:
    table = read_json(path)
    version = table.pop("format", None) if isinstance(table, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise LatentMTError(
            f"{path} has format {version}, and this release reads {FORMAT}. Upgrade latentmt."
        )
    try:
        if version != FORMAT:
            raise LatentMTError("It names no known format.")
        if not isinstance(checksums := table.pop("crc32", None), dict):
            raise LatentMTError("It has no checksums.")
        return from_table(Description, table), checksums
    except LatentMTError as error:
        raise LatentMTError(f"{path} is damaged. {error} Restore it from a copy.") from None
