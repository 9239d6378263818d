"""The routes."""

import logging
import re
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from latentmt.errors import LatentMTError
from latentmt.serve.access import Access, restricted
from latentmt.serve.batching import Batcher
from latentmt.serve.downloads import KEPT_MINUTES, Downloads
from latentmt.serve.fields import read_request
from latentmt.serve.lanes import INSTANT_COST, Lanes
from latentmt.serve.messages import (
    Detection,
    DetectRequest,
    Failure,
    FileRequest,
    Health,
    Language,
    Settings,
    Translated,
    TranslatedFile,
    TranslateRequest,
)
from latentmt.serve.service import Service
from latentmt.version import __version__

log = logging.getLogger(__name__)

T = TypeVar("T")
_PAGE = Path(__file__).parent / "page"
_PAGE_FILES = {"/" if file.name == "index.html" else f"/{file.name}": file for file in _PAGE.iterdir()}
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}  # Windows guesses wrong
_SAFE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_EXPECTED = HTTPException, LatentMTError, ClientDisconnect
# A client has no command line. This is the last clause or sentence of a message, if it names an option.
_ADVICE_OF_AN_OPTION = re.compile(
    r", or [^.]{0,80} --[a-z][^.]{0,80}(?=\.$)|(?<=\.) [^.,]{0,80} --[a-z][^.]{0,80}\.$"
)
_MULTIPART = "multipart/form-data"
_BODY_TYPES = "application/json", "application/x-www-form-urlencoded", _MULTIPART
_FAILURES = {
    400: "A field is missing, malformed, unknown or over its limit.",
    403: "The key is wrong, or the host or the origin is not allowed.",
    408: "The body did not arrive in time.",
    413: "The body is over the limit.",
    429: "Too many requests are waiting.",
    500: "Translating failed.",
}


def create_app(service: Service, api_key: str | None, access: Access) -> ASGIApp:
    app = FastAPI(
        title="latentmt",
        version=__version__,
        docs_url=None,  # these pages load scripts from another site
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # a trace would hold the query string
        exception_handlers=dict.fromkeys(_EXPECTED, _failure),
    )
    lanes, downloads = Lanes(), Downloads()
    batcher = Batcher(partial(_guarded, service.translate_together))

    @app.post("/translate", response_model=Translated, **_described(TranslateRequest, *_BODY_TYPES))
    async def translate(request: Request) -> Response:
        fields = await read_request(request, TranslateRequest, api_key)
        started = time.perf_counter()
        cost = service.cost(fields, fields.alternatives)
        if cost < INSTANT_COST and fields.is_plain:
            service.translator(fields.source, fields.target)  # so that a wrong pair spoils no batch
            answer = await batcher.run(fields)
        else:
            work = partial(_guarded, service.translate, fields)
            answer = await lanes.for_cost(cost).run(work, request.receive)
        timing = {"Server-Timing": f"translate;dur={1000 * (time.perf_counter() - started):.2f}"}
        return Response(answer.model_dump_json(exclude_none=True), 200, timing, "application/json")

    @app.post("/detect", **_described(DetectRequest, *_BODY_TYPES))
    async def detect(request: Request) -> list[Detection]:
        fields = await read_request(request, DetectRequest, api_key)
        work = partial(_guarded, service.detect, fields)
        return await lanes.for_cost(service.cost(fields)).run(work, request.receive)

    @app.post("/translate_file", **_described(FileRequest, _MULTIPART))
    async def translate_file(request: Request) -> TranslatedFile:
        fields = await read_request(request, FileRequest, api_key)
        work = partial(_guarded, service.translate_file, fields)
        download, tally = await lanes.files.run(work, request.receive)
        return TranslatedFile(
            translatedFileUrl=str(request.url_for("download_file", name=downloads.add(download))),
            doubtful=tally.doubtful,
            untranslated=tally.untranslated,
        )

    @app.get("/download_file/{name}", response_class=Response, responses={404: {"model": Failure}})
    async def download_file(name: str) -> Response:
        if not (download := downloads.get(name)):
            raise HTTPException(404, f"There is no such file. Translations are kept {KEPT_MINUTES} minutes.")
        headers = _SAFE_HEADERS | {
            "Content-Disposition": _attachment(download.filename),
            "Cache-Control": "no-store",
        }
        return Response(download.content, 200, headers, "application/octet-stream")

    @app.get("/languages")
    async def languages() -> list[Language]:
        return service.languages()

    @app.get("/frontend/settings")
    async def settings() -> Settings:
        return service.settings(needs_key=bool(api_key))

    @app.get("/health")
    async def health() -> Health:
        return Health()

    async def page(request: Request) -> Response:
        file = _PAGE_FILES[request.scope["route"].path]
        headers = _SAFE_HEADERS | {"Cache-Control": "no-cache"}  # or two releases' scripts could meet
        return FileResponse(file, headers=headers, media_type=_MEDIA_TYPES.get(file.suffix))

    for path in _PAGE_FILES:
        app.get(path, include_in_schema=False)(page)

    async def shortcut(scope: Scope, receive: Receive, send: Send) -> None:
        """FastAPI's layers take about as long as translating a sentence, so that route goes around them."""
        if (scope.get("method"), scope.get("path")) != ("POST", "/translate"):
            return await app(scope, receive, send)
        request = Request(scope, receive)
        try:
            response = await translate(request)
        except _EXPECTED as error:
            response = await _failure(request, error)
        return await response(scope, receive, send)

    return restricted(shortcut, access)


async def _failure(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": _ADVICE_OF_AN_OPTION.sub("", str(error))}, 400)


def _described(kind: type[BaseModel], *media_types: str) -> dict[str, Any]:
    """A route's part of the OpenAPI description, which FastAPI cannot infer for a body of several types."""
    content = {name: {"schema": kind.model_json_schema()} for name in media_types}
    return {
        "description": "Outside JSON, the fields may also come in the query string.",
        "responses": {status: {"model": Failure, "description": text} for status, text in _FAILURES.items()},
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
    }


def _attachment(filename: str) -> str:
    encoded = quote(filename, safe="", errors="replace")
    return f"attachment; filename=\"{encoded}\"; filename*=UTF-8''{encoded}"


def _guarded(work: Callable[..., T], *arguments: Any) -> T:
    try:
        return work(*arguments)
    except _EXPECTED:
        raise
    except Exception as error:
        # Not the error's message, which may quote the user's text.
        log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        raise HTTPException(500, "Translating failed. The server's log says where.") from None
