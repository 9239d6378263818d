"""A model folder, of any released format."""

import zlib
from dataclasses import asdict
from io import BytesIO
from pathlib import Path

import numpy as np

from latentmt.engines.description import Description
from latentmt.engines.ngrams import NGRAMS, Ngrams
from latentmt.engines.shortlist import SHORTLIST, Shortlist
from latentmt.engines.weights import Weights, damaged, quantised_network, read_tensors
from latentmt.engines.words import WORDS, Words
from latentmt.errors import LatentMTError
from latentmt.files import parse_json, write_json
from latentmt.lazy import lazy
from latentmt.schema import from_table
from latentmt.text.languages.rules import References
from latentmt.text.lexicon import Lexicon
from latentmt.text.pipeline import TextPipeline
from latentmt.text.subwords import Subwords

FORMAT = 4
DESCRIPTION = "model.json"
INT8_FILES = {
    "latent": "student.bin",
    "score": "student.bin",
    "teacher": "teacher.bin",
    "shallow": "shallow.bin",
}
GRAPH_CONSTANTS = "graphs.bin"
PACKAGED_MODEL = Path(__file__).parents[1] / "starter"
PACKAGED_NAME = "starter"
PROVENANCE, CARD = "provenance.json", "README.md"


def is_packaged(location: str | Path | None) -> bool:
    return location is None or (str(location) == PACKAGED_NAME and not Path(location).exists())


def is_archive(location: str | Path) -> bool:
    return Path(location).suffix.lower() == ".zip"


class ModelFolder:
    """The model in a model folder, a zip file of one or a finished run; by default, the packaged one."""

    def __init__(self, location: str | Path | None = None) -> None:
        given = PACKAGED_MODEL if is_packaged(location) else Path(location or "")
        self.location = given.absolute()
        is_zipped = is_archive(given) and given.is_file()
        if is_zipped:
            from latentmt.engines.archive import unpacked

            given = unpacked(given, DESCRIPTION)
        path = given if (given / DESCRIPTION).is_file() else given / "model"
        if not (path / DESCRIPTION).is_file():
            if (given / "recipe.json").is_file():
                raise LatentMTError(f"The run {location} is not finished. Run its train command again.")
            cause = f"there is no {DESCRIPTION}" if given.is_dir() else "it is no folder"
            raise LatentMTError(f"{given} is not a model: {cause}. Give a folder that train wrote.")
        self.path = path.absolute()  # files are read when first needed, perhaps from another folder
        self._shown = self.location if is_zipped else self.path  # in messages
        content = (path / DESCRIPTION).read_bytes()
        self.format, self.description, self._checksums = _read_description(content, self._shown / DESCRIPTION)
        self.fingerprint = zlib.crc32(content)

    def read(self, name: str) -> bytes:
        """One of the model's files, if it is whole."""
        path = self.path / name
        if not path.is_file() or zlib.crc32(data := path.read_bytes()) != self._checksums.get(name):
            fault = "damaged" if path.is_file() else "missing"
            raise LatentMTError(
                f"{self._shown / name} is {fault}. Restore the model from a copy, or train it again."
            )
        return data

    def file(self, name: str) -> Path:
        """The path of one of the model's files, once it is known to be whole."""
        self.read(name)
        return self.path / name

    @property
    def listed(self) -> list[str]:
        """The names of the files that `model.json` vouches for. Optional ones may be missing."""
        return [name for name in self._checksums if Path(name).name == name]

    def subwords(self) -> Subwords:
        path, shown = self.file("subwords.model"), self._shown / "subwords.model"
        try:
            subwords = Subwords(path)
        except RuntimeError:
            raise damaged(shown, "SentencePiece cannot read it") from None
        if len(subwords) != self.description.pieces:
            raise damaged(
                shown, f"It has {len(subwords)} pieces, and {DESCRIPTION} gives {self.description.pieces}"
            )
        return subwords

    def pipeline(self, references: References | None = None) -> TextPipeline:
        description = self.description
        languages = description.source_language, description.target_language
        subwords = self.subwords()
        lexicon = Lexicon(self.file("casing.txt"), subwords, description.source_language)
        limit, needs_stops = description.max_pieces, description.needs_stops
        return TextPipeline(subwords, lexicon, *languages, limit, self.translations, needs_stops, references)

    def translations(self, piece: int) -> list[int]:
        return self.shortlist.per_piece[piece].tolist()

    @lazy
    def shortlist(self) -> Shortlist:
        stored = self._tensors(SHORTLIST) if self.format > 1 else self._arrays("shortlist.npz")
        return Shortlist.load(stored, self.description.pieces)

    def ngrams(self) -> Ngrams:
        return Ngrams.load(self._tensors(NGRAMS), self.description.pieces)

    def words(self) -> Words:
        """Empty if the search charges nothing for an unknown word, as before format 4."""
        search, pieces = self.description.search, self.description.pieces
        return (
            Words.load(self._tensors(WORDS), pieces) if search and search.word_cost else Words.empty(pieces)
        )

    def has_float_weights(self, network: str) -> bool:
        return (self.path / f"{network}.safetensors").is_file()

    def float_weights(self, network: str) -> Path:
        """The file of a network's weights in half precision, which a model need not have."""
        if not self.has_float_weights(network):
            raise LatentMTError(
                f"This needs the {network} network's PyTorch weights, and {self._shown} has none. "
                "A run keeps them, and the packaged model's are in the checkout's models/starter-en-de."
            )
        return self.file(f"{network}.safetensors")

    def has_int8_weights(self, network: str) -> bool:
        """In format 1 only the graphs know their places, so they are made again from PyTorch's."""
        is_stored = self.format > 1 or self.has_float_weights(network)
        return is_stored and network in INT8_FILES and getattr(self.description, network) is not None

    def has_weights(self, network: str) -> bool:
        """Of either kind, as PyTorch can use."""
        return self.has_float_weights(network) or self.has_int8_weights(network)

    def int8_weights(self, network: str) -> Weights:
        if self.format > 1:
            return self._tensors(INT8_FILES[network]).within(network)
        halves = self._tensors(self.float_weights(network).name)
        return Weights(halves.path, quantised_network(halves.tensors))

    def _tensors(self, name: str) -> Weights:
        return Weights(self._shown / name, read_tensors(self.read(name), self._shown / name))

    def _arrays(self, name: str) -> Weights:
        data = self.read(name)
        try:
            return Weights(self._shown / name, dict(np.load(BytesIO(data))))
        except Exception:  # NumPy passes on whatever its zip and header readers raise
            raise damaged(self._shown / name, "NumPy cannot read it") from None


def write_description(folder: Path, description: Description) -> None:
    """Describe the model whose other files are in `folder`."""
    files = sorted(
        path for path in folder.iterdir() if path.name not in (DESCRIPTION, CARD)
    )  # people edit a card
    checksums = {path.name: zlib.crc32(path.read_bytes()) for path in files}
    write_json(folder / DESCRIPTION, {"format": FORMAT, **asdict(description), "crc32": checksums})


def _read_description(content: bytes, path: Path) -> tuple[int, Description, dict[str, int]]:
    table = parse_json(content, path)
    version = table.pop("format", None) if isinstance(table, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise LatentMTError(
            f"{path} has format {version}, and this release reads up to {FORMAT}. Upgrade latentmt."
        )
    try:
        if not isinstance(version, int) or version < 1:
            raise LatentMTError("It names no known format.")
        if not isinstance(checksums := table.pop("crc32", None), dict):
            raise LatentMTError("It has no checksums.")
        description = from_table(Description, table)
        description.check()
    except LatentMTError as error:
        raise LatentMTError(f"{path} is damaged. {error} Restore it from a copy.") from None
    return int(version), description, checksums
