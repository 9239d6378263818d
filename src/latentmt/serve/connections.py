"""A connection that cannot be held open for nothing."""

import asyncio
import math
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_CONNECTIONS = 512
MAX_HEAD_BYTES = 65_536
HEAD_SECONDS = 10
READING_SECONDS = 600
READING_SECONDS_AT_SHUTDOWN = 5
WATCH_SECONDS = 1


class _JoinedWrites:
    """A transport that sends an answer's head with its body. Each write is a system call and a packet."""

    def __init__(self, transport: asyncio.Transport, loop: asyncio.AbstractEventLoop) -> None:
        self._transport, self._loop, self._head = transport, loop, b""
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._head and data.startswith(b"HTTP/"):
            self._head = data
            self._loop.call_soon(self._flush)  # in case no body follows
        else:
            data, self._head = self._head + data, b""
            self._transport.write(data)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        if self._head and not self.is_closing():
            self.write(b"")


class Connection(HttpToolsProtocol):
    """uvicorn times only the silence after an answer, and takes a head of any size.

    It also waits without end for a client to read its answer.
    """

    _deadline = math.inf  # for the next request's head; infinite while a request is served
    _head_bytes: int | None = None  # None outside a head
    _reading_seconds = READING_SECONDS

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(cast(asyncio.Transport, _JoinedWrites(transport, self.loop)))
        if len(self.connections) >= MAX_CONNECTIONS:
            self._make_room()
        self._deadline = self.loop.time() + HEAD_SECONDS
        self._unread_since = self.loop.time()
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        self._watchdog.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_bytes is not None and not self.transport.is_closing():
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES:
                self.send_400_response(f"The request's head is larger than {MAX_HEAD_BYTES:,} bytes.")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._head_bytes = 0

    def on_headers_complete(self) -> None:
        self._deadline, self._head_bytes = math.inf, None
        super().on_headers_complete()

    def on_response_complete(self) -> None:
        if not self.pipeline:
            self._deadline = self.loop.time() + HEAD_SECONDS
        super().on_response_complete()

    def shutdown(self) -> None:
        self._unread_since, self._reading_seconds = self.loop.time(), READING_SECONDS_AT_SHUTDOWN
        super().shutdown()

    def _watch(self) -> None:
        """One timer that looks at the deadlines costs less than a new timer for each request."""
        now = self.loop.time()
        if not self.transport.get_write_buffer_size():
            self._unread_since = now
        if now - self._unread_since > self._reading_seconds:
            self.transport.abort()  # closing would wait for the client
        elif now >= self._deadline:
            self.transport.close()
        self._watchdog = self.loop.call_later(WATCH_SECONDS, self._watch)

    def _make_room(self) -> None:
        """Drop the connection that has been idle the longest."""
        others = (other for other in self.connections if isinstance(other, Connection))
        idlest = min(others, key=lambda other: other._deadline)
        if idlest._deadline < math.inf:
            self.connections.discard(idlest)
            idlest.transport.abort()
