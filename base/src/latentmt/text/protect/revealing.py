"""Turning back into words the spans that only hide some: "book(s)", "left/right", "_Help"."""

import re
from collections.abc import Iterator

from latentmt.text.languages.rules import Rules
from latentmt.text.lexicon import Lexicon
from latentmt.text.protect.spans import BREAK, END, KEY, SIGN, TERM, Item, Masked, Shown, Span
from latentmt.text.protect.syntax import is_positional, kind_of, placeholders
from latentmt.text.symbols import Kind

_ACCESS_KEY = re.compile(r"([^\W\d_]*+)([_&~])([^\W\d_]++(?>['’-][^\W\d_]++)*+)")
_PLURAL = re.compile(r"([^\W\d_]{3,}+)\((e?s|r?en)\)")
_MARKED = re.compile(r"(%n)?([^\W\d_]{2,}+)([*†‡]*+)")
_SENTENCE_END = re.compile(r"(?<!\.)[.!](?!\.)")
_SLASH = Shown("/", re.compile("/").findall)


class Revealer:
    def __init__(self, lexicon: Lexicon, rules: Rules) -> None:
        self._usual, self._rules = lexicon.usual, rules

    def revealed(self, line: Masked) -> Masked:
        if not any(span.kind is Kind.THING for span in line.spans):
            return line
        keys = [span for span in line.spans if _ACCESS_KEY.fullmatch(span.text)]
        is_label, has_words = not _SENTENCE_END.search(line.text), any(map(str.isalpha, line.text))
        items: list[Item] = []
        given = line.items()
        for before, item, after in zip(["", *given], given, [*given[1:], ""], strict=False):
            typed = item.text if isinstance(item, Span) and not item.is_markup and item.mask != TERM else ""
            if (plural := _PLURAL.fullmatch(typed)) and self._usual(plural[1] + plural[2]).islower():
                items.append(plural[1] + plural[2])
            elif is_label and keys == [item] and (key := _ACCESS_KEY.fullmatch(typed)) and self._is_key(key):
                items += Span(Kind.OPEN, [key[2]], mask=KEY), key[1] + key[3]
            elif (marked := _MARKED.fullmatch(typed)) and self._is_marked_word(marked):
                items += [Span(Kind.MARK, [marked[1]], mask=END, is_positional=True)] if marked[1] else []
                items += [marked[2], Span(Kind.MARK, [marked[3]], mask=SIGN)] if marked[3] else [marked[2]]
            elif "/" in typed and self._is_choice(typed.split("/"), before, after):
                # With no sentence around them, each word is a label of its own.
                for word in typed.split("/"):
                    slash = Span(Kind.MARK, ["/"], mask=BREAK, shown=_SLASH)
                    items += word, slash if has_words else Span(Kind.MARK, ["/"], mask=END)
                items.pop()
            elif "|" in typed and (is_label or re.search(r"[.!?]\|", typed)):
                items += self._plural_forms(typed.split("|")) or [item]
            else:
                items.append(item)
        return Masked.of(items)

    def is_word(self, typed: str) -> bool:
        """Whether it is a common word, in small letters or with one capital."""
        return len(typed) > 1 and typed[1:].islower() and self._usual(typed).islower()

    def _is_key(self, key: re.Match[str]) -> bool:
        """Unlike "max_size", "pass_word" and "R&D"."""
        before, after = key[1], key[3]
        word = before + after
        if not before and word.istitle():
            return True
        is_compound = word.islower() and all(len(half) > 2 and self._usual(half) for half in (before, after))
        return self.is_word(word) and not is_compound

    def _is_marked_word(self, marked: re.Match[str]) -> bool:
        """As "%nthe" and "Name*" are, and "%name" is not."""
        is_placeholder = marked[1] and (self._usual(f"n{marked[2]}") or len(marked[2]) < 3)
        return bool(marked[1] or marked[3]) and self.is_word(marked[2]) and not is_placeholder

    def _is_choice(self, words: list[str], before: Item, after: Item) -> bool:
        """Unlike "src/main", and "the red/green branch"."""
        neighbours = [
            *(before[-20:].split()[-1:] if isinstance(before, str) else ()),
            *(re.findall(r"\w+", after[:20])[:1] if isinstance(after, str) else ()),
        ]
        is_path = "".join(words).islower() and not self._rules.path_words.isdisjoint([*words, *neighbours])
        return bool(self._rules.path_words) and all(map(self.is_word, words)) and not is_path

    def _plural_forms(self, halves: list[str]) -> list[Item]:
        """Of "apple|{count}", where one form of a message ends and the next begins. Else nothing."""
        are_words = [self.is_word(half.rstrip(".!?")) for half in halves]
        are_spans = [half.isdecimal() or placeholders(half) == [half] or half == ":count" for half in halves]
        if not any(are_words) or not all(map(max, are_words, are_spans)):
            return []

        def items() -> Iterator[Item]:
            for half, is_word in zip(halves, are_words, strict=True):
                yield Span(Kind.MARK, ["|"], mask=END)
                yield half if is_word else Span(kind_of(half), [half], is_positional=is_positional(half))

        return list(items())[1:]
