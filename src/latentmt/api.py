"""The public functions. Each imports its extra's libraries only when it is called."""

from collections.abc import Mapping, Sequence
from io import BufferedIOBase
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Unpack

from latentmt.corpus.glossary import Glossary
from latentmt.documents.content import ContentTranslator
from latentmt.documents.language_runs import LanguageRuns, for_language
from latentmt.errors import require_extra
from latentmt.offline import offline_if
from latentmt.translator import Options, Translator, check_hardware, memory_names

Location = str | Path
TRAIN_MODULES = ("torch", "safetensors", "sacrebleu", "tensorboard", "filelock")


def train(
    train: Location | Sequence[Location],
    out: Location,
    source_language: str,
    target_language: str,
    *,
    val: Location | Sequence[Location] | None = None,
    recipe: Location | None = None,
    settings: Mapping[str, object] | None = None,
    minutes: float | None = None,
    teacher: Location | None = None,
    init: Location | None = None,
    encoding: str = "utf-8",
    device: str = "cpu",
    until: str | None = None,
) -> Path:
    """Train in the run folder `out`, or go on where it stopped, and return the model's folder.

    `settings` changes keys of the recipe, as in {"teacher.steps": 500}. `until` names a stage to stop after,
    whose folder is returned. Once the corpus is prepared, `train` may be an empty list.
    """
    check_hardware(1, device)
    require_extra("train", "Training", *TRAIN_MODULES)
    from latentmt.training.data import Data
    from latentmt.training.run import run_training

    training, validation = (
        Data(_names(given), source_language, target_language, encoding) for given in (train, val)
    )
    teacher, recipe = (None if name is None else str(name) for name in (teacher, recipe))
    return run_training(
        training, validation, Path(out), recipe, settings or {}, minutes, teacher, init, device, until
    )


def evaluate(
    test: Location,
    model: Location | None = None,
    *,
    systems: Sequence[str] | None = None,
    limit: int | None = None,
    threads: int = 1,
    device: str = "cpu",
    paper_bleu: bool = False,
    report: Location | None = None,
    encoding: str = "utf-8",
    hypotheses: Location | Sequence[Location] | None = None,
    save: Location | None = None,
    source_language: str | None = None,
    target_language: str | None = None,
    fallback: Location | None = None,
) -> list[dict[str, Any]]:
    """Score and time systems on a test set, by default all that the model holds. Returns a row for each.

    `paper_bleu` scores as the papers did: lower-cased, with the `intl` tokeniser.
    `report` is an HTML file to write. `hypotheses` are files of other systems' translations, to be scored
    too, and `save` is a folder for those of ours. The languages choose among those of a pretrained model.
    `fallback` is the model that checks the drafts of the system `checked`, in place of the teacher.
    """
    check_hardware(threads, device)
    require_extra("train", "Evaluating", *TRAIN_MODULES, "matplotlib")
    from latentmt.evaluation.rows import run_evaluation

    files = [*map(Path, _names(hypotheses))], None if save is None else Path(save)
    return run_evaluation(
        str(test),
        model,
        systems,
        limit,
        threads,
        device,
        paper_bleu,
        report,
        encoding,
        *files,
        (source_language, target_language),
        None if fallback is None else str(fallback),
    )


def export(model: Location | None, output: Location, *, licence: str | None = None) -> Path:
    """Write a model to hand on, with a model card, as a new folder or a file named `*.zip`."""
    from latentmt.exporting.handover import hand_over

    return hand_over(model, Path(output), licence)


def translate_file(
    translator: Translator | Sequence[Translator],
    source: Location | Sequence[Location] | BufferedIOBase,
    target: Location | BinaryIO,
    *,
    encoding: str | None = None,
    format: str | None = None,
    update: bool = False,
    check: bool = False,
    review: Location | None = None,
    json: bool = False,
    **options: Unpack[Options],
) -> list[str]:
    """Translate a document, or plain text, by its extension or `format`.

    `source` may also be a folder or a list of files and folders, with `target` a folder; a bad file among
    them raises once the rest are done. Either may be a binary stream. A file appears whole or not at all.
    With several translators, `{lang}` in `target` and in the options' paths is each one's language.

    `update` keeps `target` in step with `source`. With `check` it writes nothing, and returns a line for each
    thing that is missing, stale or broken. `review` is a CSV or JSON file for a list of what was written.
    `json` writes an object for each line.
    """
    translators = [*translator] if isinstance(translator, Sequence) else [translator]
    sources = source if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    runs = LanguageRuns([*map(_place, sources)], _place(target), _place(review), update, check)
    for one in translators:
        own: Any = {name: for_language(value, one.target_language) for name, value in options.items()}
        read = _read_files(own, one, encoding or "utf-8")
        # A wrong option, or a fallback that does not load, is refused before any input is awaited.
        runs.add(ContentTranslator(one.with_options(own), encoding, json), format, read)
    return runs.run()


def _read_files(options: Options, translator: Translator, encoding: str) -> list[Path]:
    """Put the glossary and the memory in the place of their names, and return the files that were read."""
    languages, glossary = (translator.source_language, translator.target_language), options.get("glossary")
    read: list[Path] = []
    if isinstance(glossary, str | Path):
        options["glossary"] = Glossary.read(Path(glossary), *languages, encoding)
        read.append(Path(glossary))
    if names := memory_names(options.get("memory")):
        from latentmt.translator.memory_files import files_of, read_memory

        with offline_if(translator.offline):
            options["memory"] = read_memory(names, *languages, encoding)
        read += files_of(names, *languages)
    return read


def _place(given: Any) -> Any:
    return Path(given) if isinstance(given, str | PathLike) else given


def _names(given: Location | Sequence[Location] | None) -> tuple[str, ...]:
    return tuple(map(str, [given] if isinstance(given, str | PathLike) else given or ()))
