"""The stages that only a student of a pretrained teacher has: keeping the teacher, and its translations."""

import logging
from collections.abc import Callable
from pathlib import Path

from latentmt.corpus.cleaning import Corpus
from latentmt.corpus.prepare import prepare_for_vocabularies
from latentmt.engines.torch_networks import open_network
from latentmt.errors import LatentMTError
from latentmt.files import written_aside
from latentmt.model.folder import ModelFolder
from latentmt.training.budget import Allowance
from latentmt.training.context import TEACHER_FOLDER, Run
from latentmt.training.data import Data
from latentmt.training.distil import read_shards, translate_in_shards
from latentmt.training.finishing.model_writer import copy_model
from latentmt.training.origin import pretrained_model
from latentmt.training.records import Table
from latentmt.training.renumbering import free_piece_zero
from latentmt.translator.autoregressive_backend import AutoregressiveBackends
from latentmt.translator.torch_backend import torch_backend

log = logging.getLogger(__name__)


def keep_teacher(run: Run, folder: Path, _: Allowance) -> Table:
    """A copy, so that the run resumes on a machine that has no other."""

    def work() -> Table:
        teacher = pretrained_model(str(run.pretrained), run.training)
        if (shape := teacher.description.shape).width % (2 * shape.heads):
            raise LatentMTError(
                f"The {shape.heads} heads of {run.pretrained} do not divide its width, so no student can "
                "start from its weights. Add --recipe small to train one from nothing."
            )
        with written_aside(folder / TEACHER_FOLDER, flushed=True) as aside:
            aside.mkdir()
            copy_model(teacher, aside)
            free_piece_zero(aside)
        return {}

    return run.machine.agreed(work)


def translate(run: Run, folder: Path, allowance: Allowance) -> Table:
    """The corpora that have no references. Under a budget, as many sentences as this stage's time allows."""
    training, validation = (data.without_targets() for data in (run.training, run.validation))
    if not training.names + validation.names:
        return {"sentences": 0}
    machine, paired = run.machine, _translation(run, run.teacher_model)
    sources = list(validation.sources())
    translate_in_shards(sources, len(sources), paired, folder / "validation", machine, allowance)
    total = sum(1 for _ in training.sources())
    log.info(f"distilled: translating {total:,} sentences with {run.pretrained}.")
    shards = folder / "shards"
    translate_in_shards(training.sources(), total, paired, shards, machine, allowance, allowance.seconds)
    if (done := machine.agreed(lambda: sum(1 for _ in read_shards(shards)))) < total:
        log.info(f"distilled: its share of the minutes bought {done:,} of them.")
    return {"sentences": done}


def _translation(run: Run, teacher: ModelFolder) -> Callable[[list[str]], list[tuple[str, str]]]:
    machine, beam, vocabularies = run.machine, run.recipe.distil.beam, teacher.vocabularies
    if machine.is_gpu:
        backend = torch_backend(open_network(teacher, "teacher"), beam, machine.device)
    else:
        backend = AutoregressiveBackends(teacher, "teacher", machine.threads).backend(beam)
    longest = min(run.recipe.corpus.max_pieces, teacher.description.max_pieces)

    def paired(sources: list[str]) -> list[tuple[str, str]]:
        inputs = {source: vocabularies.encoder_input(source) for source in sources if source.strip()}
        fitting = {source: pieces for source, pieces in inputs.items() if len(pieces) <= longest}
        found = zip(fitting, backend([*fitting.values()]), strict=True)
        written = {source: vocabularies.target.decode(own[0].pieces) for source, own in found}
        return [(source, written.get(source, "")) for source in sources]

    return paired


def prepare(run: Run, folder: Path, _: Allowance) -> Table:
    def corpora(data: Data, shards: str) -> list[Corpus]:
        translated = ((source, target) for source, target in read_shards(run.folder / "distilled" / shards))
        return [*data.with_targets().corpora(), *[translated] * bool(data.without_targets().names)]

    def work() -> Table:
        training, validation = corpora(run.training, "shards"), corpora(run.validation, "validation")
        vocabularies = run.teacher_model.vocabularies[:2]
        results = prepare_for_vocabularies(
            folder, training, validation or None, run.recipe.corpus, *vocabularies
        )
        return results | {"corpora": run.training.titles, "validation corpora": run.validation.titles}

    return run.machine.agreed(work)
