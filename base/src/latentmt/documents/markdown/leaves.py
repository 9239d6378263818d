"""The texts of a page: where each paragraph, heading, title and table cell lies, and which are prose."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from markdown_it.token import Token

from latentmt.documents.editing import Edit, Lines
from latentmt.documents.markdown.blocks import LEADING_SIGNS
from latentmt.documents.markdown.markup_lines import TemplateBody

# A task's box, a sign such as a definition's, and kramdown's attributes of a list item.
_LEAD = re.compile(rf"\[[ xX]\] +|{LEADING_SIGNS.pattern}|\{{:[^{{}}]*+\}} *")
_ATTRIBUTES = re.compile(
    r"(?<![ \t])[ \t]*+(?:\\?\{(?:[#:.]|\s++[#.]|\s*+[\w-]++=|/\*)[^{}]*+\}|<!-- *+#[^<>]*+>)\Z"
)
_OPTIONS = re.compile(r"(?<![ \t])[ \t]*+\{[^{}]*+\}\Z")


@dataclass(eq=False)
class Leaf:
    opener: Token
    row: int
    columns: list[int]  # at which the text of each row begins
    end: int
    lead: str
    text: str
    attributes: str
    template: TemplateBody | None  # the innermost around it

    @property
    def is_cell(self) -> bool:
        return self.opener.type in ("th_open", "td_open")

    @property
    def is_block(self) -> bool:
        return self.opener.type in ("paragraph_open", "dt_open") or len(self.columns) > 1

    def replaced(self, lines: Lines, text: str) -> Edit:
        """`text` holds the attributes too."""
        first, *others = (self.lead + text).replace("|", "\\|" if self.is_cell else "|").split("\n")
        margins = [lines.rows[at][:column] for at, column in enumerate(self.columns, self.row)]
        rows = (margins[min(at, len(margins) - 1)] + line.lstrip(" \t") for at, line in enumerate(others, 1))
        # Before a heading's closing hashes, Hugo takes attributes for text.
        ends_row = self.opener.markup.startswith("#") and text.endswith("}")
        end = lines.starts[self.row] + len(lines.rows[self.row]) if ends_row else self.end
        return Edit(lines.starts[self.row] + self.columns[0], end, "\n".join([first, *rows]))


def leaves_of(tokens: list[Token], lines: Lines) -> Iterator[Leaf]:
    read_up_to: dict[int, int] = defaultdict(int)  # in each row, since a table's cells share one
    templates: list[TemplateBody] = []
    for opener, token in pairwise(tokens):
        if token.type != "inline" or not token.content or not token.map:
            continue
        row = token.map[0]
        while templates and row >= templates[-1].rows.stop:
            templates.pop()
        yield _leaf(opener, token, row, lines, read_up_to, templates[-1] if templates else None)
        if "body" in token.meta:
            templates.append(token.meta["body"])


def _leaf(
    opener: Token,
    token: Token,
    row: int,
    lines: Lines,
    read_up_to: dict[int, int],
    template: TemplateBody | None,
) -> Leaf:
    is_cell, content = opener.type in ("th_open", "td_open"), token.content
    pieces = [line.strip(" \t") for line in content.replace("|", "\\|" if is_cell else "|").split("\n")]
    # A paragraph's lines end with their text. In a heading or a table, something may follow it.
    if is_cell or opener.markup.startswith("#"):
        start = read_up_to[row] or lines.rows[row].find(opener.markup) + len(opener.markup)
        columns = [lines.rows[row].find(pieces[0], start)]
    elif opener.type == "title_open":
        columns = [lines.rows[row].rfind(content.lstrip(" \t") + token.meta["after"])]
    else:
        columns = [lines.rows[at].rfind(piece) for at, piece in enumerate(pieces, row)]
    read_up_to[row] = columns[0] + len(pieces[0])
    end = lines.starts[row + len(pieces) - 1] + columns[-1] + len(pieces[-1])
    content = content.strip(" \t")
    lead = found[0] if (found := _LEAD.match(content)) else ""
    trailing = (_OPTIONS if opener.type == "title_open" else _ATTRIBUTES).search(content, len(lead))
    # Without a space before it, a list of attributes is the last element's.
    is_own = trailing and (trailing[0][0] in " \t" or content[: trailing.start()][-1:].isalnum())
    attributes = trailing[0] if trailing and is_own else ""
    text = content[len(lead) : len(content) - len(attributes)]
    return Leaf(opener, row, columns, end, lead, text, attributes, template)
