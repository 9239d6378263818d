"""Showing the model a number in the place of a count, so that the words around it take that number's form."""

import re

from latentmt.text.languages import rules_of
from latentmt.text.passage import Markup, Part, Passage, Role, Verbatim

_NAME = r"(?:count|num|number|n)"
COUNT = re.compile(
    rf"\{{\{{\s*{_NAME}\s*(?:,[^{{}}]*)?\}}\}}|%?\{{{_NAME}\}}|%[(<]{_NAME}[)>][sd]|%(?:\d\$)?[,']?(?:ll?|z)?[diu]\b"
)


def with_number(passage: Passage, number: str) -> tuple[list[Part], Part] | None:
    """The passage with the number written in, and the count that it stands for. None unless there is one."""
    found: list[tuple[int, list[Part], Part]] = []
    for at, part in enumerate(passage):
        if isinstance(part, Markup):
            found += [(at, [number], part)] * (part.role is Role.NUMBER)
        elif _pattern(number).search(COUNT.sub("", part)):
            return None
        else:
            found += [
                (at, [part[: count.start()], number, part[count.end() :]], Verbatim(count[0]))
                for count in COUNT.finditer(part)
            ]
    if len(found) != 1:
        return None
    at, written, count = found[0]
    return [*passage[:at], *written, *passage[at + 1 :]], count


def with_count(translation: Passage, number: str, count: Part, language: str) -> list[Part] | None:
    """None unless the translation shows the number exactly once, in digits or spelt out."""
    result: list[Part] = []
    places = 0
    for part in translation:
        if isinstance(part, str) and len(pieces := _pattern(number).split(part)) > 1:
            places += len(pieces) - 1
            result += filter(None, [type(part)(pieces[0]), count, type(part)(pieces[-1])])
        elif isinstance(part, Verbatim) and part.isalpha() and _is_numeral(part, number, language):
            places += 1
            result.append(count)
        else:
            result.append(part)
    return result if places == 1 else None


def _is_numeral(word: str, number: str, language: str) -> bool:
    numerals = {str(value): one for value, one in enumerate(rules_of(language).numerals, 1)}
    return number in numerals and re.match(numerals[number], word, re.IGNORECASE) is not None


def _pattern(number: str) -> re.Pattern[str]:
    """With any language's separators."""
    digits = r"[.,\s]?".join(number.replace(".", ""))
    return re.compile(rf"(?<![A-Za-z_\d%{{$])(?<!\d[.,]){digits}(?![A-Za-z_\d}}$]|[.,]\d)")
