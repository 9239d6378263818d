"""Translated files, held in memory until they expire."""

import asyncio
import secrets
from pathlib import PurePath
from typing import NamedTuple

MAX_HELD_BYTES = 200_000_000
KEPT_MINUTES = 30


class Download(NamedTuple):
    filename: str
    content: bytes


class Downloads:
    def __init__(self) -> None:
        self._held: dict[str, Download] = {}

    def add(self, download: Download) -> str:
        """Returns the name under which it is held, which nobody can guess."""
        name = secrets.token_urlsafe(24) + PurePath(download.filename).suffix
        self._held[name] = download
        size = sum(len(held.content) for held in self._held.values())
        while size > MAX_HELD_BYTES:
            size -= len(self._held.pop(next(iter(self._held))).content)
        asyncio.get_running_loop().call_later(60 * KEPT_MINUTES, self._held.pop, name, None)
        return name

    def get(self, name: str) -> Download | None:
        return self._held.get(name)
