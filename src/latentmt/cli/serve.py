import os
import re
from argparse import ArgumentTypeError
from typing import Any

from latentmt.cli.options import add_sources_of_translations
from latentmt.cli.parser import Parser
from latentmt.errors import require_extra
from latentmt.model.store import at_hand
from latentmt.serve.offer import MAX_MEGABYTES, Offer
from latentmt.translator import Translator


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "--model",
        "-m",
        dest="models",
        action="append",
        metavar="MODEL",
        help="Repeat it for several pairs. Default: every installed model, and the packaged one.",
    )
    add(
        "--max-memory",
        type=_megabytes,
        default=MAX_MEGABYTES,
        metavar="MB",
        help=f"For loaded models. Past it, the least recently used are let go. Default: {MAX_MEGABYTES}.",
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
    max_memory: int,
    host: str,
    port: int,
    hosts: list[str] | None,
    origins: list[str] | None,
    **options: Any,
) -> None:
    require_extra("serve", "Serving", "fastapi", "uvicorn", "httptools", "py3langid", "python_multipart")
    from latentmt.serve.server import run_server

    translators = [Translator(model, **options) for model in models] if models else [Translator(**options)]
    # A memory or a fallback is for certain languages, and would give another pair's text a wrong one.
    for_any_pair = {name: options[name] for name in ("cache", "min_confidence")}
    offer = Offer(translators, {} if models else at_hand(), max_memory, **for_any_pair)
    run_server(offer, host, port, os.environ.get("LATENTMT_API_KEY") or None, hosts or [], origins or [])


def _megabytes(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise ArgumentTypeError(f"{text!r} is not a number of megabytes, such as 500")
    return int(text)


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
