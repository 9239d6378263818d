"""What a program needs of a message."""

from collections import Counter

from latentmt.text.protect.syntax import is_positional, placeholders


def signature(message: str) -> tuple[Counter[str], list[str]]:
    """Its placeholders, and the order of those that are filled in turn."""
    found = placeholders(message)
    return Counter(found), [*filter(is_positional, found)]
