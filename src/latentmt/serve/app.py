"""The routes."""

import logging
import time
import traceback
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from latentmt.errors import LatentMTError
from latentmt.serve.fields import read_request
from latentmt.serve.lanes import INSTANT_COST, Lanes
from latentmt.serve.messages import (
    Detection,
    DetectRequest,
    Failure,
    Health,
    Language,
    Translated,
    TranslateRequest,
)
from latentmt.serve.service import Service

log = logging.getLogger(__name__)

T = TypeVar("T")
_PAGE = Path(__file__).parent / "page"
_PAGE_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_FAILURES = {
    400: "A field is missing, malformed, unknown or over its limit.",
    403: "The key is wrong.",
    408: "The body did not arrive in time.",
    413: "The body is over the limit.",
    429: "Too many requests are waiting.",
    500: "Translating failed.",
}


def create_app(service: Service, api_key: str | None, origins: list[str]) -> FastAPI:
    # FastAPI's documentation pages load scripts from another site.
    app = FastAPI(title="latentmt", version=version("latentmt"), docs_url=None, redoc_url=None)
    lanes = Lanes()
    if origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"], allow_headers=["*"]
        )

    @app.post("/translate", response_model=Translated, **_described(TranslateRequest))
    async def translate(request: Request) -> Response:
        fields = await read_request(request, TranslateRequest, api_key)
        started = time.perf_counter()
        cost = service.cost(fields) + INSTANT_COST * (
            fields.source == "auto"
        )  # the detector may have to load
        answer = await lanes.run(partial(_guarded, service.translate, fields), cost)
        timing = {"Server-Timing": f"translate;dur={1000 * (time.perf_counter() - started):.2f}"}
        return Response(answer.model_dump_json(exclude_none=True), 200, timing, "application/json")

    @app.post("/detect", **_described(DetectRequest))
    async def detect(request: Request) -> list[Detection]:
        fields = await read_request(request, DetectRequest, api_key)
        return await lanes.run(partial(_guarded, service.detector.rank, fields.q), INSTANT_COST)

    @app.get("/languages")
    async def languages() -> list[Language]:
        return service.languages()

    @app.get("/health")
    async def health() -> Health:
        return Health()

    async def page(request: Request) -> Response:
        name, media_type = _PAGE_FILES[request.scope["route"].path]
        return FileResponse(_PAGE / name, headers=_PAGE_HEADERS, media_type=media_type)

    for path in _PAGE_FILES:
        app.get(path, include_in_schema=False)(page)

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)

    @app.exception_handler(LatentMTError)
    async def mistaken(_: Request, error: LatentMTError) -> Response:
        return JSONResponse({"error": str(error)}, 400)

    return app


def _described(kind: type[BaseModel]) -> dict[str, Any]:
    """A route's part of the OpenAPI description, which FastAPI cannot infer for a body of three types."""
    types = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"
    content = {name: {"schema": kind.model_json_schema()} for name in types}
    return {
        "description": "Outside JSON, the fields may also come in the query string.",
        "responses": {status: {"model": Failure, "description": text} for status, text in _FAILURES.items()},
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
    }


def _guarded(work: Callable[[Any], T], argument: Any) -> T:
    try:
        return work(argument)
    except LatentMTError:
        raise
    except Exception as error:
        # Not the error's message, which may quote the user's text.
        log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        raise HTTPException(500, "Translating failed. The server's log says where.") from None
