"""Typed settings, read from TOML. `recipes/small.toml` explains each one."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from latentmt.architecture import MAX_POSITIONS, Depth, LatentLayout, RefinerLayout, Shape, most_positions
from latentmt.corpus.prepare import CorpusSettings
from latentmt.errors import LatentMTError
from latentmt.schema import Count, Dropout, Natural, NonNegative, Positive, Share, Size, Switch, from_table
from latentmt.training.records import Table

_BUILT_IN = Path(str(files("latentmt") / "recipes"))


@dataclass(frozen=True)
class Schedule:
    steps: Natural
    share: NonNegative
    batch_tokens: Count
    accumulate: Count
    learning_rate: Positive
    warmup: Natural
    weight_decay: NonNegative


@dataclass(frozen=True)
class TranslationSchedule(Schedule):
    sampled_pieces: Natural
    dropout: Dropout


@dataclass(frozen=True)
class TeacherSettings(TranslationSchedule, Depth):
    pass


@dataclass(frozen=True)
class BaselineSettings(TeacherSettings):
    enabled: Switch


@dataclass(frozen=True)
class LatentSettings(TranslationSchedule, LatentLayout):
    final_kl_budget: NonNegative
    posterior_noise: Share


@dataclass(frozen=True)
class RefinerSettings(Schedule, RefinerLayout):
    enabled: Switch
    delta_steps: Count


@dataclass(frozen=True)
class SubwordSettings:
    size: Size


@dataclass(frozen=True)
class DistilSettings:
    beam: Count
    references: Share
    kept_corpora: Natural


@dataclass(frozen=True)
class ShortlistSettings:
    common: Count
    per_piece: Count


@dataclass(frozen=True)
class NgramSettings:
    enabled: Switch
    most: Count


@dataclass(frozen=True)
class NoLatentSettings:
    enabled: Switch


@dataclass(frozen=True)
class InheritSettings:
    enabled: Switch
    step: Positive
    distil_share: Positive


@dataclass(frozen=True)
class AdaptSettings:
    enabled: Switch
    rate: Positive
    passes: Positive
    dropout: Dropout
    blend: Share
    piece_blend: NonNegative
    ngram_weight: Share


@dataclass(frozen=True)
class Recipe:
    seed: Natural
    precision: Literal["auto", "float32", "bfloat16"]
    gpu_batch_scale: Count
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
    no_latent: NoLatentSettings
    ngrams: NgramSettings
    shortlist: ShortlistSettings
    adapt: AdaptSettings
    inherit: InheritSettings


def load_recipe(name: str, changes: Mapping[str, object], inherited: Table | None = None) -> Recipe:
    """The named recipe, overlaid by what an earlier model fixes and by `changes`."""
    table = _extended(name)
    for layer in (inherited or {}, *map(_nested, changes, changes.values())):
        table = _merged(table, layer)
    recipe = from_table(Recipe, table)
    if recipe.shape.width % (2 * recipe.shape.heads):
        raise LatentMTError("shape.width must be a multiple of twice shape.heads.")
    if most_positions(recipe.corpus.max_pieces, recipe.latent) > MAX_POSITIONS:
        raise LatentMTError(f"Outputs could pass {MAX_POSITIONS} pieces. Lower corpus.max_pieces.")
    if recipe.no_latent.enabled and recipe.latent.output != "ctc":
        raise LatentMTError(
            'The no_latent baseline is a CTC model. Set latent.output="ctc", or leave it out.'
        )
    if recipe.inherit.enabled:
        _check_inheriting(recipe)
    return recipe


def _check_inheriting(recipe: Recipe) -> None:
    needs = {
        'latent.output="ctc"': recipe.latent.output == "ctc",
        "latent.cross_attention=true": recipe.latent.cross_attention,
        "cmlm.enabled=false": not recipe.cmlm.enabled,
        "shallow.enabled=false": not recipe.shallow.enabled,
    }
    if unmet := [need for need, is_met in needs.items() if not is_met]:
        raise LatentMTError(
            f"A student that starts from its teacher's weights needs {unmet[0]}. "
            "Leave that setting as it is, or add --recipe small to train one from nothing."
        )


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
