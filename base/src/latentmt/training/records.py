"""`stage.json`: what a stage was made from and, once it is finished, its results."""

from pathlib import Path
from typing import Any

from latentmt.files import read_json
from latentmt.training.migration import migrated_record, migrated_validation

Table = dict[str, Any]
RECORD = "stage.json"
ORIGIN = "--init or --teacher"  # the setting that holds a fingerprint of the weights that a run starts from


def read_record(folder: Path) -> Table:
    return migrated_record(folder.name, read_json(folder / RECORD)) if (folder / RECORD).is_file() else {}


def read_validation(corpus: Path) -> list[Table]:
    """The pairs that the corpus stage set aside."""
    return migrated_validation(read_json(corpus / "validation.json"))


def is_finished(folder: Path) -> bool:
    return "results" in read_record(folder)
