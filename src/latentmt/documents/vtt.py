"""WebVTT subtitles. Only rows of text are replaced, as webvtt-py drops the blocks that it cannot read."""

import re
from collections.abc import Iterator

import webvtt
from webvtt.errors import MalformedCaptionError

from latentmt.documents.cues import translate_cue
from latentmt.documents.inline import ESCAPES, Kind, Syntax
from latentmt.documents.rendering import Lines, MalformedError, TranslateOne

_SYNTAX = Syntax(ESCAPES, unpaired=Kind.MARK, keeps_line_count=True)
_SIGNATURE = re.compile(r"WEBVTT(?:\s|$)")
_KEPT_BLOCK = re.compile(r"NOTE(?:\s|$)|(?:STYLE|REGION)\s*$")
_EXPECTED_TIMES = "expected times such as 00:01.000 --> 00:02.500. Correct the line, or make it a NOTE."


def render_vtt(text: str, translate: TranslateOne) -> str:
    lines = Lines(text)
    for rows in _cue_texts(lines.rows):
        translate_cue(lines, rows, _SYNTAX, translate)
    return lines.joined()


def _cue_texts(lines: list[str]) -> Iterator[range]:
    if not _SIGNATURE.match(lines[0]):
        raise MalformedError(0, "a WebVTT file begins with WEBVTT. Add that line, or rename the file.")
    row = _block_end(lines, 0)
    while row < len(lines):
        if not lines[row].strip():
            row += 1
        elif (times_row := _times_row(lines, row)) is not None:
            _check_times(lines[times_row], times_row)
            row = _block_end(lines, times_row)
            yield range(times_row + 1, row)
        elif _KEPT_BLOCK.match(lines[row]):
            row = _block_end(lines, row)
        else:
            below = "".join(lines[row + 1 : row + 2])
            raise MalformedError(row + below[:1].isdigit(), _EXPECTED_TIMES)


def _times_row(lines: list[str], start: int) -> int | None:
    """A cue's times are on its first line, or on the second after an identifier."""
    return next((row for row, line in enumerate(lines[start : start + 2], start) if "-->" in line), None)


def _block_end(lines: list[str], start: int) -> int:
    for row in range(start + 1, len(lines)):
        if not lines[row] or "-->" in lines[row]:
            return row
        # A line of spaces is text in automatic captions, but a separator in files edited by hand.
        if lines[row].isspace() and _opens_block(lines, row + 1):
            return row
    return len(lines)


def _opens_block(lines: list[str], row: int) -> bool:
    return row == len(lines) or _times_row(lines, row) is not None or bool(_KEPT_BLOCK.match(lines[row]))


def _check_times(line: str, row: int) -> None:
    try:
        captions = webvtt.from_string(f"WEBVTT\n\n{line}\ntext").captions
    except (MalformedCaptionError, ValueError):
        raise MalformedError(row, _EXPECTED_TIMES) from None
    if not captions:
        raise MalformedError(row, _EXPECTED_TIMES)
