"""The options that several commands share."""

from pathlib import Path

from latentmt.cli.parser import Parser


def add_model(parser: Parser) -> None:
    parser.add_argument(
        "--model", "-m", type=Path, help="A model or run folder. Default: the packaged English-German model."
    )


def add_threads(parser: Parser) -> None:
    parser.add_argument(
        "--threads", type=int, default=1, metavar="N", help="Threads that translate. Default: 1."
    )


def add_device(parser: Parser) -> None:
    parser.add_argument(
        "--device", choices=["cpu", "cuda"], default="cpu", help="cuda runs on PyTorch, in half precision."
    )


def add_encoding(parser: Parser, default: str | None = "utf-8") -> None:
    parser.add_argument(
        "--encoding",
        default=default,
        help="Of the files that are read, if not UTF-8. A byte order mark overrides it.",
    )
