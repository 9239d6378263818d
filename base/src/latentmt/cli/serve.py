import os
import re
from argparse import ArgumentTypeError
from typing import Any

from latentmt.cli.options import add_sources_of_translations
from latentmt.cli.parser import Parser
from latentmt.errors import require_extra
from latentmt.translator import Translator


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "--model",
        "-m",
        dest="models",
        action="append",
        metavar="MODEL",
        help="Repeat it for several pairs. Default: the packaged model.",
    )
    add("--host", default="127.0.0.1", help="Default: 127.0.0.1. 0.0.0.0 opens the server to the network.")
    add("--port", type=_port, default=5000, help="Default: 5000. 0 takes any free port.")
    add(
        "--allow-host",
        dest="hosts",
        action="append",
        type=_host_name,
        metavar="NAME",
        help="Another name that the server is reached by, as through a reverse proxy. Repeatable.",
    )
    add(
        "--allow-origin",
        dest="origins",
        action="append",
        type=_origin,
        metavar="SITE",
        help="A site whose pages may call the server, or *. Repeatable.",
    )
    add_sources_of_translations(parser)


def run(
    models: list[str] | None,
    host: str,
    port: int,
    hosts: list[str] | None,
    origins: list[str] | None,
    **options: Any,
) -> None:
    require_extra("serve", "Serving", "fastapi", "uvicorn", "httptools", "py3langid", "python_multipart")
    from latentmt.serve.server import run_server

    translators = [Translator(model, **options) for model in models] if models else [Translator(**options)]
    run_server(
        translators, host, port, os.environ.get("LATENTMT_API_KEY") or None, hosts or [], origins or []
    )


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65535):
        raise ArgumentTypeError(f"{text!r} is not a number from 0 to 65535")
    return int(text)


def _host_name(text: str) -> str:
    if not (found := re.fullmatch(r"(?:([\w.-]+)|\[([\da-f:]+)\])(?::\d+)?", text.lower(), re.ASCII)):
        raise ArgumentTypeError(f"{text!r} is not a host name, such as translate.example.org")
    return found[1] or found[2]


def _origin(text: str) -> str:
    """As a browser sends it. A page that was opened from a file sends null."""
    if not (found := re.fullmatch(r"(\*|null|[\w+.-]+://[\w.:\[\]-]+)/?", text.lower(), re.ASCII)):
        raise ArgumentTypeError(f"{text!r} is not an origin, such as https://site.example")
    return found[1]
