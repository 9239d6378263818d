from pathlib import Path
from typing import Annotated

from typer import Option

from latentmt import api
from latentmt.cli.options import Device, Encoding
from latentmt.errors import LatentMTError


def train(
    corpora: Annotated[
        list[str],
        Option("--train", help="A prefix (data/train for data/train.en and .de) or a file. Repeatable."),
    ],
    source_language: Annotated[str, Option("--from", help="The source language's code.")],
    target_language: Annotated[str, Option("--to", help="The target language's code.")],
    out: Annotated[Path, Option(help="The run folder. The same command resumes it.")],
    val: Annotated[str | None, Option(help="Validation pairs. Default: some are held out.")] = None,
    recipe: Annotated[
        str, Option(help="tiny, small, base, another built-in name, or a TOML file.")
    ] = "small",
    changes: Annotated[
        list[str] | None, Option("--set", help="KEY=VALUE, changing the recipe. Repeatable.")
    ] = None,
    minutes: Annotated[
        float | None, Option(help="A budget for the whole run, in place of step counts.")
    ] = None,
    teacher: Annotated[
        str | None, Option(help="A run whose teacher to reuse, or a pretrained model.")
    ] = None,
    init: Annotated[Path | None, Option(help="A finished model to fine-tune.")] = None,
    encoding: Encoding = "utf-8",
    device: Device = "cpu",
) -> None:
    """Train a model on parallel text, or distil one from a teacher."""
    api.train(
        corpora,
        out,
        source_language,
        target_language,
        val=val,
        recipe=recipe,
        settings=dict(map(_setting, changes or [])),
        minutes=minutes,
        teacher=teacher,
        init=init,
        encoding=encoding,
        device=device,
    )


def _setting(text: str) -> tuple[str, object]:
    import tomllib

    key, equals, written = (part.strip() for part in text.partition("="))
    if not equals:
        raise LatentMTError(f"--set takes KEY=VALUE, such as teacher.steps=500, not {text!r}.")
    try:
        return key, tomllib.loads(f"value = {written}")["value"]
    except tomllib.TOMLDecodeError:
        return key, written  # a word needs no quotes
