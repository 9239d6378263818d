"""Short requests from 16 connections to a server on loopback, against one thread in-process.

python benchmarks/serving.py SOURCES.txt [SECONDS]
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

import psutil
import uvloop
from common import best_seconds, processor

from latentmt import Translator

CONNECTIONS = 16
HEAD = (
    b"POST /translate HTTP/1.1\r\nHost: localhost\r\n"
    b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n"
)
LENGTH = re.compile(rb"content-length: (\d+)")


class Client(asyncio.Protocol):
    """A bare client, since a full one would cost more than the server that shares its cores."""

    def __init__(
        self, requests: Iterator[bytes], end: float, statuses: Counter[bytes], waits: list[float]
    ) -> None:
        self._requests, self._end, self._statuses, self._waits = requests, end, statuses, waits
        self.closed = asyncio.get_running_loop().create_future()

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._ask()

    def data_received(self, data: bytes) -> None:
        self._answer += data
        head, gap, body = self._answer.partition(b"\r\n\r\n")
        if gap and len(body) == int(LENGTH.search(head)[1]):
            self._statuses[head[9:12]] += 1
            self._waits.append(1000 * (time.perf_counter() - self._started))
            self._ask()

    def connection_lost(self, error: Exception | None) -> None:
        if self._started < self._end:
            self._statuses[b"lost"] += 1
        self.closed.set_result(None)

    def _ask(self) -> None:
        self._answer, self._started = b"", time.perf_counter()
        if self._started < self._end:
            self._transport.write(next(self._requests))
        else:
            self._transport.close()


async def load(port: int, sources: list[str], seconds: float) -> tuple[Counter[bytes], list[float]]:
    bodies = [json.dumps({"q": source, "source": "en", "target": "de"}).encode() for source in sources]
    requests = cycle([HEAD % len(body) + body for body in bodies])
    statuses, waits, loop = Counter(), [], asyncio.get_running_loop()
    client = partial(Client, requests, time.perf_counter() + seconds, statuses, waits)
    clients = [(await loop.create_connection(client, "127.0.0.1", port))[1] for _ in range(CONNECTIONS)]
    await asyncio.gather(*(one.closed for one in clients))
    return statuses, waits


def usage(server: psutil.Process) -> tuple[int, float]:
    """The memory and the processor time of the server and its workers. What they share counts once."""
    family = [server, *server.children()]
    memories = [one.memory_full_info() for one in family]
    memory = sum(getattr(one, "pss", one.rss) for one in memories)
    return memory, sum(sum(one.cpu_times()[:2]) for one in family)


def main(path: str, seconds: str = "60") -> None:
    sources, translator = Path(path).read_text().splitlines(), Translator(cache=0)
    in_process = len(sources) / best_seconds([lambda: translator.translate(sources)], 3)[0]
    with subprocess.Popen(
        [sys.executable, "-m", "latentmt", "serve", "--port", "0", "--cache", "0"], stderr=subprocess.PIPE
    ) as server:
        try:
            port, process = int(server.stderr.readline().rpartition(b":")[2]), psutil.Process(server.pid)
            uvloop.run(load(port, sources, 3))
            before, idle = usage(process)
            statuses, waits = uvloop.run(load(port, sources, float(seconds)))
            after, busy = usage(process)
        finally:
            server.terminate()
    rate = len(waits) / float(seconds)
    print(processor())
    print(f"{rate:,.0f} requests/s, {rate / in_process:.0%} of {in_process:,.0f} sentences/s in-process.")
    print(f"{statuses.total() - statuses[b'200']} errors in {statuses.total():,} requests.")
    print(f"Wait: median {median(waits):.1f} ms, 99th percentile {quantiles(waits, n=100)[-1]:.1f} ms.")
    print(f"The server's processor time: {1000 * (busy - idle) / len(waits):.2f} ms a request.")
    print(f"Memory: {before / 1e6:.1f} MB after the warm-up, {after / 1e6:.1f} MB at the end.")


if __name__ == "__main__":
    main(*sys.argv[1:])
