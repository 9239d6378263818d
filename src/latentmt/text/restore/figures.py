"""Reading the figures that a model wrote, in any script and with any language's separators."""

import re
from collections.abc import Container

FIGURE = r"\d++(?>[.,:'’٫٬]\d++|[ \xa0\u2009\u202f]\d{3}(?!\d))*+"
_HOUR = r"\d\d?(?: ?[hч][ .]?\d\d(?!\d)|[時时点點시](?: ?\d\d?[分분]|\d\d(?!\d)))"
_WRITTEN = re.compile(rf"{_HOUR}|\d++(?>[.,:'’٫٬：．万萬億亿千만억]\d++|[ \xa0\u2009\u202f]\d{{3}}(?!\d))*+")
_DIGITS = re.compile(r"\d+")
_HALF_DAY = 12


def in_ascii(text: str) -> str:
    """With our digits and separators for those of other scripts, and for full-width ones."""
    if text.isascii():
        return text
    return re.sub(r"\d", lambda digit: str(int(digit[0])), text).translate(str.maketrans("٫٬٪", ".,%"))


def groups_of(figure: str) -> list[str]:
    return _DIGITS.findall(in_ascii(figure))


def digits_of(figure: str) -> str:
    return "".join(groups_of(figure)).lstrip("0")


def readings(figure: str, is_time: bool = False) -> set[str]:
    """The digits that it may be written with. A time has them on both clocks, and may drop its zeros."""
    if not (time := re.fullmatch(r"(\d\d?)[.:]?(\d\d|)" if is_time else r"(\d\d?):(\d\d)", figure)):
        return {digits_of(figure)}
    forms = time[2] or "00", time[2].lstrip("0")
    hours = int(time[1]), (int(time[1]) + _HALF_DAY) % (2 * _HALF_DAY)
    return {digits_of(f"{hour}{minutes}") for hour in hours for minutes in forms}


def figures_in(text: str, expected: Container[str]) -> list[tuple[int, int]]:
    """Where each starts and ends. "3,4" is two figures if those are expected, and 34 is not."""
    places = []
    for figure in _WRITTEN.finditer(text):
        groups = list(_DIGITS.finditer(text, *figure.span()))
        is_list = digits_of(figure[0]) not in expected and all(
            digits_of(one[0]) in expected for one in groups
        )
        places += [group.span() for group in groups] if is_list else [figure.span()]
    return places
