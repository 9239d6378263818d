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
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

import psutil
from common import best_seconds, processor

from latentmt import Translator

CONNECTIONS = 16


async def load(port: int, sources: list[str], seconds: float) -> tuple[Counter[bytes], list[float]]:
    """A bare client, since a full one would cost more than the server that shares its cores."""
    head = (
        b"POST /translate HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    )
    bodies = cycle(json.dumps({"q": source, "source": "en", "target": "de"}).encode() for source in sources)
    statuses, waits, end = Counter(), [], time.perf_counter() + seconds

    async def connection() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (started := time.perf_counter()) < end:
            body = next(bodies)
            writer.write(head % len(body) + body)
            answer = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.findall(rb"content-length: (\d+)", answer)[0]))
            statuses[answer.split()[1]] += 1
            waits.append(1000 * (time.perf_counter() - started))
        writer.close()

    await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))
    return statuses, waits


def main(path: str, seconds: str = "60") -> None:
    sources, translator = Path(path).read_text().splitlines(), Translator()
    in_process = len(sources) / best_seconds([lambda: translator.translate(sources)], 3)[0]
    with subprocess.Popen(
        [sys.executable, "-m", "latentmt", "serve", "--port", "0"], stderr=subprocess.PIPE
    ) as server:
        try:
            port, process = int(server.stderr.readline().rpartition(b":")[2]), psutil.Process(server.pid)
            asyncio.run(load(port, sources, 3))
            before = process.memory_info().rss
            statuses, waits = asyncio.run(load(port, sources, float(seconds)))
            after = process.memory_info().rss
        finally:
            server.terminate()
    rate = len(waits) / float(seconds)
    print(processor())
    print(f"{rate:,.0f} requests/s, {rate / in_process:.0%} of {in_process:,.0f} sentences/s in-process.")
    print(f"{len(waits) - statuses[b'200']} errors in {len(waits):,} requests.")
    print(f"Wait: median {median(waits):.1f} ms, 99th percentile {quantiles(waits, n=100)[-1]:.1f} ms.")
    print(f"Memory: {before / 1e6:.1f} MB after the warm-up, {after / 1e6:.1f} MB at the end.")


if __name__ == "__main__":
    main(*sys.argv[1:])
