"""Listening, and stopping cleanly."""

import errno
import gc
import signal
import socket
import sys

import uvicorn

from latentmt.cores import usable_cores
from latentmt.errors import LatentMTError
from latentmt.serve.access import Access, is_loopback
from latentmt.serve.app import create_app
from latentmt.serve.batching import THREADS
from latentmt.serve.connections import MAX_CONNECTIONS, Connection
from latentmt.serve.offer import Offer
from latentmt.serve.service import Service
from latentmt.workers import can_fork

_WARM_UP = "Hello. We have <b>3 dogs</b> in Sacramento."  # also loads all that text handling needs


def run_server(
    offer: Offer,
    host: str,
    port: int,
    api_key: str | None,
    hosts: list[str],
    origins: list[str],
) -> None:
    """Serve until SIGTERM or Ctrl-C, and then finish the requests in flight."""
    service = Service(offer)
    for translator in offer.named.values():  # loads every network, so that a damaged model is found now
        translator.translate(_WARM_UP)
        translator.alternatives(_WARM_UP, 1)
    if can_fork() and usable_cores() > 1:
        service.fork_workers(THREADS)
    with _listening(host, port) as listener:
        address, port = listener.getsockname()[:2]
        config = uvicorn.Config(
            create_app(service, api_key, Access(host, not is_loopback(address), hosts, origins)),
            http=Connection,
            ws="none",
            access_log=False,  # a query string may hold the user's text
            log_level="error",
            server_header=False,
            limit_concurrency=MAX_CONNECTIONS,
        )
        gc.freeze()  # or each full collection stops the server to walk all that was imported
        shown = f"[{host}]" if ":" in host else host
        # uvicorn raises the signal again once it has stopped, and being stopped is no failure.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        print(f"Serving on http://{shown}:{port}", file=sys.stderr, flush=True)
        uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise LatentMTError(f"Port {port} is in use. Choose another with --port.") from None
        raise LatentMTError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from None
    # Connections inherit this. Without it each answer's body waits 40 ms behind its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
