"""Which lines of subtitles are one speaker's sentence, within a cue and from one cue to the next."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from latentmt.files import MalformedError

MAX_CUE_CHARACTERS = 5_000
MAX_CUES_A_SENTENCE = 4
MAX_PAUSE_SECONDS = 2

# Tags, WebVTT timestamps, and the override codes that SRT borrowed from other formats.
_TIMED = r"<\d[\d:]*\.\d+>|\\N"
MARKUP = re.compile(rf"</?[A-Za-z][^<>\n]*>|\{{(?:\\|[A-Za-z]:)[^{{}}\n]*\}}|\\h|{_TIMED}")
SPEAKER = re.compile(r"\s*(?:(?:[-‐–—](?!\d)|>>|&gt;&gt;)\s*|[A-Z]{2,}(?: [A-Z\d]+)?:(?:\s+|$))+")
_VOICE = re.compile(r"\s*(<v[ .][^<>]*>)")
_SENTENCE_END = re.compile(r"(?<!\bMrs)(?<!\b(?:Mr|Ms|Dr|St))(?<!\bProf)[.?!…。？！؟।♪][\"'”’“»«」』]*$")
_UNFINISHED = re.compile(r"(?:[,、，،]|\b[a-z]+)$")
_STYLED_LINE = re.compile(r"(<[A-Za-z][^<>]*>).*</\w+>")
_SOUND = re.compile(r"\[.*\]|\(.*\)")


class Cue(NamedTuple):
    rows: range
    start: float  # seconds
    end: float


def read_times(pattern: re.Pattern[str], line: str) -> tuple[float, float] | None:
    """A cue's start and end, which are the pattern's two groups."""
    found = pattern.match(line)
    return (_seconds(found[1]), _seconds(found[2])) if found else None


def utterances(lines: list[str], cues: Iterable[Cue]) -> Iterator[list[range]]:
    """Lines that are translated together, as a range of rows for each cue that they lie in."""
    rows: list[range] = []
    last_end = 0.0
    for cue in cues:
        if sum(len(lines[row]) + 1 for row in cue.rows) > MAX_CUE_CHARACTERS:
            raise MalformedError(
                cue.rows.start, f"a cue is over {MAX_CUE_CHARACTERS:,} characters long. Split it."
            )
        is_near = -1 < cue.start - last_end <= MAX_PAUSE_SECONDS
        for row in filter(lambda row: lines[row].strip(), cue.rows):
            if rows and row == rows[-1].stop and _runs_on(lines[row - 1], lines[row]):
                rows[-1] = range(rows[-1].start, row + 1)
                continue
            can_join = (
                rows and rows[-1].start < cue.rows.start and is_near and len(rows) < MAX_CUES_A_SENTENCE
            )
            if rows and not (
                can_join and _runs_into(lines[rows[-1].start : rows[-1].stop], lines[row : cue.rows.stop])
            ):
                yield rows
                rows = []
            rows.append(range(row, row + 1))
        last_end = cue.end
    if rows:
        yield rows


def _seconds(time: str) -> float:
    whole, fraction = found.groups() if (found := re.fullmatch(r"(.*)[,.](\d*)", time)) else (time, "")
    fields = reversed(re.findall(r"\d+", whole)[:3])
    return sum(int(field) * 60**place for place, field in enumerate(fields)) + float(f"0.{fraction}")


def _shown(line: str) -> str:
    return MARKUP.sub("", line).strip()


def _runs_on(upper: str, lower: str) -> bool:
    """Whether one speaker's sentence continues from the upper line to the lower."""
    upper_text, lower_text = _shown(upper), _shown(lower)
    if not all(
        any(map(str.isalpha, text)) and not _SOUND.fullmatch(text) for text in (upper_text, lower_text)
    ):
        return False
    if SPEAKER.match(lower_text) or lower_text.startswith("♪") or _changes_voice(upper, lower):
        return False
    return lower_text[0].islower() or not _SENTENCE_END.search(upper_text)


def _runs_into(earlier: list[str], later: list[str]) -> bool:
    """The same from one cue into the next. It takes more, as titles and lyrics end in no full stop either."""
    if re.search(_TIMED, "".join(earlier + later)):  # which must stay in its cue
        return False
    upper, lower = earlier[-1], later[0]
    if (voice := _VOICE.match(lower)) and earlier[0].lstrip().startswith(voice[1]):
        upper, lower = (re.sub(r"</?v\b[^<>]*>", "", line) for line in (upper, lower))
    is_unfinished = _shown(lower)[:1].islower() or _UNFINISHED.search(_shown(upper))
    return bool(is_unfinished) and not _SENTENCE_END.search(_shown(upper)) and _runs_on(upper, lower)


def _changes_voice(upper: str, lower: str) -> bool:
    """Speakers are told apart by voice tags, or by giving a whole line a colour or style of its own."""
    if _VOICE.match(lower):
        return True
    styles = {
        styled[1] if (styled := _STYLED_LINE.fullmatch(line.strip())) else "" for line in (upper, lower)
    }
    # A line in italics beside a plain one is more often a title within the sentence.
    return len(styles) == 2 and styles != {"", "<i>"}
