"""Which stages a run has, in order, and what decides the result of each."""

from dataclasses import asdict, replace
from functools import partial
from math import prod

from latentmt.errors import LatentMTError
from latentmt.training.context import Run
from latentmt.training.records import ORIGIN, Table, is_finished, read_record
from latentmt.training.stages import Stage
from latentmt.training.work import inheriting, model, networks, text

_UNTIMED_SHARE = 0.03  # of a time budget, set aside for each of distilling and exporting
_TOKEN_COSTS = {"latent": 1.4, "score": 2.8, "energy": 2.8}  # beside the teacher's
_ADAPTED_TRAINING = ("rate", "passes", "dropout", "blend", "piece_blend")


def planned_stages(run: Run) -> list[Stage]:
    stages = _text_stages(run) + ([] if run.inherits else [_network_stage(run, "teacher", "corpus")])
    if run.distils:
        distil = partial(networks.distil_sources, run)
        stages.append(Stage("distilled", ("teacher",), _settings(run, "distil"), distil, _UNTIMED_SHARE))
    taught_by = stages[-1].name
    stages.append(_network_stage(run, "latent", taught_by))
    for name in run.optional_networks:
        stages.append(_network_stage(run, name, "latent" if name in ("score", "energy") else taught_by))
    if run.recipe.ngrams.enabled:
        settings = _settings(run, "ngrams") | _adapting(run, "ngram_weight")
        stages.append(Stage("ngrams", ("corpus",), settings, partial(model.estimate, run), derived=True))
    shortlist, inputs = _settings(run, "shortlist"), tuple(stage.name for stage in stages)
    stages.append(Stage("model", inputs, shortlist, partial(model.export, run), _UNTIMED_SHARE, derived=True))
    if run.recipe.no_latent.enabled:
        stages.append(_network_stage(run, "no_latent", taught_by))
        export = partial(model.export_without_latent, run)
        stages.append(Stage("no_latent_model", ("no_latent", "model"), {}, export, _UNTIMED_SHARE, True))
    return stages


def weighed_by_steps(stages: list[Stage]) -> list[Stage]:
    """Without a budget the shares only estimate the time left, so they follow the step counts."""

    def effort(stage: Stage) -> float:
        section = networks.section_of(stage.name)
        tokens = prod(
            stage.settings.get(f"{section}.{key}", 0) for key in ("steps", "batch_tokens", "accumulate")
        )
        return float(tokens * _TOKEN_COSTS.get(section, 1))

    total = sum(map(effort, stages)) or 1
    return [replace(stage, share=effort(stage) / total or stage.share) for stage in stages]


def _text_stages(run: Run) -> list[Stage]:
    languages = {"--from": run.training.source_language, "--to": run.training.target_language}
    given = languages | run.machine.agreed(partial(_fingerprints, run))
    if run.inherits:
        return _inheriting_stages(run, languages, given)
    corpus = given | _settings(run, "corpus", "subwords")
    if run.origin:
        corpus[ORIGIN] = run.origin.fingerprint
    prepare = partial(text.prepare, run)
    if not run.pretrained:
        return [Stage("corpus", (), corpus, prepare)]
    return [
        Stage("pretrained", (), languages | {"--teacher": run.pretrained}, partial(text.convert, run)),
        Stage("distilled", ("pretrained",), given | _settings(run, "distil"), partial(text.translate, run)),
        Stage("corpus", ("distilled",), corpus, prepare),
    ]


def _inheriting_stages(run: Run, languages: Table, given: Table) -> list[Stage]:
    share = run.recipe.inherit.distil_share * bool(run.training.without_targets().names)
    teacher, distil = languages | {"--teacher": run.pretrained}, given | _settings(run, "distil")
    return [
        Stage("pretrained", (), teacher, partial(inheriting.keep_teacher, run)),
        Stage("distilled", ("pretrained",), distil, partial(inheriting.translate, run), share),
        Stage("corpus", ("distilled",), given | _settings(run, "corpus"), partial(inheriting.prepare, run)),
    ]


def _fingerprints(run: Run) -> Table:
    if run.training.names and run.inherits:
        return {"--train": run.training.fingerprint(None), "--val": run.validation.fingerprint(None)}
    if run.training.names:
        is_translated = bool(run.pretrained)
        return {
            "--train": run.training.fingerprint(sources_only=is_translated),
            "--val": run.validation.fingerprint(is_translated and not run.validation.has_targets()),
        }
    if not is_finished(run.folder / "corpus"):
        raise LatentMTError(f"{run.folder} holds no prepared corpus. Give the text with --train.")
    return {flag: read_record(run.folder / "corpus")["settings"][flag] for flag in ("--train", "--val")}


def _network_stage(run: Run, name: str, after: str) -> Stage:
    section = networks.section_of(name)
    start = {"inherit.step": run.recipe.inherit.step} if run.inherits else _settings(run, "shape")
    settings = (
        start | _settings(run, section) | _adapting(run, *_ADAPTED_TRAINING) | {"seed": run.recipe.seed}
    )
    share = settings.pop(f"{section}.share") if settings[f"{section}.steps"] else 0.0
    return Stage(name, (after,), settings, partial(networks.train, run, name), share)


def _settings(run: Run, *sections: str) -> Table:
    table = asdict(run.recipe)
    return {f"{section}.{key}": value for section in sections for key, value in table[section].items()}


def _adapting(run: Run, *keys: str) -> Table:
    return {f"adapt.{key}": getattr(run.recipe.adapt, key) for key in keys if run.adapted}
