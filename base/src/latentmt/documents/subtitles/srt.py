"""SRT subtitles."""

import re
from collections.abc import Iterator
from itertools import pairwise

from latentmt.documents.editing import Lines
from latentmt.documents.inline import Written
from latentmt.documents.paragraph_spans import Paragraph
from latentmt.documents.render_context import RenderContext
from latentmt.documents.subtitles.cue_lines import MARKUP, Cue, read_times
from latentmt.documents.subtitles.cue_paragraphs import cue_paragraphs
from latentmt.documents.subtitles.cues import translate_cues
from latentmt.files import MalformedError

PARAGRAPH_GAP = "\n\n"

# Looser than the format, or a cue with damaged times would pass for the text of the one before.
_MEANT_AS_TIMES = re.compile(r"\s*(?:\d+:\d+:\d+[,.]\d|\d+[:.]\S{1,12} *-[- ]{0,3}>)|.*-->\s*\d+:\d")
_NUMBER = re.compile(r"[\s\ufeff]*-?\d+(?:\.\d*)?\s*")
_TIME = r"\d{1,9}[,.:]\d{1,9}[,.:]\d{1,9}(?:[,.:]\d{0,9})?"
_TIMES = re.compile(rf"\s*({_TIME}) *-[ -] *> *({_TIME})(?!\S)")
_LOOK_ALIKES = str.maketrans("<>{}\\", "‹›()＼")
_EXPECTED_TIMES = "expected times such as 00:00:01,000 --> 00:00:02,500. Correct the line."


def _defuse(text: str) -> str:
    """SRT has no escapes, so what would be read as markup or as times gets look-alike characters."""
    text = re.sub(r"(?<=\d) ?--> ?(?=\d)", " → ", text)
    return MARKUP.sub(lambda markup: markup[0].translate(_LOOK_ALIKES), text)


def render(text: str, context: RenderContext) -> str:
    lines = Lines(text)
    translate_cues(lines, _cues(lines.rows), lambda raw: [Written(raw)], _defuse, context)
    return lines.joined()


def paragraphs(text: str) -> list[Paragraph]:
    lines = Lines(text)
    return cue_paragraphs(text, lines, list(_cues(lines.rows)))


def _cues(lines: list[str]) -> Iterator[Cue]:
    times = [row for row, line in enumerate(lines) if _MEANT_AS_TIMES.match(line)]
    starts = [*(_cue_start(lines, row) for row in times), len(lines)]
    for row in range(starts[0]):
        if lines[row].strip():
            raise MalformedError(row + bool(_NUMBER.fullmatch(lines[row])), _EXPECTED_TIMES)
    for times_row, stop in zip(times, starts[1:], strict=True):
        if not (times_found := read_times(_TIMES, lines[times_row])):
            raise MalformedError(times_row, _EXPECTED_TIMES)
        rows = range(times_row + 1, stop)
        for above, row in pairwise(rows):
            if not lines[above].strip() and _NUMBER.fullmatch(lines[row]):
                raise MalformedError(row + 1, _EXPECTED_TIMES)
        yield Cue(rows, *times_found)


def _cue_start(lines: list[str], times_row: int) -> int:
    """The row of the cue's number, which some files leave out and some set off by blank lines."""
    above = next((row for row in reversed(range(times_row)) if lines[row].strip()), times_row)
    return above if _NUMBER.fullmatch(lines[above]) else times_row
