"""Typed settings, read from TOML. `recipes/small.toml` explains each one."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from latentmt.architecture import MAX_POSITIONS, Depth, LatentLayout, RefinerLayout, Shape, most_positions
from latentmt.corpus.prepare import CorpusSettings
from latentmt.errors import LatentMTError
from latentmt.schema import from_table

Table = dict[str, Any]
_BUILT_IN = Path(str(files("latentmt") / "recipes"))


@dataclass(frozen=True)
class Schedule:
    steps: int
    share: float
    batch_tokens: int
    accumulate: int
    learning_rate: float
    warmup: int
    weight_decay: float


@dataclass(frozen=True)
class TranslationSchedule(Schedule):
    sampled_pieces: int
    dropout: float


@dataclass(frozen=True)
class TeacherSettings(TranslationSchedule, Depth):
    pass


@dataclass(frozen=True)
class BaselineSettings(TeacherSettings):
    enabled: bool


@dataclass(frozen=True)
class LatentSettings(TranslationSchedule, LatentLayout):
    final_kl_budget: float
    posterior_noise: float


@dataclass(frozen=True)
class RefinerSettings(Schedule, RefinerLayout):
    enabled: bool
    delta_steps: int


@dataclass(frozen=True)
class SubwordSettings:
    size: int


@dataclass(frozen=True)
class DistilSettings:
    beam: int
    references: float


@dataclass(frozen=True)
class ShortlistSettings:
    common: int
    per_piece: int


@dataclass(frozen=True)
class NgramSettings:
    enabled: bool
    most: int


@dataclass(frozen=True)
class Recipe:
    seed: int
    precision: Literal["auto", "float32", "bfloat16"]
    corpus: CorpusSettings
    subwords: SubwordSettings
    shape: Shape
    teacher: TeacherSettings
    distil: DistilSettings
    latent: LatentSettings
    score: RefinerSettings
    energy: RefinerSettings
    cmlm: BaselineSettings
    shallow: BaselineSettings
    ngrams: NgramSettings
    shortlist: ShortlistSettings


def load_recipe(name: str, changes: Mapping[str, object], inherited: Table | None = None) -> Recipe:
    """The named recipe, overlaid by what an earlier model fixes and by `changes`."""
    table = _extended(name)
    for layer in (inherited or {}, *map(_nested, changes, changes.values())):
        table = _merged(table, layer)
    recipe = from_table(Recipe, table)
    _check_ranges(table)
    if recipe.shape.width % (2 * recipe.shape.heads):
        raise LatentMTError("shape.width must be a multiple of twice shape.heads.")
    if most_positions(recipe.corpus.max_pieces, recipe.latent) > MAX_POSITIONS:
        raise LatentMTError(f"Outputs could pass {MAX_POSITIONS} pieces. Lower corpus.max_pieces.")
    if recipe.subwords.size > 1 << 16:
        raise LatentMTError(f"subwords.size can be {1 << 16} at most.")
    return recipe


def _extended(name: str) -> Table:
    table = _read(path := _locate(name))
    if path == _BUILT_IN / "small.toml":
        return table
    if (parent := table.pop("extends", "small")) not in [path.stem for path in _BUILT_IN.glob("*.toml")]:
        raise LatentMTError(f"In {path}, extends must name a built-in recipe, not {parent!r}.")
    return _merged(_extended(parent), table)


def _locate(name: str) -> Path:
    built_in = {path.stem: path for path in sorted(_BUILT_IN.glob("*.toml"))}
    path = built_in.get(name, Path(name))
    if not path.is_file():
        raise LatentMTError(
            f"There is no recipe {name!r}. Give a TOML file, or one of: {', '.join(built_in)}."
        )
    return path


def _read(path: Path) -> Table:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise LatentMTError(f"{path} is not TOML in UTF-8: {error}.") from None


def _nested(key: str, value: Any) -> Table:
    section, dot, rest = key.partition(".")
    return {section: _nested(rest, value) if dot else value}


def _merged(base: Table, changes: Table) -> Table:
    return base | {
        key: _merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in changes.items()
    }


_SHARES = {"dropout", "posterior_noise", "references", "slot_share"}
_MAY_BE_ZERO = _SHARES | {"seed", "steps", "share", "warmup", "weight_decay", "sampled_pieces"}
_MAY_BE_ZERO |= {"single_words", "final_kl_budget"}


def _check_ranges(table: Table, prefix: str = "") -> None:
    for key, value in table.items():
        if isinstance(value, dict):
            _check_ranges(value, f"{key}.")
        elif not isinstance(value, bool | str):
            if not (0 < value < math.inf or (value == 0 and key in _MAY_BE_ZERO)):
                least = "0 or more" if key in _MAY_BE_ZERO else "above 0"
                raise LatentMTError(f"The setting {prefix}{key} must be {least}, not {value}.")
            if (key in _SHARES and value > 1) or (key == "dropout" and value == 1):
                raise LatentMTError(f"The setting {prefix}{key} is a share, and cannot be {value}.")
