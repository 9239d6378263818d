"""The stages that make a run's text: a pretrained model's translations, and the prepared corpus."""

import logging
import shutil
from pathlib import Path
from typing import Any

from latentmt.corpus.cleaning import Corpus
from latentmt.corpus.prepare import prepare_corpus
from latentmt.engines.ctranslate.converted_transformer import ctranslate2_runs_on
from latentmt.engines.ctranslate.pretrained_conversion import convert_pretrained, examined
from latentmt.engines.ctranslate.pretrained_model import PretrainedModel
from latentmt.training.budget import Allowance
from latentmt.training.context import Run
from latentmt.training.distil import read_shards, translate_in_shards
from latentmt.training.records import ORIGIN, RECORD, Table, is_finished, read_record

log = logging.getLogger(__name__)


def convert(run: Run, folder: Path, _: Allowance) -> Table:
    name, languages = str(run.pretrained), (run.training.source_language, run.training.target_language)

    def work() -> None:
        if ctranslate2_runs_on("cpu"):
            convert_pretrained(name, folder / "ctranslate2", *languages)
        else:
            examined(name, *languages)

    run.machine.agreed(work)
    return {}


def translate(run: Run, folder: Path, allowance: Allowance) -> Table:
    machine, (pretrained, engine) = run.machine, _opened_pretrained(run)

    def paired(sources: list[str]) -> list[tuple[str, str]]:
        return list(zip(sources, pretrained.translate(sources, run.recipe.distil.beam), strict=True))

    total = sum(1 for _ in run.training.sources())
    log.info(f"distilled: translating {total:,} sentences with {run.pretrained}, on {engine}.")
    translate_in_shards(run.training.sources(), total, paired, folder / "shards", machine, allowance)
    if not run.validation.has_targets():
        sources = list(run.validation.sources())
        translate_in_shards(sources, len(sources), paired, folder / "validation", machine, allowance)
    return {"sentences": total}


def _opened_pretrained(run: Run) -> tuple[Any, str]:
    converted, device = run.folder / "pretrained" / "ctranslate2", run.machine.device
    if converted.is_dir() and ctranslate2_runs_on(device.type):
        place: Any = {"threads": run.machine.threads, "device": device.type, "gpu": device.index or 0}
        return PretrainedModel(converted, **place), "CTranslate2"
    from latentmt.training.torch_pretrained import OriginalModel

    languages = run.training.source_language, run.training.target_language
    return OriginalModel(str(run.pretrained), *languages, device), "PyTorch"


def prepare(run: Run, folder: Path, _: Allowance) -> Table:
    def work() -> Table:
        translated = run.folder / "distilled"
        training = [_pairs(translated / "shards")] if run.pretrained else run.training.corpora()
        is_translated = (translated / "validation").exists()
        validation = [_pairs(translated / "validation")] if is_translated else run.validation.corpora()
        language, settings = run.training.source_language, run.recipe.corpus
        results = prepare_corpus(
            folder, training, validation or None, language, settings, run.vocabulary, run.machine.threads
        )
        return results | {"corpora": run.training.titles, "validation corpora": run.validation.titles}

    return run.machine.agreed(lambda: copied(run, folder) or work())


def _pairs(shards: Path) -> Corpus:
    return ((source, target) for source, target in read_shards(shards))


def copied(run: Run, folder: Path) -> Table | None:
    """Copy a stage from the teacher's run, if that one made it from the same text in the same way."""
    other = run.origin and run.origin.run
    if not other or not is_finished(other / folder.name):
        return None
    for name in ("corpus", folder.name):
        ours, theirs = (read_record(place / name)["settings"] for place in (run.folder, other))
        if any(theirs.get(key) != value for key, value in ours.items() if key != ORIGIN):
            return None
    shutil.copytree(other / folder.name, folder, ignore=shutil.ignore_patterns(RECORD), dirs_exist_ok=True)
    log.info(f"{folder.name}: taken from {other}.")
    results = read_record(other / folder.name)["results"]
    return {key: value for key, value in results.items() if key != "seconds"} | {"reused": True}
