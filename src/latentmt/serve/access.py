"""Keeping other sites' pages away from the server."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


@dataclass(frozen=True)
class Access:
    listens_on: str = "127.0.0.1"  # as the user named it
    is_public: bool = False  # whether that is beyond loopback, where the server cannot know its names
    hosts: Collection[str] = ()  # its other names, in lower case
    origins: Collection[str] = ()

    def refusal(self, host: str | None, origin: str | None) -> str | None:
        """Why a request with these headers is refused, if it is. A browser always names the host."""
        if host is not None and not self._is_own(_name_in(f"//{host}")):
            return "The server does not answer to this host name. Start it with --allow-host NAME."
        if origin is not None and not self._is_welcome(origin, host):
            return "Pages of this origin may not call the server. Start it with --allow-origin SITE."
        return None

    def _is_own(self, name: str) -> bool:
        """A site can point its own name at this machine, and its pages then count as ours."""
        if self.is_public and not self.hosts:
            return True
        return is_loopback(name) or name in self.hosts or name == self.listens_on.lower()

    def _is_welcome(self, origin: str, host: str | None) -> bool:
        # A proxy may replace the host, so the origin of our own page can differ from it.
        is_own_page = origin.partition("://")[2] == host or _name_in(origin) in self.hosts
        return is_own_page or origin in self.origins or "*" in self.origins


def is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ip_address(name).is_loopback
    return name.removesuffix(".").rpartition(".")[2] == "localhost"


def restricted(app: ASGIApp, access: Access) -> ASGIApp:
    """CORS alone hides only the answer: the request would still be carried out."""
    if access.origins:
        app = CORSMiddleware(app, access.origins, allow_methods=["GET", "POST"], allow_headers=["*"])

    refusal_of = lru_cache(16)(access.refusal)  # clients send the same few headers again and again

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        refusal = refusal_of(headers.get("host"), headers.get("origin"))
        await (JSONResponse({"error": refusal}, 403) if refusal else app)(scope, receive, send)

    return checked


def _name_in(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
