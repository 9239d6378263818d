"""`stage.json`: what a stage was made from and, once it is finished, its results."""

from pathlib import Path
from typing import Any

from latentmt.files import read_json
from latentmt.training.migration import migrated_settings

Table = dict[str, Any]
RECORD = "stage.json"
ORIGIN = "--init or --teacher"  # the setting that holds a fingerprint of the weights that a run starts from


def read_record(folder: Path) -> Table:
    record = read_json(folder / RECORD) if (folder / RECORD).is_file() else {}
    if "settings" in record:
        record["settings"] = migrated_settings(record["settings"])
    return record


def is_finished(folder: Path) -> bool:
    return "results" in read_record(folder)
