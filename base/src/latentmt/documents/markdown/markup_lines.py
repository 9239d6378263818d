"""The block rule for lines that begin with HTML, JSX or a template's tag.

It replaces CommonMark's blocks of HTML, which hide their text. MkDocs and MDX read that text as Markdown.
"""

import re
from bisect import bisect_right
from typing import NamedTuple

from markdown_it.rules_block import StateBlock

from latentmt.documents.html.elements import INLINE, RAW_TEXT
from latentmt.documents.markdown.blocks import line_at, paragraph_end, push_kept, push_paragraph
from latentmt.documents.markdown.markup import ForeignTag, closing_tag, end_of_markup, first_tag

_HOLDING_NO_MARKDOWN = ("table", "p", "ul", "ol", "dl")
_TEXT = re.compile(r"`[^`\n]*+`|\\.|[^\n][^<{`\\\n]*+")


class TemplateBody(NamedTuple):
    rows: range
    is_markdown: bool


def markup_line(state: StateBlock, row: int, end: int, silent: bool) -> bool:
    start = state.bMarks[row] + state.tShift[row]
    if not state.src.startswith(("<", "{"), start):
        return False
    pieces, has_text, position = _scan(state, start, end)
    last, tags = bisect_right(state.bMarks, position, row, end) - 1, [*map(first_tag, pieces)]
    if _is_never_closed(state, start, pieces):
        return silent or push_kept(state, row, end, "this element, which is never closed,")
    if not pieces or not state.src.startswith(pieces[0], start):
        return False
    is_apart = last > row or (not has_text and not all(map(_is_inline, tags)))
    begins_block = _is_block(tags[0], ends_line=line_at(state, row).endswith(">"))
    if silent:
        return is_apart or begins_block
    closing = closing_tag(state.src, start, state.env)
    closing_row = bisect_right(state.bMarks, closing[0]) - 1 if closing else row
    if is_apart or begins_block or (not has_text and len(pieces) == 1):
        holds_html = closing and tags[0] and tags[0].name.lower() in _HOLDING_NO_MARKDOWN
        _dedent_content(state, last + 1, closing_row if holds_html else row, end)
    following = state.skipEmptyLines(row + 1)
    is_term = last == row and following < min(row + 3, end) and line_at(state, following).startswith(": ")
    if is_term or not is_apart:
        return False
    token = push_paragraph(state, row, paragraph_end(state, last, end) if has_text else last + 1)
    if tags[0] and tags[0].is_template and closing:
        token.meta["body"] = TemplateBody(range(row, closing_row), tags[0].holds_markdown)
    return True


def _scan(state: StateBlock, position: int, end: int) -> tuple[list[str], bool, int]:
    """The markup up to the first line end outside any, whether there is text among it, and where that is."""
    pieces, has_text, limit = [], False, state.eMarks[end - 1]
    while position < limit and state.src[position] != "\n":
        after = end_of_markup(state.src, position, state.env)
        if after and after <= limit:
            pieces.append(state.src[position:after])
        else:
            after = found.end() if (found := _TEXT.match(state.src, position, limit)) else limit
            has_text |= not state.src[position:after].isspace()
        position = after
    return pieces, has_text, position


def _is_never_closed(state: StateBlock, start: int, pieces: list[str]) -> bool:
    if state.src.startswith("<!--", start):
        return not (pieces and state.src.startswith(pieces[0], start))
    tag = ForeignTag.of(pieces[0]) if pieces and state.src.startswith(pieces[0], start) else None
    return bool(tag and tag.holds_code and not tag.is_template and tag.name.lower() in (*RAW_TEXT, "pre"))


def _is_inline(tag: ForeignTag | None) -> bool:
    is_html = tag and not tag.is_template and not tag.is_component
    return bool(tag and is_html and tag.name.lower() in INLINE and tag.name.lower() not in RAW_TEXT)


def _is_block(tag: ForeignTag | None, ends_line: bool) -> bool:
    """A component may be a word of a sentence, which merely happens to begin a line."""
    return bool(tag and not tag.is_template and not _is_inline(tag) and (ends_line or not tag.is_component))


def _dedent_content(state: StateBlock, row: int, closing_row: int, end: int) -> None:
    """What is indented under a tag is no code: up to `closing_row`, a blank line, and on over more tags."""
    done, was_indented = state.env.get("dedented up to", 0), False
    if row < done and closing_row < done:
        return
    row = max(row, done)
    while row < end:
        if state.isEmpty(row):
            row = state.skipEmptyLines(row)
            if row >= end or not (
                row <= closing_row or (was_indented and line_at(state, row).startswith("<"))
            ):
                break
        if state.sCount[row] < state.blkIndent or line_at(state, row).startswith(("```", "~~~")):
            break
        was_indented = state.sCount[row] > state.blkIndent
        state.sCount[row] = min(state.sCount[row], state.blkIndent + 3)
        state.env["dedented up to"] = row = row + 1
