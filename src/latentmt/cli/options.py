"""The options that several commands share."""

from pathlib import Path

from latentmt.cli.parser import Parser
from latentmt.translator import CACHED_SENTENCES


def add_model(parser: Parser) -> None:
    parser.add_argument(
        "--model",
        "-m",
        type=Path,
        help="A model or run folder, or a zip file. Default: the packaged English-German model.",
    )


def add_threads(parser: Parser, default: int | None = 1) -> None:
    parser.add_argument(
        "--threads",
        type=int,
        default=default,
        metavar="N",
        help=f"Cores that translate. Default: {default or 'all, for a file or standard input'}.",
    )


def add_device(parser: Parser) -> None:
    parser.add_argument(
        "--device", choices=["cpu", "cuda"], default="cpu", help="cuda runs on PyTorch, in half precision."
    )


def add_offline(parser: Parser) -> None:
    parser.add_argument("--offline", action="store_true", help="Never download. So does LATENTMT_OFFLINE=1.")


def add_encoding(parser: Parser, default: str | None = "utf-8") -> None:
    parser.add_argument(
        "--encoding",
        default=default,
        help="Of the files that are read, if not UTF-8. A byte order mark overrides it.",
    )


def add_sources_of_translations(parser: Parser) -> None:
    """Keywords of `Translator`."""
    add = parser.add_argument
    add("--from", dest="source_language", metavar="LANG", help="The text's language. Default: en.")
    add(
        "--to",
        dest="target_language",
        metavar="LANG",
        help="With no --model, an installed one is taken, or one is fetched. Default: de from en, else en.",
    )
    add_offline(parser)
    add(
        "--use",
        choices=["student", "teacher"],
        help="The teacher is slower, and often better. Default: student.",
    )
    add(
        "--memory",
        action="append",
        metavar="FILE",
        help="Approved translations, such as TMX or PO. Repeatable.",
    )
    add("--fallback", metavar="MODEL", help="Checks each draft, and corrects it: any model, or teacher.")
    add(
        "--tolerance",
        type=float,
        metavar="NATS",
        help="How much the fallback lets pass. 0 gives its own translation. Default: by the sentence.",
    )
    add(
        "--min-confidence",
        type=float,
        metavar="X",
        help="From 0 to 1. A sentence under it is doubtful, and a fallback then sees no other.",
    )
    add(
        "--cache",
        type=int,
        default=CACHED_SENTENCES,
        metavar="N",
        help=f"Sentences to remember, or 0. Default: {CACHED_SENTENCES}.",
    )
