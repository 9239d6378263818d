"""Reading a request's fields from JSON, a form or the query string, within limits."""

import asyncio
import json
import secrets
from collections.abc import AsyncGenerator
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl

from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from latentmt.documents.content import MAX_DOCUMENT_BYTES
from latentmt.serve.messages import MAX_TEXTS, FileRequest, Upload

M = TypeVar("M", bound=BaseModel)
_MAX_FIELDS = MAX_TEXTS + 10


class _Limits(NamedTuple):
    size: int
    seconds: int
    files: int
    excess: str  # the message for a body over the size


_MAX_TEXT_BYTES = 1_000_000
_FOR_TEXT = _Limits(
    _MAX_TEXT_BYTES, seconds=30, files=0, excess=f"The request is larger than {_MAX_TEXT_BYTES:,} bytes."
)
_FOR_A_FILE = _Limits(
    MAX_DOCUMENT_BYTES + 100_000,  # with room for the other fields
    seconds=120,
    files=1,
    excess=f"The file is larger than {MAX_DOCUMENT_BYTES:,} bytes.",
)


async def read_request(request: Request, kind: type[M], api_key: str | None) -> M:
    limits = _FOR_A_FILE if kind is FileRequest else _FOR_TEXT
    try:
        async with asyncio.timeout(limits.seconds):
            fields = await _fields(request, limits)
    except TimeoutError:
        raise HTTPException(408, f"The request's body did not arrive in {limits.seconds} seconds.") from None
    # ascii() gives bytes for any value, and equal ones only for an equal string.
    if api_key and not secrets.compare_digest(ascii(fields.get("api_key")), ascii(api_key)):
        raise HTTPException(403, "api_key is missing or wrong.")
    try:
        # Clients send an option that is not set as null or as an empty string.
        return kind.model_validate(
            {
                name: value
                for name, value in fields.items()
                if value is not None and (value != "" or name == "q")
            }
        )
    except ValidationError as error:
        faults = error.errors(include_input=False)
        # Of a field that may have two types, the fault that is not about its type says more.
        fault = next((fault for fault in faults if not fault["type"].endswith("_type")), faults[0])
        raise HTTPException(400, f"{fault['loc'][0]}: {fault['msg']}.") from None


async def _fields(request: Request, limits: _Limits) -> dict[str, Any]:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    given: list[tuple[str, Any]] = []
    if media_type == "multipart/form-data":
        given = await _parts(request, limits)
    else:
        body = b"".join([chunk async for chunk in _body(request, limits)])
        if body and media_type.endswith("json"):
            return _json_object(body)
        if media_type == "application/x-www-form-urlencoded":
            given = _pairs(body)
    given = _pairs(request.scope["query_string"]) + given
    texts = [value for name, value in given if name == "q"]
    return dict(given) | ({"q": texts} if len(texts) > 1 else {})


async def _body(request: Request, limits: _Limits) -> AsyncGenerator[bytes, None]:
    declared, received, more = int(request.headers.get("content-length", 0)), 0, True
    while more and max(declared, received) <= limits.size:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        received, more = received + len(message["body"]), message["more_body"]
        yield message["body"]
    if max(declared, received) > limits.size:
        raise HTTPException(413, f"{limits.excess} Split it.")


async def _parts(request: Request, limits: _Limits) -> list[tuple[str, Any]]:
    parser = MultiPartParser(
        request.headers, _body(request, limits), max_files=limits.files, max_fields=_MAX_FIELDS
    )
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError) as error:
        raise HTTPException(400, f"The multipart body is malformed: {error}") from None
    try:
        return [
            (name, Upload(part.filename or "", await part.read()) if isinstance(part, UploadFile) else part)
            for name, part in form.multi_items()
        ]
    finally:
        await form.close()


def _pairs(encoded: bytes) -> list[tuple[str, str]]:
    """Starlette would read bytes that are not percent-encoded, as `curl -d` sends them, as Latin-1."""
    try:
        return parse_qsl(
            encoded.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MAX_FIELDS
        )
    except UnicodeError:
        raise HTTPException(400, "The form is not UTF-8.") from None
    except ValueError:
        raise HTTPException(400, f"The form has more than {_MAX_FIELDS:,} fields. Split it.") from None


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise HTTPException(400, "The body is not a JSON object.")
    return fields
