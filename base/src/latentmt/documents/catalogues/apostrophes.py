"""Apostrophes, with which ICU and Java's MessageFormat quote: '' is one, and '{a}' is no placeholder."""

import re
from collections.abc import Callable, Iterator

from latentmt.documents.inline import Kept, is_unchanged, text_of, unpacked
from latentmt.documents.render_context import joined
from latentmt.text.passage import Part, Role

_ARGUMENT = r"\{[^{}]*+\}"
_SYNTAX = re.compile(rf"(''|(?<!\w)'[{{}}](?>[^']|'')*+'|{_ARGUMENT})")
_DOUBLED = re.compile(r"[\w}]''|''[\w{]")
# Libraries for JavaScript also quote tags. None of those that write {{name}} quotes at all.
_OPENS_A_QUOTATION = re.compile(r"'(?=\{(?!\{)|<\w|'\{)")


def translate_unquoted(
    parts: list[Part], translate: Callable[[list[Part]], list[Part]], is_message_format: bool
) -> list[Part]:
    """Translate what the message shows, and write its apostrophes so that they hide no placeholder.

    They are doubled if the source's are, or if it `is_message_format`, where any single one quotes.
    """
    text = text_of(parts)
    doubles = is_message_format or bool(_DOUBLED.search(text) and not has_single_apostrophe(text))
    source = [*_unquoted(parts, doubles)] if re.search("'['{}]", text) else parts
    translation = translate(source)
    if is_unchanged(unpacked(translation), unpacked(source)):
        return parts
    if "'" not in text_of(translation):
        return unpacked(translation)
    return unpacked(_doubled(translation) if doubles else _curled(translation))


def has_single_apostrophe(message: str) -> bool:
    """One that quotes no brace, which shows that the message is not read by MessageFormat."""
    return "'" in _SYNTAX.sub("", message)


def _unquoted(parts: list[Part], doubles: bool) -> Iterator[Part]:
    for part in joined(parts):
        if not isinstance(part, str):
            yield part
            continue
        for piece in filter(None, _SYNTAX.split(part)):
            if piece.startswith(("'{", "'}")):  # kept whole, it means the same whether or not it is quoted
                yield Kept(Role.WORD, [piece])
            else:
                yield "'" if doubles and piece == "''" else piece


def _doubled(parts: list[Part]) -> Iterator[Part]:
    for part in joined(parts):
        if isinstance(part, str):
            yield re.sub(f"({_ARGUMENT})|'", lambda found: found[1] or "''", part)
        else:
            yield part


def _curled(parts: list[Part]) -> Iterator[Part]:
    """A file does not say whether ICU will read it. The typographic apostrophe is right either way."""
    for at, part in enumerate(parts):
        if isinstance(part, str) and "'" in part:
            following = text_of(unpacked(parts[at + 1 : at + 4]))[:2]
            curled = _OPENS_A_QUOTATION.sub("’", part + following)[: len(part)]
            yield part if curled == part else curled
        else:
            yield part
