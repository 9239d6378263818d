"""Plain text that is updated, and so read as a whole. Each line is a paragraph."""

from latentmt.documents.editing import Lines
from latentmt.documents.inline import text_of
from latentmt.documents.paragraph_spans import Paragraph, cut_at
from latentmt.documents.render_context import RenderContext

PARAGRAPH_GAP = "\n"


def render(text: str, context: RenderContext) -> str:
    lines = Lines(text)
    for row, line in enumerate(lines.rows):
        if line.strip():
            lines.replace(range(row, row + 1), text_of(context.at(row).translate([line])))
    return lines.joined()


def paragraphs(text: str) -> list[Paragraph]:
    return cut_at(text, Lines(text).starts)
