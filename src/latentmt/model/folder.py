"""A model folder: finding it, and reading its files once they are known to be whole."""

import re
import zlib
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from latentmt.errors import LatentMTError
from latentmt.files import parse_json, write_json
from latentmt.lazy import lazy
from latentmt.model.description import Description
from latentmt.model.design import VocabularyLayout
from latentmt.model.file_names import (
    CARD,
    DESCRIPTION,
    FIREFOX_WEIGHTS,
    INT8_FILES,
    PROVENANCE,
    half_precision_file,
)
from latentmt.model.ngrams import NGRAMS, Ngrams
from latentmt.model.preview import PREVIEW, Preview
from latentmt.model.shortlist import SHORTLIST, Shortlist
from latentmt.model.weights import Weights, damaged, read_tensors
from latentmt.model.words import WORDS, Words
from latentmt.schema import from_table
from latentmt.text.subwords import Subwords

if TYPE_CHECKING:
    from latentmt.model.vocabulary_files import ImportedVocabulary, Vocabularies

FORMAT = 5
PACKAGED_MODEL = Path(__file__).parents[1] / "starter"
PACKAGED_NAME = "starter"
_HUB_ID = r"[A-Za-z0-9][\w.-]*/[\w.-]+"
_MOST_NAMED = 3  # of the settings that cannot be followed


def is_packaged(location: str | Path | None) -> bool:
    return location is None or (str(location) == PACKAGED_NAME and not Path(location).exists())


def is_archive(location: str | Path) -> bool:
    return Path(location).suffix.lower() == ".zip"


def is_firefox(location: str | Path) -> bool:
    """Whether it is a folder of the files of one of Firefox's models."""
    path = Path(location)
    is_described = (path / DESCRIPTION).is_file() or (path / "config.json").is_file()
    return not is_described and path.is_dir() and any(path.glob(f"{FIREFOX_WEIGHTS}*"))


def is_foreign(location: str | Path) -> bool:
    """Whether it needs importing: a hub id, or a folder of transformers' or Firefox's files."""
    if (path := Path(location)).is_dir():
        return (path / "config.json").is_file() or is_firefox(path)
    # What starts with a folder that exists is a path, however mistyped its end.
    is_name = isinstance(location, str) and re.fullmatch(_HUB_ID, location, re.ASCII)
    return bool(is_name) and not is_archive(location) and not path.parent.exists()


class ModelFolder:
    """The model in a model folder, a zip file of one or a finished run; by default, the packaged one."""

    def __init__(self, location: str | Path | None = None) -> None:
        given = PACKAGED_MODEL if is_packaged(location) else Path(location or "")
        self.location = given.absolute()
        is_zipped = is_archive(given) and given.is_file()
        if is_zipped:
            from latentmt.model.archive import unpacked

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
        version, self.description, self._checksums = read_description(content, self._shown / DESCRIPTION)
        self.fingerprint = zlib.crc32(content)
        if unsupported := self.description.unsupported():
            more = " and more" * (len(unsupported) > _MOST_NAMED)
            raise LatentMTError(
                f"{self._shown} is a kind of model that this release cannot run: it has "
                f"{', '.join(unsupported[:_MOST_NAMED])}{more}. Upgrade latentmt, or choose another model."
            )
        self._files: dict[str, Callable[[], bytes]] = {
            name: partial(self._stored, name) for name in self._checksums if Path(name).name == name
        }
        if version < FORMAT:
            from latentmt.model.migration import migrated_files

            self._files = migrated_files(version, self._files, self.description, self.path, self._stored)

    def read(self, name: str) -> bytes:
        """One of the model's files, if it is whole."""
        return self._files[name]() if name in self._files else self._stored(name)

    def _stored(self, name: str) -> bytes:
        path = self.path / name
        if path.is_file() and zlib.crc32(data := path.read_bytes()) == self._checksums.get(name):
            return data
        fault = "damaged" if path.is_file() else "missing"
        remedy = (
            "delete it and import or install it again" if self.description.is_imported else "train it again"
        )
        raise LatentMTError(f"{self._shown / name} is {fault}. Restore the model from a copy, or {remedy}.")

    def file(self, name: str) -> Path:
        """The path of a file that a library opens itself, once it is known to be whole."""
        self._stored(name)
        return self.path / name

    @property
    def listed(self) -> list[str]:
        """The names of the files that `model.json` vouches for, less the optional ones that are gone."""
        return [
            name for name in self._files if not name.endswith(".safetensors") or (self.path / name).is_file()
        ]

    def provenance(self) -> dict[str, Any]:
        """What the model was made from, for its card."""
        if PROVENANCE not in self._files:
            return {}
        return parse_json(self.read(PROVENANCE), self._shown / PROVENANCE)

    def subwords(self) -> Subwords:
        name = self.description.target_vocabulary.file
        path, shown = self.file(name), self._shown / name
        try:
            subwords = Subwords(path)
        except RuntimeError:
            raise damaged(shown, "SentencePiece cannot read it") from None
        if len(subwords) != self.description.pieces:
            raise damaged(
                shown, f"It has {len(subwords)} pieces, and {DESCRIPTION} gives {self.description.pieces}"
            )
        return subwords

    @lazy
    def vocabularies(self) -> "Vocabularies":
        """Those of an imported model, which have no slots."""
        from latentmt.model.vocabulary_files import Vocabularies

        layouts = self.description.source_vocabulary, self.description.target_vocabulary
        opened = {layout: self._vocabulary(layout) for layout in {*layouts}}
        return Vocabularies.of(opened[layouts[0]], opened[layouts[1]], self.description.design)

    def _vocabulary(self, layout: VocabularyLayout) -> "ImportedVocabulary":
        from latentmt.model.vocabulary_files import ImportedVocabulary, sentencepiece_of

        processor = sentencepiece_of(self.read(layout.file), self._shown / layout.file)
        shown = self._shown / (layout.numbering or layout.file)
        numbers = parse_json(self.read(layout.numbering), shown) if layout.numbering else None
        if layout.numbering and not isinstance(numbers, dict):
            raise damaged(shown, "It holds no JSON object")
        rows = [len(processor) - 1] if numbers is None else numbers.values()
        if not all(type(row) is int and 0 <= row < layout.pieces for row in rows):
            raise damaged(shown, f"It has pieces beyond the {layout.pieces} that {DESCRIPTION} gives")
        return ImportedVocabulary(processor, layout, numbers)

    def translations(self, piece: int) -> list[int]:
        return self.shortlist.per_piece[piece].tolist()

    @lazy
    def shortlist(self) -> Shortlist:
        source, target = self.description.source_vocabulary, self.description.target_vocabulary
        return Shortlist.load(self._tensors(SHORTLIST), source.pieces, target.pieces)

    @property
    def has_shortlist(self) -> bool:
        return SHORTLIST in self._files

    def preview(self, network: str) -> Preview | None:
        """Of the network's output layer, if the model has one."""
        stored = self._tensors(PREVIEW) if PREVIEW in self._files else None
        if stored is None or f"{network}.table" not in stored.tensors:
            return None
        return Preview.load(stored.within(network), self.description.pieces, self.description.shape.width)

    def ngrams(self) -> Ngrams:
        return Ngrams.load(self._tensors(NGRAMS), self.description.pieces)

    def words(self) -> Words:
        """Empty if the search charges nothing for an unknown word."""
        search, pieces = self.description.search, self.description.pieces
        return (
            Words.load(self._tensors(WORDS), pieces) if search and search.word_cost else Words.empty(pieces)
        )

    def has_float_weights(self, network: str) -> bool:
        return (self.path / half_precision_file(network)).is_file()

    def float_weights(self, network: str) -> Path:
        """The file of a network's weights in half precision, which a model need not have."""
        if not self.has_float_weights(network):
            raise LatentMTError(
                f"This needs the {network} network's PyTorch weights, and {self._shown} has none. "
                "The run that trained it keeps them."
            )
        return self.file(half_precision_file(network))

    def has_int8_weights(self, network: str) -> bool:
        return INT8_FILES.get(network) in self._files and getattr(self.description, network) is not None

    def has_weights(self, network: str) -> bool:
        """Of either kind, as PyTorch can use."""
        return self.has_float_weights(network) or self.has_int8_weights(network)

    def int8_weights(self, network: str) -> Weights:
        return self.int8_file(network).within(network)

    def int8_file(self, network: str) -> Weights:
        """All that the network's file holds, each network under its name."""
        return self._tensors(INT8_FILES[network])

    def _tensors(self, name: str) -> Weights:
        return Weights(self._shown / name, read_tensors(self.read(name), self._shown / name))


def write_description(folder: Path, description: Description) -> None:
    """Describe the model whose other files are in `folder`."""
    files = sorted(
        path for path in folder.iterdir() if path.name not in (DESCRIPTION, CARD)
    )  # people edit a card
    checksums = {path.name: zlib.crc32(path.read_bytes()) for path in files}
    write_json(folder / DESCRIPTION, {"format": FORMAT, **asdict(description), "crc32": checksums})


def read_description(content: bytes, path: Path) -> tuple[int, Description, dict[str, int]]:
    """The format, the description and the checksums in a `model.json`."""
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
        if version < FORMAT:
            from latentmt.model.migration import migrated_table

            table = migrated_table(table)
        description = from_table(Description, table)
        description.check()
    except LatentMTError as error:
        raise LatentMTError(f"{path} is damaged. {error} Restore it from a copy.") from None
    return int(version), description, checksums
