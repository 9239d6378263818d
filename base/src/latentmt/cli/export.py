import sys
from pathlib import Path
from typing import Any

from latentmt import api
from latentmt.cli.options import add_model
from latentmt.cli.parser import Parser


def add_arguments(parser: Parser) -> None:
    add_model(parser)
    add = parser.add_argument
    add(
        "--output",
        "-o",
        required=True,
        type=Path,
        metavar="FOLDER",
        help="A new folder, or a file named *.zip.",
    )
    add("--licence", metavar="TEXT", help="For the model card.")


def run(**arguments: Any) -> None:
    print(f"The model is in {api.export(**arguments)}.", file=sys.stderr)
