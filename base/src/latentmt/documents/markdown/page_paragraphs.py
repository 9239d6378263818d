"""Cutting a page where its blocks begin: paragraphs, list items, table rows, code and front matter's keys."""

import re

from latentmt.documents.editing import LINE_END, Lines
from latentmt.documents.markdown.front_matter import front_matter_length
from latentmt.documents.markdown.parsing import parse_blocks
from latentmt.documents.paragraph_spans import Paragraph, cut_at, unwrapped

_MARKERS = re.compile(r"(?>(?:[-*+]|\d{1,9}[.)])[ \t]++(?=\S)|>[ \t]*+(?=\S))*+")
_KEY = re.compile(r"(?<=[\r\n])(?:[\w.-]++[ \t]*+[:=]|---|\+\+\+)")


def page_paragraphs(text: str, is_mdx: bool) -> list[Paragraph]:
    length, lines = front_matter_length(text), Lines(text)
    body = Lines("".join(LINE_END.findall(text, 0, length)) + text[length:])
    starts = {found.start() for found in _KEY.finditer(text, 0, length)}
    prose = set()
    for token in parse_blocks("\n".join(body.rows), {}, is_mdx):
        if token.map:
            starts.update(lines.starts[min(row, len(lines.rows))] for row in token.map)
            if token.type == "inline":
                prose.add(token.map[0])
    paragraphs = []
    for one in cut_at(text, starts):
        if lines.row_at(one.start) in prose and (markers := _MARKERS.match(one.identity)):
            one = unwrapped(Paragraph(one.start + markers.end(), one.end, one.identity[markers.end() :]))
        paragraphs.append(one)
    return paragraphs
