"""Giving the model back the bits of words that cling to a span: the l' of l'iPhone, the er of 1er."""

import re
from collections.abc import Iterator

from latentmt.text.languages.rules import Rules
from latentmt.text.protect.spans import Span
from latentmt.text.protect.syntax import FIGURES, is_positional, kind_of
from latentmt.text.symbols import Kind


def without_affixes(spans: list[Span], rules: Rules) -> Iterator[Span]:
    for span in spans:
        typed = span.text
        if span.is_markup or span.kind > Kind.THING:
            yield span
        elif not (rules.short_words and re.fullmatch(rules.short_words, typed)):
            prefix = re.match(rf"(?:{rules.prefixes})(?=.)", typed) if rules.prefixes else None
            start, end = prefix.end() if prefix else 0, len(typed)
            if counted := re.fullmatch(rf"({FIGURES})(?:{rules.number_endings})", typed[start:]):
                end = start + counted.end(1)
            if (core := typed[start:end]) == typed:
                yield span
            else:
                place = span.start + start, span.start + end
                yield Span(kind_of(core), [core], *place, is_positional=is_positional(core))
