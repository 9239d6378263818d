"""The `latentmt` command. Each subcommand is a module with `add_arguments` and `run`."""

import errno
import gc
import os
import signal
import sys
from argparse import RawDescriptionHelpFormatter
from importlib import import_module
from typing import NoReturn

from latentmt.cli.parser import Parser
from latentmt.errors import LatentMTError

_COMMANDS = {
    "translate": "Translate text, one line out for each line in, or documents.",
    "train": "Train a model on parallel text, or distil one from a teacher.",
    "evaluate": "Score and time a model's systems on a test set.",
    "export": "Write a model to hand on, as a folder or one zip file, with a model card.",
    "inspect": "Show what the latents do for one sentence.",
    "serve": "Serve the LibreTranslate protocol and a page. LATENTMT_API_KEY sets a key.",
}


def main() -> None:
    if sys.stdout is None:
        sys.exit("Error: Standard output is closed. Send it to a file or to /dev/null.")
    sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that half-written files go
    try:
        _run(*sys.argv[1:])
    except KeyboardInterrupt:
        _stop(128 + signal.SIGINT)
    except BrokenPipeError:  # the reader has had enough, as `head` does
        _stop(1)
    except LatentMTError as error:
        _stop(1, str(error))
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "Free some space" if is_full else "Check the path"
        place = error.filename or ("Cannot write" if is_full else "Cannot go on")
        _stop(1, f"{place}: {error.strerror or error}. {remedy}, and run the command again.")


def _run(name: str = "--help", *arguments: str) -> None:
    if name not in _COMMANDS:
        _without_a_command([name, *arguments])
        return
    command = import_module(f"latentmt.cli.{name}")
    gc.freeze()  # or the collector walks all that was imported, once more as Python ends
    parser = Parser(f"latentmt {name}", _COMMANDS[name])
    command.add_arguments(parser)
    command.run(**parser.read(list(arguments)))


def _without_a_command(arguments: list[str]) -> None:
    parser = Parser("latentmt", "Fast non-autoregressive translation with continuous latent variables.")
    parser.usage, parser.formatter_class = "latentmt COMMAND [options]", RawDescriptionHelpFormatter
    parser.epilog = "commands:\n" + "\n".join(f"  {name:11}{purpose}" for name, purpose in _COMMANDS.items())
    parser.add_argument("--version", action="store_true", help="Show the version and the engine.")
    if not parser.parse_known_args(arguments[:1])[0].version:
        parser.error(f"{arguments[0]!r} is not a command. The commands are {', '.join(_COMMANDS)}")
    print(_version(), flush=True)


def _version() -> str:
    from latentmt.engines.native.library import instruction_set
    from latentmt.version import __version__

    return f"latentmt {__version__}, engine native ({instruction_set()})"


def _stop(status: int, message: str | None = None) -> NoReturn:
    if message:
        print(f"Error: {message}", file=sys.stderr)
    try:
        sys.stdout.flush()
    except OSError:  # or Python reports the same fault again as it ends
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
