"""Lets the command that began a run under an earlier release resume it. Nothing else knows of such runs."""

from pathlib import Path
from typing import Any

from latentmt.files import read_json

# Settings that earlier releases did not have, with the values that do what those releases did.
_LATER_SETTINGS = {
    "corpus.typed_share": 0.0,
    "corpus.balance": 0.0,
    "corpus.phrase_copies": 0,
    "distil.kept_corpora": 0,
}
_FORMER_DEFAULTS = {"shallow.steps": 2000}
_FORMER_ADAPTING = {"piece_blend": 1.35, "ngram_weight": 0.3}


def migrated_record(stage: str, record: dict[str, Any]) -> dict[str, Any]:
    """A stage's `stage.json`, with what earlier releases did not write."""
    sections = {key.partition(".")[0] for key in record.get("settings", ())}
    later = {key: one for key, one in _LATER_SETTINGS.items() if key.partition(".")[0] in sections}
    record = record | {"settings": later | record.get("settings", {})}
    if stage == "corpus" and "results" in record:
        record["results"] = {"stored": [], "validation corpora": []} | record["results"]
    return record


def migrated_validation(pairs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """All the validation text once counted as one corpus."""
    return [{"corpus": 0} | pair for pair in pairs]


def former_defaults(run: Path) -> dict[str, Any]:
    """The recipe's changes that keep the defaults with which the run began."""
    former: dict[str, Any] = {
        key: value
        for key, value in _FORMER_DEFAULTS.items()
        if _settings(run / key.partition(".")[0]).get(key) == value
    }
    recipe = _table(run / "recipe.json")
    adapt = recipe.get("adapt", {})
    former |= {f"adapt.{key}": value for key, value in _FORMER_ADAPTING.items() if adapt.get(key) == value}
    if recipe and not adapt.get("enabled"):  # the section is newer than the first releases' --init
        former["adapt.enabled"] = False
    return former


def _settings(stage: Path) -> dict[str, Any]:
    return _table(stage / "stage.json").get("settings", {})


def _table(path: Path) -> dict[str, Any]:
    return read_json(path) if path.is_file() else {}
