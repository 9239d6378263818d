"""Reading from the registry, within limits."""

import os
import zlib
from collections.abc import Callable, Iterator
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from latentmt.errors import LatentMTError
from latentmt.offline import refuse_if_offline
from latentmt.version import __version__

MOZILLA = (
    "https://storage.googleapis.com/moz-fx-translations-data--303e-prod-translations-data/db/models.json"
)
SILENT_SECONDS = 30
_CHUNK_BYTES = 1 << 16
_GZIP = zlib.MAX_WBITS | 16
# A secure address leads to no insecure one, and none on the network leads to this machine's files.
_LEADS_TO = {"https": ("https",), "http": ("http", "https"), "file": ("file", "http", "https")}


def index_url() -> str:
    """A mirror is named by its list, or by the folder that holds `models.json`, on a server or a disk."""
    named = os.environ.get("LATENTMT_REGISTRY", "").strip() or MOZILLA
    url = named if "://" in named else Path(named).expanduser().absolute().as_uri()
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in _LEADS_TO and "@" not in parts.netloc and parts.port != 0
    except ValueError:
        is_usable = False
    if not is_usable:  # the message does not quote it, as it may hold a password
        raise LatentMTError("LATENTMT_REGISTRY must be a path, or an https or http address with no password.")
    return url if parts.path.endswith(".json") or parts.query else f"{url.rstrip('/')}/models.json"


def check_leads_to(url: str, other: str) -> None:
    if urlsplit(other).scheme not in _LEADS_TO[urlsplit(url).scheme]:
        raise LatentMTError(f"{url} leads to {other!r}, which is less safe. Use another mirror.")


def read_url(url: str, limit: int) -> bytes:
    return b"".join(_chunks(url, limit))


def read_gzipped(url: str, limit: int, on_progress: Callable[[int], object]) -> bytearray:
    """Unpacked into memory, so that a process that is killed meanwhile leaves nothing."""
    content, unpacker = bytearray(), zlib.decompressobj(_GZIP)
    try:
        for chunk in _chunks(url, limit + limit // 100 + _CHUNK_BYTES):  # gzip can add a little
            content += (unpacked := unpacker.decompress(chunk, limit + 1 - len(content)))
            if len(content) > limit:
                raise refused(url, f"holds more than {limit:,} bytes")
            on_progress(len(unpacked))
    except zlib.error:
        raise refused(url, "is damaged, or is not gzipped") from None
    if not unpacker.eof or unpacker.unused_data:
        raise refused(url, "has more after its end" if unpacker.eof else "is cut short")
    return content


def refused(url: str, fault: str) -> LatentMTError:
    return LatentMTError(f"{url} {fault}, so it was not installed. Try again, or use another mirror.")


def _chunks(url: str, limit: int) -> Iterator[bytes]:
    refuse_if_offline("This needs the registry of models")
    received = 0
    try:
        request = Request(url, headers={"User-Agent": f"latentmt/{__version__}"})
        with build_opener(_SafeRedirects).open(request, timeout=SILENT_SECONDS) as response:
            while chunk := response.read1(_CHUNK_BYTES):
                if (received := received + len(chunk)) > limit:
                    raise refused(url, "is far too large")
                yield chunk
    except (OSError, HTTPException, ValueError) as error:
        cause = f"status {error.code}" if isinstance(error, HTTPError) else getattr(error, "reason", error)
        said = "".join(filter(str.isprintable, str(cause)))[:200]  # it may quote the server
        raise LatentMTError(
            f"Cannot fetch {url}: {said}.\nCheck the connection, or name a mirror in LATENTMT_REGISTRY."
        ) from None


class _SafeRedirects(HTTPRedirectHandler):
    def redirect_request(self, request: Request, *answer: Any, **named: Any) -> Request | None:  # type: ignore[override]
        check_leads_to(request.full_url, answer[-1])
        return super().redirect_request(request, *answer, **named)
