"""Requests as the tests send them, and a server within the test's own process."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager
from functools import partial

import httpx
import uvicorn

from latentmt.serve.access import Access
from latentmt.serve.app import create_app
from latentmt.serve.connections import Connection
from latentmt.serve.offer import Offer
from latentmt.serve.service import Service

QUESTION = "Where is the station?"
FIELDS = {"q": QUESTION, "source": "en", "target": "de"}


def post(url, headers=None, **changes):
    return httpx.post(f"{url}/translate", json=FIELDS | changes, headers=headers, timeout=60)


def raw_request(**changes):
    body = json.dumps(FIELDS | changes)
    head = "POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
    return f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


def upload(url, name, content, headers=None, **changes):
    fields, files = {"source": "en", "target": "de"} | changes, {"file": (name, content)}
    return httpx.post(f"{url}/translate_file", data=fields, files=files, headers=headers, timeout=60)


@asynccontextmanager
async def in_process(translator):
    app = create_app(Service(Offer([translator])), None, Access())
    server = uvicorn.Server(uvicorn.Config(app, http=Connection, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        serving = asyncio.create_task(server.serve([listener]))
        try:
            async with asyncio.timeout(30):
                yield server, partial(asyncio.open_connection, *address)
        finally:
            server.should_exit = True
            await serving
