"""The public functions. Each imports its extra's libraries only when it is called."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from latentmt.documents import is_document, translate_document
from latentmt.errors import require_extra
from latentmt.files import read_batches, text_output
from latentmt.text.glossary import Glossary
from latentmt.translator import Options, Translator, check_hardware

Location = str | Path
TRAIN_MODULES = (
    "torch",
    "accelerate",
    "safetensors",
    "ctranslate2",
    "sacrebleu",
    "onnx",
    "tensorboard",
    "filelock",
)


def train(
    train: Location | Sequence[Location],
    out: Location,
    source_language: str,
    target_language: str,
    *,
    val: Location | None = None,
    recipe: Location = "small",
    settings: Mapping[str, object] | None = None,
    minutes: float | None = None,
    teacher: Location | None = None,
    init: Location | None = None,
    encoding: str = "utf-8",
    device: str = "cpu",
) -> Path:
    """Train in the run folder `out`, or go on where it stopped, and return the model's folder.

    `settings` changes keys of the recipe, as in {"teacher.steps": 500}.
    """
    check_hardware(1, device)
    require_extra("train", "Training", *TRAIN_MODULES)
    from latentmt.training.data import Data
    from latentmt.training.run import run_training

    corpora = [train] if isinstance(train, str | Path) else train, [] if val is None else [val]
    training, validation = (
        Data(tuple(map(str, names)), source_language, target_language, encoding) for names in corpora
    )
    teacher = None if teacher is None else str(teacher)
    return run_training(
        training, validation, Path(out), str(recipe), settings or {}, minutes, teacher, init, device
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
) -> list[dict[str, Any]]:
    """Score and time systems on a test set, by default all that the model holds. Returns a row for each.

    `paper_bleu` scores as the papers did: lower-cased, with the `intl` tokeniser.
    `report` is an HTML file to write.
    """
    check_hardware(threads, device)
    require_extra("train", "Evaluating", *TRAIN_MODULES, "matplotlib")
    from latentmt.evaluation.run import run_evaluation

    return run_evaluation(str(test), model, systems, limit, threads, device, paper_bleu, report, encoding)


def translate_file(
    translator: Translator,
    source: Location,
    target: Location,
    *,
    encoding: str = "utf-8",
    **options: Unpack[Options],
) -> None:
    """Translate a document, by its extension, or else plain text. `target` appears whole or not at all."""
    source = Path(source)
    if isinstance(glossary := options.get("glossary"), str | Path):
        options["glossary"] = Glossary.read(
            Path(glossary), translator.source_language, translator.target_language
        )
    translate: Callable[[list[str]], Any] = partial(translator.translate, **options)
    with text_output(Path(target), source) as output:
        if is_document(source):
            output.write(translate_document(source, translate, translator.target_language, encoding))
        else:
            with source.open("rb") as stream:
                for lines in read_batches(stream, str(source), encoding):
                    output.writelines(f"{line}\n" for line in translate(lines))
