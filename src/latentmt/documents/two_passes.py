"""Rendering a document twice: to find faults and collect its passages, then with their translations."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from latentmt.documents.counts import with_count, with_number
from latentmt.documents.inline import shown
from latentmt.documents.prose import reads_as_prose
from latentmt.documents.render_context import RenderContext, Translate, joined
from latentmt.text.passage import Markup, Part, Passage, Role
from latentmt.translator.results import Restored

T = TypeVar("T")
_Shape = tuple[str | Role, ...]


def render_translated(
    render: Callable[[RenderContext], T], context: RenderContext, translate: Translate
) -> T:
    """Passages that differ only in their markup are translated once."""
    sources: dict[_Shape, Passage] = {}

    def collected(here: RenderContext, passage: list[Part]) -> list[Part]:
        sources.setdefault(_shape(passage), passage)
        if numbered := here.number and with_number(joined(passage), here.number):
            sources.setdefault(_shape(numbered[0]), numbered[0])
        return passage

    def result_for(passage: list[Part]) -> Restored:
        result = results[shape := _shape(passage)]
        own = dict(zip(_markup(sources[shape]), _markup(passage), strict=True))
        return result._replace(parts=[part if isinstance(part, str) else own[part] for part in result.parts])

    def translated(here: RenderContext, passage: list[Part]) -> list[Part]:
        result = result_for(passage)
        if result.origin != "memory" and (
            numbered := here.number and with_number(joined(passage), here.number)
        ):
            agreeing = result_for(numbered[0])
            if parts := with_count(agreeing.parts, here.number, numbered[1], here.target_language):
                result = agreeing._replace(parts=parts)
        is_same = joined(result.parts) == joined(passage)
        _report(here, passage, result, is_same)
        return passage if is_same else result.parts

    context = replace(context, parses={})
    render(replace(context, look_up=collected, is_draft=True))
    results = dict(zip(sources, translate(list(sources.values())), strict=True))
    return render(replace(context, look_up=translated))


def _report(context: RenderContext, passage: Passage, result: Restored, is_same: bool) -> None:
    context.tally.add(result)
    verdict = None if result.confidence is None else (result.confidence, result.origin)
    context.verdicts.extend(filter(None, [verdict]))
    is_copied = is_same and result.origin != "memory" and reads_as_prose(_words(passage))
    if result.foreign:
        context.tell("a sentence is not translated, because it seems to be in another language.")
    elif is_copied:
        context.tell("the words in this text are not translated.")
    if not context.key:  # a message is listed as a whole
        context.record(shown(passage), shown(result.parts), None if is_copied else verdict)
        if verdict and verdict[0] < context.least_confidence:
            context.tell("this text is under the least confidence.")


def _shape(passage: Passage) -> _Shape:
    return tuple(part if isinstance(part, str) else part.role for part in joined(passage))


def _words(passage: Passage) -> str:
    return " ".join(part for part in joined(passage) if isinstance(part, str))


def _markup(passage: Passage) -> list[Markup]:
    return [part for part in passage if isinstance(part, Markup)]
