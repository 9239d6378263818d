"""SRT subtitles. Only rows of text are replaced, as srt.compose would respell times and numbers."""

import re
from collections.abc import Iterator
from itertools import pairwise

import srt

from latentmt.documents.cues import MARKUP, translate_cue
from latentmt.documents.inline import Kind, Syntax
from latentmt.documents.rendering import Lines, MalformedError, TranslateOne

# Looser than the format: srt.parse would take a cue with damaged times for the text of the one before.
_MEANT_AS_TIMES = re.compile(r"\s*(?:\d+:\d+:\d+[,.]\d|\d+[:.]\S{1,12} *-[- ]{0,3}>)|.*-->\s*\d+:\d")
_NUMBER = re.compile(r"[\s\ufeff]*-?\d+(?:\.\d*)?\s*")
_TIMES_CHARACTERS = 100  # srt.parse takes quadratic time on a long number.
_LOOK_ALIKES = str.maketrans("<>{}\\", "‹›()＼")
_EXPECTED_TIMES = "expected times such as 00:00:01,000 --> 00:00:02,500. Correct the line."


def _defuse(text: str) -> str:
    """SRT has no escapes, so what would be read as markup or as times gets look-alike characters."""
    text = re.sub(r"(?<=\d) ?--> ?(?=\d)", " → ", text)
    return MARKUP.sub(lambda markup: markup[0].translate(_LOOK_ALIKES), text)


_SYNTAX = Syntax(escapes={}, unpaired=Kind.MARK, keeps_line_count=True, defuse=_defuse)


def render_subrip(text: str, translate: TranslateOne) -> str:
    lines = Lines(text)
    for rows in _cue_texts(lines.rows):
        translate_cue(lines, rows, _SYNTAX, translate)
    return lines.joined()


def _cue_texts(lines: list[str]) -> Iterator[range]:
    times = [row for row, line in enumerate(lines) if _MEANT_AS_TIMES.match(line)]
    starts = [*(_cue_start(lines, row) for row in times), len(lines)]
    for row in range(starts[0]):
        if lines[row].strip():
            raise MalformedError(row + bool(_NUMBER.fullmatch(lines[row])), _EXPECTED_TIMES)
    for times_row, stop in zip(times, starts[1:], strict=True):
        try:
            next(srt.parse(lines[times_row].strip()[:_TIMES_CHARACTERS]))
        except (srt.SRTParseError, ValueError, OverflowError):
            raise MalformedError(times_row, _EXPECTED_TIMES) from None
        rows = range(times_row + 1, stop)
        for above, row in pairwise(rows):
            if not lines[above].strip() and _NUMBER.fullmatch(lines[row]):
                raise MalformedError(row + 1, _EXPECTED_TIMES)
        yield rows


def _cue_start(lines: list[str], times_row: int) -> int:
    """The row of the cue's number, which some files leave out and some set off by blank lines."""
    above = next((row for row in reversed(range(times_row)) if lines[row].strip()), times_row)
    return above if _NUMBER.fullmatch(lines[above]) else times_row
