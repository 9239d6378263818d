"""WebVTT subtitles."""

import re
from collections.abc import Iterator

from latentmt.documents.editing import Lines
from latentmt.documents.html.entities import escaped, text_parts
from latentmt.documents.paragraph_spans import Paragraph
from latentmt.documents.render_context import RenderContext
from latentmt.documents.subtitles.cue_lines import Cue, read_times
from latentmt.documents.subtitles.cue_paragraphs import cue_paragraphs
from latentmt.documents.subtitles.cues import translate_cues
from latentmt.files import MalformedError

PARAGRAPH_GAP = "\n\n"

_SIGNATURE = re.compile(r"WEBVTT(?:\s|$)")
_LANGUAGE = "Language:"
_KEPT_BLOCK = re.compile(r"NOTE(?:\s|$)|(?:STYLE|REGION)\s*$|Region:|Style:")
_TIME = r"(?:\d{1,9}:)?\d\d?:\d\d?\.\d{3}"
_TIMES = re.compile(rf"\s*({_TIME})\s*-->\s*({_TIME})(?!\S)")
_MEANT_AS_TIMES = re.compile(r"\s*\d+:\d")
_EXPECTED_TIMES = "expected times such as 00:01.000 --> 00:02.500. Correct the line, or make it a NOTE."


def render(text: str, context: RenderContext) -> str:
    lines = Lines(text)
    for row, line in enumerate(lines.rows[: _block_end(lines.rows, 0)]):
        if line.startswith(_LANGUAGE):
            context.check_source(line.removeprefix(_LANGUAGE).strip(), row)
            lines.replace(range(row, row + 1), f"{_LANGUAGE} {context.target_language}")
    translate_cues(lines, _cues(lines.rows), text_parts, escaped, context)
    return lines.joined()


def paragraphs(text: str) -> list[Paragraph]:
    lines = Lines(text)
    return cue_paragraphs(text, lines, list(_cues(lines.rows)))


def _cues(lines: list[str]) -> Iterator[Cue]:
    if not _SIGNATURE.match(lines[0]):
        raise MalformedError(0, "a WebVTT file begins with WEBVTT. Add that line, or rename the file.")
    row, in_header = _block_end(lines, 0), True
    while row < len(lines):
        if not lines[row].strip():
            row += 1
        elif (times_row := _times_row(lines, row)) is not None:
            if not (times := read_times(_TIMES, lines[times_row])):
                raise MalformedError(times_row, _EXPECTED_TIMES)
            row, in_header = _block_end(lines, times_row), False
            yield Cue(range(times_row + 1, row), *times)
        elif _KEPT_BLOCK.match(lines[row]):
            row = _block_end(lines, row)
        else:
            damaged = [at for at, line in enumerate(lines[row : row + 2], row) if _MEANT_AS_TIMES.match(line)]
            # Before the first cue, players skip what they do not know, such as styles after a blank line.
            if damaged or not in_header:
                raise MalformedError(damaged[0] if damaged else row, _EXPECTED_TIMES)
            row = _block_end(lines, row)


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
