"""The `latentmt` command."""

import errno
import gc
import os
import signal
import sys
from typing import Any, NoReturn

import typer
from typer.core import TyperCommand

from latentmt.cli.evaluate import evaluate
from latentmt.cli.inspect import inspect
from latentmt.cli.serve import serve
from latentmt.cli.train import train
from latentmt.cli.translate import translate
from latentmt.errors import LatentMTError

_COMMANDS = (translate, train, evaluate, inspect, serve)


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a second value for an option that takes one, where the parser would drop the first."""
        given: list[Any] = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given:
            if given.count(option) > 1 and not (option.multiple or option.is_flag):
                raise LatentMTError(f"{option.opts[0]} is given more than once. Give it once.")
        return super().parse_args(ctx, args)


def _app(first_argument: str) -> typer.Typer:
    app = typer.Typer(
        help="Fast non-autoregressive translation with continuous latent variables.",
        callback=lambda: None,  # keeps a lone command a subcommand
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    # Building every command's options would slow the start of each.
    named = [command for command in _COMMANDS if command.__name__ == first_argument]
    for command in named or _COMMANDS:
        app.command(cls=_Command)(command)
    return app


def main() -> None:
    if sys.stdout is None:
        sys.exit("Error: Standard output is closed. Send it to a file or to /dev/null.")
    sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that half-written files go
    gc.freeze()  # or the collector walks all that was imported, once more as Python ends
    arguments = sys.argv[1:] or ["--help"]
    try:
        sys.exit(_app(arguments[0])(arguments, prog_name="latentmt", standalone_mode=False))
    except typer.TyperException as error:
        _fail(f"{error.format_message()}\nSee latentmt COMMAND --help.", 2)
    except LatentMTError as error:
        _fail(str(error))
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "Free some space" if is_full else "Check the path"
        place = error.filename or ("Cannot write" if is_full else "Cannot go on")
        _fail(f"{place}: {error.strerror or error}. {remedy}, and run the command again.")


def _fail(message: str, status: int = 1) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    try:
        sys.stdout.flush()
    except OSError:  # or Python reports the same fault again as it ends
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
