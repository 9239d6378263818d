"""The plural forms of a language."""

from functools import cache

from latentmt.documents.catalogues.program_messages import signature
from latentmt.text.languages import locale_of

# Enough to meet every form that serves more numbers than one: French has 0, Russian 21 and Slovene 101.
COUNTS = range(202)


@cache
def counts_by_category(language: str) -> dict[str, list[int]]:
    """For each of the language's categories, the small counts that select it."""
    locale = locale_of(language)
    if not locale:
        return {"one": [1], "other": [count for count in COUNTS if count != 1]}
    rule = locale.plural_form
    return {tag: [count for count in COUNTS if rule(count) == tag] for tag in sorted({*rule.tags, "other"})}


def takes_singular(counts: list[int], singular: str, plural: str) -> bool:
    """Whether the form for these counts can be made from the singular. "One file" will not do for 0 or 21."""
    is_only_form = len(counts) == len(COUNTS)
    return counts == [1] or (1 in counts and not is_only_form and signature(singular) == signature(plural))
