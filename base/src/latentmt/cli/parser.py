"""argparse, with short messages, and with nothing that is given dropped in silence."""

from argparse import Action, ArgumentParser, Namespace
from typing import Any, NoReturn

_NOT_AN_OPTION = "\0"  # no argument can hold this


class Parser(ArgumentParser):
    def __init__(self, name: str, description: str) -> None:
        super().__init__(name, description=description, allow_abbrev=False)
        self.register("action", None, _Once)

    def read(self, arguments: list[str]) -> dict[str, Any]:
        """Options and text may come in any order, and all after `--` is text."""
        # parse_intermixed_args reads twice, and before Python 3.13 forgets the -- in between.
        at = arguments.index("--") if "--" in arguments else len(arguments)
        marked = arguments[:at] + [_NOT_AN_OPTION + text for text in arguments[at + 1 :]]
        return vars(self.parse_intermixed_args(marked))

    def add_text(self, **settings: Any) -> None:
        self.add_argument(
            "text", metavar="TEXT", type=lambda text: text.removeprefix(_NOT_AN_OPTION), **settings
        )

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"Error: {message.replace(_NOT_AN_OPTION, '')}.\nSee {self.prog} --help.\n")


class _Once(Action):
    _is_given = False

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: Any, option: str | None = None
    ) -> None:
        if option and self._is_given:
            parser.error(f"{self.option_strings[0]} is given more than once. Give it once")
        self._is_given = True
        setattr(namespace, self.dest, value)
