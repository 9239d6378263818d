"""The one error type that users see."""

from importlib.util import find_spec


class LatentMTError(Exception):
    """A mistake that the user can put right. The message names the cause and the remedy."""


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Refuse, with the install command, unless every one of the modules is installed."""
    for module in modules:
        if find_spec(module) is None:
            raise LatentMTError(
                f"{purpose} needs {module}, which is not installed. "
                f'In the latentmt checkout, run: pip install ".[{extra}]"'
            )
