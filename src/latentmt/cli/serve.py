import os
from pathlib import Path
from typing import Annotated

from typer import Option

from latentmt.errors import require_extra
from latentmt.translator import Translator


def serve(
    models: Annotated[
        list[Path] | None,
        Option("--model", "-m", help="Repeat it for several pairs. Default: the packaged model."),
    ] = None,
    host: Annotated[str, Option(help="0.0.0.0 opens the server to the network.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 5000,
    origins: Annotated[
        list[str] | None,
        Option("--allow-origin", help="A site whose pages may call the server, or *. Repeatable."),
    ] = None,
) -> None:
    """Serve the LibreTranslate protocol and a page. LATENTMT_API_KEY sets a key."""
    require_extra("serve", "Serving", "fastapi", "uvicorn", "httptools", "py3langid", "python_multipart")
    from latentmt.serve.server import run_server

    translators = [Translator(model) for model in models] if models else [Translator()]
    run_server(translators, host, port, os.environ.get("LATENTMT_API_KEY") or None, origins or [])
