"""Terms whose translation the user fixes."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from latentmt.errors import LatentMTError
from latentmt.text.normalise import TYPED_WORD, normalise, one_line
from latentmt.text.protect.spans import TERM, Span
from latentmt.text.symbols import Kind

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

    def add_terms(self, line: str, spans: list[Span], start: int = 0) -> list[Span]:
        """The spans of a line with its terms among them, longest first where terms overlap.

        A term may hold a whole span ("Windows 11"), but not a part of one, nor markup.
        """
        terms = sorted(
            (term for term in self._matches(line) if term.start >= start),
            key=lambda term: term.start - term.end,
        )
        if not terms:
            return spans
        inside, taken = (
            _covered(line, spans, skip=1),
            _covered(line, (s for s in spans if s.is_markup or s.is_positional)),
        )
        chosen = []
        for term in terms:
            if not (inside[term.start] or inside[term.end] or 1 in taken[term.start : term.end]):
                taken[term.start : term.end] = b"\1" * (term.end - term.start)
                chosen.append(term)
        chosen += [span for span in spans if span.is_markup or span.is_positional or not taken[span.start]]
        return sorted(chosen, key=lambda span: span.start)

    def _matches(self, line: str) -> Iterator[Span]:
        words = self._words(line)
        for first, (key, word) in enumerate(words):
            node, last = self._root.children.get(key), first
            while node:
                if node.target:
                    start, end = word.start(), words[last][1].end()
                    yield Span(Kind.THING, [node.target], start, end, TERM, members=[line[start:end]])
                last += 1
                node = node.children.get(words[last][0]) if last < len(words) else None


def _covered(line: str, spans: Iterable[Span], skip: int = 0) -> bytearray:
    """A 1 at each position that a span covers, apart from its first `skip`."""
    covered = bytearray(len(line) + 1)
    for span in spans:
        covered[span.start + skip : span.end] = b"\1" * (span.end - span.start - skip)
    return covered
