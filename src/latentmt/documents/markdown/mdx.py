"""MDX, in which an indent makes no code, and every brace and angle bracket is JavaScript's."""

from latentmt.documents.context import RenderContext
from latentmt.documents.markdown import markdown_page


def render(text: str, context: RenderContext) -> str:
    return markdown_page.render(text, context, is_mdx=True)
