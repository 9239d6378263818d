"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

Model = Annotated[
    Path | None,
    Option("--model", "-m", help="A model or run folder. Default: the packaged English-German model."),
]
Threads = Annotated[int, Option(help="How many sentences to translate at once.")]
Device = Annotated[Literal["cpu", "cuda"], Option(help="cuda runs on PyTorch, in half precision.")]
Encoding = Annotated[str, Option(help="Of the files that are read. A byte order mark overrides it.")]
