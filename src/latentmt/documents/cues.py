"""The text of a subtitle cue: which lines belong together, and which parts of them are markup."""

import re
from collections.abc import Iterator
from itertools import pairwise

from latentmt.documents.inline import Kind, Piece, Syntax, text_pieces, translate_pieces
from latentmt.documents.rendering import Lines, MalformedError, TranslateOne, has_letters

MAX_CUE_CHARACTERS = 5_000
# Tags, WebVTT timestamps, and the override codes that SRT borrowed from other formats.
MARKUP = re.compile(r"</?[A-Za-z][^<>\n]*>|<\d[\d:]*\.\d+>|\{(?:\\|[A-Za-z]:)[^{}\n]*\}|\\[Nh]")
_SPEAKER = re.compile(r"(?:(?:[-‐–—](?!\d)|>>|&gt;&gt;)\s*|[A-Z]{2,}(?: [A-Z\d]+)?:(?:\s+|$))+")
_TAG_NAME = re.compile(r"<(/?)([A-Za-z][\w-]*)")
_SENTENCE_END = re.compile(r"(?<!\bMrs)(?<!\b(?:Mr|Ms|Dr|St))(?<!\bProf)[.?!…。？！][\"'”’“»«]*$")
_STYLED_LINE = re.compile(r"(<[A-Za-z][^<>]*>).*</\w+>")
_SOUND = re.compile(r"\[.*\]|\(.*\)")


def translate_cue(lines: Lines, rows: range, syntax: Syntax, translate: TranslateOne) -> None:
    if sum(len(lines.rows[row]) + 1 for row in rows) > MAX_CUE_CHARACTERS:
        raise MalformedError(rows.start, f"a cue is over {MAX_CUE_CHARACTERS:,} characters long. Split it.")
    starts = [row for row in rows if row == rows.start or not _runs_on(*lines.rows[row - 1 : row + 1])]
    for start, stop in pairwise([*starts, rows.stop]):
        text = "\n".join(lines.rows[start:stop])
        translation = translate_pieces(_pieces(text), syntax, translate)
        if translation != text:
            lines.replace(range(start, stop), translation)


def _runs_on(upper: str, lower: str) -> bool:
    """Whether one speaker's sentence continues from the upper line to the lower."""
    upper_text, lower_text = (MARKUP.sub("", line).strip() for line in (upper, lower))
    if not all(has_letters(text) and not _SOUND.fullmatch(text) for text in (upper_text, lower_text)):
        return False
    if _SPEAKER.match(lower_text) or lower_text.startswith("♪") or _changes_voice(upper, lower):
        return False
    return lower_text[0].islower() or not _SENTENCE_END.search(upper_text)


def _changes_voice(upper: str, lower: str) -> bool:
    """Speakers are told apart by voice tags, or by giving a whole line a colour or style of its own."""
    if lower.lstrip().startswith(("<v ", "<v.")):
        return True
    styles = {
        styled[1] if (styled := _STYLED_LINE.fullmatch(line.strip())) else "" for line in (upper, lower)
    }
    # A line in italics beside a plain one is more often a title within the sentence.
    return len(styles) == 2 and styles != {"", "<i>"}


def _pieces(text: str) -> Iterator[Piece]:
    at_start = True
    for index, part in enumerate(re.split(f"({MARKUP.pattern})", text)):
        if index % 2:
            yield _markup_piece(part)
            continue
        if at_start and part.strip():
            at_start = False
            if speaker := _SPEAKER.match(part, len(part) - len(part.lstrip())):
                yield Piece(Kind.MARK, part[: speaker.end()])
                part = part[speaker.end() :]
        yield from text_pieces(part)


def _markup_piece(raw: str) -> Piece:
    tag = _TAG_NAME.match(raw)
    if raw == r"\N" or (tag and tag[2] == "v"):
        return Piece(Kind.BREAK, raw)
    if not tag:
        return Piece(Kind.MARK, raw)
    return Piece(Kind.CLOSE if tag[1] else Kind.OPEN, raw, tag[2].lower())
