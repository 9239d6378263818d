"""Reading a request's fields from JSON, a form or the query string, within limits."""

import asyncio
import json
import secrets
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message

from latentmt.serve.messages import MAX_TEXTS

M = TypeVar("M", bound=BaseModel)
MAX_BODY_BYTES = 1_000_000
_BODY_SECONDS = 30


async def read_request(request: Request, kind: type[M], api_key: str | None) -> M:
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            fields = await _fields(_limited(request))
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"The request's body did not arrive in {_BODY_SECONDS} seconds.") from None
    # ascii() gives bytes for any value, and equal ones only for an equal string.
    if api_key and not secrets.compare_digest(ascii(fields.get("api_key")), ascii(api_key)):
        raise HTTPException(403, "api_key is missing or wrong.")
    try:
        return kind.model_validate({name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        faults = error.errors(include_input=False)
        # Of a field that may have two types, the fault that is not about its type says more.
        fault = next((fault for fault in faults if not fault["type"].endswith("_type")), faults[0])
        raise HTTPException(400, f"{fault['loc'][0]}: {fault['msg']}.") from None


def _limited(request: Request) -> Request:
    def check(size: int) -> None:
        if size > MAX_BODY_BYTES:
            raise HTTPException(413, f"The request is larger than {MAX_BODY_BYTES:,} bytes. Split it.")

    check(int(request.headers.get("content-length", 0)))
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return Request(request.scope, receive)


async def _fields(request: Request) -> dict[str, Any]:
    is_json = request.headers.get("content-type", "").partition(";")[0].strip().lower().endswith("json")
    if is_json and (body := await request.body()):
        return _json_object(body)
    async with request.form(max_files=0, max_fields=MAX_TEXTS + 10) as form:
        given = [*request.query_params.multi_items(), *form.multi_items()]
    texts = [value for name, value in given if name == "q"]
    return dict(given) | ({"q": texts} if len(texts) > 1 else {})


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise HTTPException(400, "The body is not a JSON object.")
    return fields
