"""Translating the text of subtitles: a sentence is translated whole, and shared out among its lines again."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat

from latentmt.documents.editing import Lines
from latentmt.documents.inline import Escape, Tag, has_role, is_unchanged, translate_parts, written
from latentmt.documents.render_context import RenderContext
from latentmt.documents.subtitles.cue_lines import MARKUP, SPEAKER, Cue, utterances
from latentmt.documents.wrapping import shared_out
from latentmt.text.passage import Part, Role

_TextParts = Callable[[str], list[Part]]
# A position or a voice holds for its own cue, wherever the words go.
_FRAMED = re.compile(r"((?:\s|\{\\[^{}]*\}|<v[ .][^<>]*>)*)(.*?)((?<!\s)(?>\s|</v>)*+|)", re.DOTALL)
_TOKEN = re.compile(rf"({MARKUP.pattern}|[\[\]])")
_TAG_NAME = re.compile(r"<(/?)([A-Za-z][\w-]*)")
_CLAUSE_BONUS = 12  # characters; a cue should end with its clause even more than a line


def translate_cues(
    lines: Lines, cues: Iterable[Cue], text_parts: _TextParts, escape: Escape, context: RenderContext
) -> None:
    for ranges in utterances(lines.rows, cues):
        framed = [_FRAMED.fullmatch("\n".join(lines.rows[rows.start : rows.stop])) for rows in ranges]
        leads, texts, trails = zip(*(found.groups() for found in framed if found), strict=True)
        parts, repeated = _joined([line.strip() for text in texts for line in text.split("\n")], text_parts)
        translation = translate_parts(parts, context.at(ranges[0].start), unpaired=Role.MARK)
        if is_unchanged(translation, parts):
            continue
        lengths = [len(MARKUP.sub("", text)) for text in texts]
        shares = list(_balanced(shared_out(translation, lengths, _CLAUSE_BONUS), lambda _: True))
        # Where words run out, the last of them stay on the screen.
        for rows, share, lead, trail in zip(
            ranges, chain(shares, repeat(shares[-1])), leads, trails, strict=False
        ):
            wrapped = _balanced(shared_out(share, [1] * len(rows)), repeated.__contains__)
            lines.replace(rows, lead + "\n".join(written(line, escape) for line in wrapped) + trail)


def _joined(lines: list[str], text_parts: _TextParts) -> tuple[list[Part], set[str]]:
    """The lines as one passage, and the tags that each line repeated, which are now one pair."""
    parts = list(_parts(lines[0], text_parts))
    repeated = set()
    for line in lines[1:]:
        following = list(_parts(line, text_parts))
        while (
            parts and following and has_role(parts[-1], Role.CLOSE) and isinstance(first := following[0], Tag)
        ):
            if [first.payload] != [tag.payload for tag in _still_open(parts[:-1])[-1:]]:
                break
            repeated.add(first.payload)
            parts, following = parts[:-1], following[1:]
        parts += " ", *following
    return parts, repeated


def _balanced(lines: list[list[Part]], is_repeated: Callable[[str], bool]) -> Iterator[list[Part]]:
    """Close tags at the end of each line and open them again on the next."""
    reopened: list[Tag] = []
    for line in lines:
        whole = [*reopened, *line]
        reopened = [tag for tag in _still_open(whole) if tag.name != "[" and is_repeated(tag.payload)]
        yield [*whole, *(Tag(Role.CLOSE, f"</{tag.name}>", tag.name) for tag in reversed(reopened))]


def _still_open(parts: list[Part]) -> list[Tag]:
    opened: list[Tag] = []
    for part in parts:
        if isinstance(part, Tag) and part.role is Role.OPEN:
            opened.append(part)
        elif has_role(part, Role.CLOSE):
            opened = opened[:-1]
    return opened


def _parts(line: str, text_parts: _TextParts) -> Iterator[Part]:
    at_start = True
    for index, raw in enumerate(_TOKEN.split(line)):
        if index % 2:
            yield _tag(raw)
            continue
        if at_start and (speaker := SPEAKER.match(raw)):
            yield Tag(Role.MARK, speaker[0])
            raw = raw[speaker.end() :]
        at_start = at_start and not raw.strip()
        yield from text_parts(raw) if raw else ()


def _tag(raw: str) -> Tag:
    if raw in "[]":  # around a sound, which would otherwise pass for a placeholder
        return Tag(Role.OPEN if raw == "[" else Role.CLOSE, raw, "[")
    tag = _TAG_NAME.match(raw)
    if raw == r"\N" or (tag and tag[2] == "v"):
        return Tag(Role.END, raw)
    if not tag:
        return Tag(Role.BREAK if raw == r"\h" else Role.MARK, raw)
    return Tag(Role.CLOSE if tag[1] else Role.OPEN, raw, tag[2].lower())
