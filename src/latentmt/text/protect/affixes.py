"""Giving the model back the words that look like syntax in English: l'iPhone, 1er, т.е., Aucun(e)."""

import re
from collections.abc import Iterator

from latentmt.text.languages.english import ENGLISH
from latentmt.text.languages.rules import Rules
from latentmt.text.normalise import ACCENTS, INVISIBLE
from latentmt.text.protect.spans import Span
from latentmt.text.protect.syntax import FIGURES, is_positional, kind_of
from latentmt.text.symbols import Kind

# A word with a choice of endings, or a choice of two words.
_CHOICE = re.compile(r"[^\W\d_]{3,}+(?:\([a-z]{1,3}\)|/[a-z]{1,2}|-?/[^\W\d_]{3,}+)")
# Code is written in Latin letters.
_OTHER_SCRIPT = re.compile(rf"(?=[^/]*?\w)(?>[^\W\d_A-Za-z]|[{ACCENTS}{INVISIBLE}.,:;!?،؛؟/\"“”«»–-])++")


def without_figures_in_words(line: str, spans: list[Span], rules: Rules) -> list[Span]:
    """For a model that reads digits. It is free with those that other languages spell: 6月 is June."""
    worded = {at for found in re.finditer(rules.worded_figures, line) for at in range(*found.span())}
    return [span for span in spans if not worded.issuperset((span.start, span.end - 1))] if worded else spans


def without_affixes(spans: list[Span], rules: Rules) -> Iterator[Span]:
    for span in spans:
        typed = span.text
        if span.is_markup or span.punctuation:
            yield span
        elif not _is_words(typed, rules):
            start, end = _core(typed, rules) if span.kind <= Kind.THING else (0, len(typed))
            if (core := typed[start:end]) == typed:
                yield span
            else:
                place = span.start + start, span.start + end
                yield Span(kind_of(core), [core], *place, is_positional=is_positional(core))


def _is_words(typed: str, rules: Rules) -> bool:
    if _CHOICE.fullmatch(typed):
        return ENGLISH.path_words.isdisjoint(typed.split("/")) and not re.search("[a-z][A-Z]", typed)
    is_other_script = not rules.is_latin and _OTHER_SCRIPT.fullmatch(typed)
    return bool(is_other_script or (rules.short_words and re.fullmatch(rules.short_words, typed)))


def _core(typed: str, rules: Rules) -> tuple[int, int]:
    prefix = re.match(rf"(?:{rules.prefixes})(?=.)", typed)
    start = prefix.end() if prefix else 0
    if counted := re.fullmatch(rf"({FIGURES})(?:{rules.number_endings})", typed[start:]):
        return start, start + counted.end(1)
    # An address keeps its last part, whatever that looks like.
    suffix = (
        rules.suffixes
        and "/" not in typed
        and re.search(rf"(?:{rules.suffixes})\Z", typed[start + 1 :][-40:])
    )
    return start, len(typed) - len(suffix[0]) if suffix else len(typed)
