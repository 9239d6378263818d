"""MDX, in which an indent makes no code, and every brace and angle bracket is JavaScript's."""

from latentmt.documents.markdown import markdown_page
from latentmt.documents.markdown.page_paragraphs import page_paragraphs
from latentmt.documents.paragraph_spans import Paragraph
from latentmt.documents.render_context import RenderContext

PARAGRAPH_GAP = markdown_page.PARAGRAPH_GAP


def render(text: str, context: RenderContext) -> str:
    return markdown_page.render(text, context, is_mdx=True)


def paragraphs(text: str) -> list[Paragraph]:
    return page_paragraphs(text, is_mdx=True)
