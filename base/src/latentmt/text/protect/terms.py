"""Terms whose translation the user fixes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from latentmt.errors import LatentMTError
from latentmt.text.languages.rules import Rules
from latentmt.text.normalise import TYPED_WORD, normalise, one_line
from latentmt.text.protect.spans import TERM, Span, rewritten

# "can't" does not hold the word "can", though "cat's" holds "cat".
_TOKEN = rf"(?:{TYPED_WORD})(?:['’][tT]\b)?"


@dataclass(slots=True)
class _Node:
    """A trie over words, so that the size of the glossary does not slow the search."""

    target: str = ""
    children: dict[str, "_Node"] = field(default_factory=dict)


class Terms:
    def __init__(self, terms: Mapping[str, str]) -> None:
        self._token = re.compile(_TOKEN)
        self._root = _Node()
        for source, target in terms.items():
            self._add(source, target, "The glossary")

    def _add(self, source: str, target: str, where: str) -> None:
        if not (isinstance(source, str) and isinstance(target, str) and normalise(source) and target.strip()):
            raise LatentMTError(
                f"{where}: {source!r} → {target!r} lacks a term or a translation. Give text for both."
            )
        target = one_line(target)
        node = self._root
        for key, _ in self._words(source):
            node = node.children.setdefault(key, _Node())
        if node.target not in ("", target):
            raise LatentMTError(
                f"{where}: {source!r} has two translations, {node.target!r} and {target!r}. "
                "Keep one; letter case does not tell terms apart."
            )
        node.target = target

    def _words(self, text: str) -> list[tuple[str, re.Match[str]]]:
        return [(key, word) for word in self._token.finditer(text) if (key := normalise(word[0]).casefold())]

    def spans(self, line: str, rules: Rules) -> Iterator[Span]:
        """Each occurrence of a term or of its plural. They may overlap."""
        words = self._words(line)
        for first, (_, word) in enumerate(words):
            node, last = self._root, first
            may_be_plural = not (first and words[first - 1][0] in rules.subjects)
            while last < len(words):
                key, end = words[last][0], words[last][1].end()
                exact = node.children.get(key)
                if exact and exact.target:
                    yield _term(line, word.start(), end, exact.target, False)
                elif may_be_plural and (target := _of_singular(node, key, rules)):
                    yield _term(line, word.start(), end, target, True)
                if exact is None:
                    break
                node, last = exact, last + 1


def _of_singular(node: _Node, word: str, rules: Rules) -> str:
    for plural, singular in rules.plural_endings:
        if word.endswith(plural) and (own := node.children.get(word.removesuffix(plural) + singular)):
            return own.target
    return ""


def _term(line: str, start: int, end: int, target: str, is_plural: bool) -> Span:
    span = rewritten(line, start, end, target, mask=TERM)
    span.is_term, span.is_plural = True, is_plural
    return span
