"""Markdown: where in the file the text of each paragraph, heading and table cell lies."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import Any

from markdown_it.token import Token

from latentmt.documents.editing import Edit, Lines, edited
from latentmt.documents.job import Job
from latentmt.documents.markdown.inline_text import parser, translated_inline

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*[\r\n](?:.*?[\r\n])??(?:\1|\.\.\.)[ \t]*(?![^\r\n])", re.DOTALL
)
# What the common extensions put at the start of a paragraph: a task's box, an alert, a container's fence.
_LEAD = re.compile(r"\[[ xX]\] +|\[![A-Za-z]+\][-+]?\s*|(?::::|!!!|\?\?\?).*\s*")
_TRAIL = re.compile(r"(?:\n[ \t]*:::+| \{[#:.][^{}]*\})\Z")


def render(text: str, job: Job) -> str:
    front = found[0] if (found := _FRONT_MATTER.match(text)) else ""
    lines = Lines(text)
    skipped = len(Lines(front).rows) if front else 0
    environment: dict[str, Any] = {}
    tokens = parser().parse("\n".join([""] * skipped + lines.rows[skipped:]), environment)
    read_up_to: dict[int, int] = defaultdict(int)  # in each row, since a table's cells share one
    edits = []
    for opener, token in pairwise(tokens):
        if token.type == "inline" and token.content and token.map:
            edits += _edits(lines, token, token.map[0], opener, read_up_to, environment, job)
    return edited(text, edits)


def _edits(
    lines: Lines,
    token: Token,
    row: int,
    opener: Token,
    read_up_to: dict[int, int],
    environment: dict[str, Any],
    job: Job,
) -> list[Edit]:
    is_cell = opener.type in ("th_open", "td_open")
    pieces = [line.strip(" \t") for line in token.content.replace("|", "\\|" if is_cell else "|").split("\n")]
    # A paragraph's lines end with their text. In a heading or a table, something may follow it.
    if is_cell or opener.markup.startswith("#"):
        columns = [
            lines.rows[row].find(
                pieces[0], read_up_to[row] or lines.rows[row].find(opener.markup) + len(opener.markup)
            )
        ]
    else:
        columns = [lines.rows[at].rfind(piece) for at, piece in enumerate(pieces, row)]
    read_up_to[row] = columns[0] + len(pieces[0])
    lead = found[0] if (found := _LEAD.match(token.content)) else ""
    trail = found[0] if (found := _TRAIL.search(token.content, len(lead))) else ""
    source = token.content[len(lead) : len(token.content) - len(trail)]
    translation = translated_inline(
        source, environment, job, is_block=opener.type == "paragraph_open" or len(pieces) > 1
    )
    if translation is None or min(columns) < 0:
        job.warn(row, "this paragraph is not translated, because its translation would change the markup.")
        return []
    if translation == source:
        return []
    first, *others = (lead + translation + trail).replace("|", "\\|" if is_cell else "|").split("\n")
    margins = [lines.rows[at][:column] for at, column in enumerate(columns, row)]
    new = first + "".join(
        f"\n{margins[min(at, len(margins) - 1)]}{line.lstrip(' ')}" for at, line in enumerate(others, 1)
    )
    end = lines.starts[row + len(pieces) - 1] + columns[-1] + len(pieces[-1])
    return [Edit(lines.starts[row] + columns[0], end, new)]
