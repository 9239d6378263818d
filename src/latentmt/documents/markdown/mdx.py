"""MDX, in which an indent makes no code, and every brace and angle bracket is JavaScript's."""

from latentmt.documents.job import Job
from latentmt.documents.markdown import page


def render(text: str, job: Job) -> str:
    return page.render(text, job, is_mdx=True)
