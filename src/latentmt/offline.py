"""Whether anything may be downloaded."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from latentmt.errors import LatentMTError

_is_forbidden = ContextVar("is_forbidden", default=False)


def is_offline() -> bool:
    setting = os.environ.get("LATENTMT_OFFLINE", "").strip().lower()
    return _is_forbidden.get() or setting not in ("", "0", "false", "no", "off")


@contextmanager
def offline_if(is_forbidden: bool) -> Iterator[None]:
    """Forbid this thread's downloads. Nothing allows what the environment or an outer block forbids."""
    token = _is_forbidden.set(is_forbidden or _is_forbidden.get())
    try:
        yield
    finally:
        _is_forbidden.reset(token)


def refuse_if_offline(need: str, remedy: str = "Allow them") -> None:
    if is_offline():
        raise LatentMTError(f"{need}, and --offline or LATENTMT_OFFLINE forbids downloads. {remedy}.")
