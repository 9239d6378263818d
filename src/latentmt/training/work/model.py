"""The stages that turn trained networks into a model: the n-grams, and the export."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from latentmt.corpus.kneser_ney import estimate_ngrams
from latentmt.exporting.ngram_table import hash_table, with_ngrams
from latentmt.exporting.shortlisting import learn_shortlist, widened
from latentmt.exporting.word_filter import learn_words
from latentmt.files import written_aside
from latentmt.model.description import Description
from latentmt.model.folder import ModelFolder
from latentmt.model.shortlist import Shortlist
from latentmt.text.subwords import SLOT_PIECES
from latentmt.training.budget import Allowance
from latentmt.training.checkpoints import CHECKPOINT, WEIGHTS
from latentmt.training.context import Run
from latentmt.training.finishing.comparison import compared
from latentmt.training.finishing.model_writer import Parts, copy_model, write_model
from latentmt.training.finishing.provenance import run_provenance
from latentmt.training.records import Table


def _boundary(run: Run) -> int:
    return run.description(fitted=False).target_vocabulary.special.boundary


def estimate(run: Run, folder: Path, _: Allowance) -> Table:
    def work() -> Table:
        levels = estimate_ngrams(
            run.references(), len(run.subwords()), run.recipe.ngrams.most, _boundary(run)
        )
        table = hash_table(levels)
        earlier = run.adapted.ngrams() if run.adapted and run.adapted.description.search else None
        # Text that brings nearly as many n-grams as the model has would not fit, and can do without them.
        if earlier and 2 * table.homes < earlier.homes:
            table = with_ngrams(earlier, levels, run.recipe.adapt.ngram_weight)
        with written_aside(folder) as aside:
            aside.mkdir()
            table.save(aside)
        return {"ngrams": [len(level.keys) for level in levels]}

    return run.machine.agreed(work)


def export(run: Run, folder: Path, _: Allowance) -> Table:
    stages = {name: name for name in ("teacher", "latent", *run.optional_networks)}
    return run.machine.agreed(partial(_export, run, folder, run.description(), stages, run.adapted))


def export_without_latent(run: Run, folder: Path, _: Allowance) -> Table:
    """A whole model, so that the baseline's defaults are tuned as the student's are."""
    description = replace(run.description(), score=None, energy=None, cmlm=None, shallow=None)
    stages = {"teacher": "teacher", "latent": "no_latent"}
    return run.machine.agreed(partial(_export, run, folder, description, stages, None))


def _shortlist(run: Run, description: Description, earlier: ModelFolder | None) -> Shortlist | None:
    """An `earlier` model's list gains what the run's text needs. One that has none keeps its preview."""
    if earlier and not earlier.has_shortlist:
        return None
    sources, targets = description.source_vocabulary.pieces, description.pieces
    slots = range(0) if description.is_imported else SLOT_PIECES
    learnt = learn_shortlist(
        run.lessons(), max(sources, targets), **asdict(run.recipe.shortlist), slots=slots
    )
    # A piece is offered itself, which means nothing where the vocabularies are two.
    learnt = learnt._replace(per_piece=learnt.per_piece[:sources].clip(max=targets - 1))
    return widened(earlier.shortlist, learnt) if earlier else learnt


def _export(
    run: Run, folder: Path, description: Description, stages: dict[str, str], start: ModelFolder | None
) -> Table:
    """`stages` has the stage that trained each network."""
    trained = {
        network: stage for network, stage in stages.items() if network != "teacher" or not run.inherits
    }
    parts = Parts(
        description,
        {network: run.folder / stage / WEIGHTS for network, stage in trained.items()},
        _shortlist(run, description, run.imported or start),
        run.imported or run.folder / "corpus",
        run.folder / "ngrams" if run.recipe.ngrams.enabled else None,
        learn_words(
            run.references(), run.subwords().pieces, start.words() if start else None, _boundary(run)
        ),
        run_provenance(run.folder, run.pretrained, run.origin.model if run.origin else None),
    )
    with written_aside(folder, flushed=True) as aside:
        defaults = start.description if start else None
        results = write_model(aside, parts, run.validation_pairs(), defaults, run.machine.threads)
        if start:
            results["comparison"] = compared(start, aside, run.folder / "corpus")
        if start and not results["comparison"]["gained"]:
            copy_model(start, aside)
    for stage in trained.values():
        (run.folder / stage / CHECKPOINT).unlink(missing_ok=True)
    return results
