from pathlib import Path
from typing import Any

from latentmt import api
from latentmt.cli.options import add_device, add_encoding
from latentmt.cli.parser import Parser
from latentmt.errors import LatentMTError


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "--train",
        action="append",
        metavar="DATA",
        help="A prefix (data/train for data/train.en and .de) or a file. Repeatable. "
        "Not needed once the corpus is prepared.",
    )
    add("--from", required=True, dest="source_language", metavar="LANG", help="The source language's code.")
    add("--to", required=True, dest="target_language", metavar="LANG", help="The target language's code.")
    add(
        "--out",
        required=True,
        type=Path,
        metavar="FOLDER",
        help="The run folder. The same command resumes it.",
    )
    add(
        "--val",
        action="append",
        metavar="DATA",
        help="Validation pairs. Repeatable. Default: some are held out.",
    )
    add(
        "--recipe",
        help="tiny, small, inherit, base, another built-in name, or a TOML file. "
        "Default: inherit with a pretrained --teacher, or else small.",
    )
    add("--set", dest="changes", action="append", metavar="KEY=VALUE", help="Changes the recipe. Repeatable.")
    add("--minutes", type=float, help="A budget for the whole run, in place of step counts.")
    add("--teacher", help="A run whose teacher to reuse, or a pretrained model to start from.")
    add("--init", type=Path, metavar="MODEL", help="A model to fine-tune; starter is the packaged one.")
    add("--until", metavar="STAGE", help="Stop after this stage, such as corpus or latent.")
    add_encoding(parser)
    add_device(parser)


def run(changes: list[str] | None, train: list[str] | None, **arguments: Any) -> None:
    api.train(train=train or [], settings=dict(map(_setting, changes or [])), **arguments)


def _setting(text: str) -> tuple[str, object]:
    import tomllib

    key, equals, written = (part.strip() for part in text.partition("="))
    if not equals:
        raise LatentMTError(f"--set takes KEY=VALUE, such as teacher.steps=500, not {text!r}.")
    try:
        return key, tomllib.loads(f"value = {written}")["value"]
    except tomllib.TOMLDecodeError:
        return key, written  # a word needs no quotes
