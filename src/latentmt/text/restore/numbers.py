"""Rewriting the separators of amounts for another language. Versions, sections and code stay as typed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from latentmt.lazy import lazy
from latentmt.text.languages import locale_of, rules_of
from latentmt.text.lexicon import Lexicon
from latentmt.text.passage import Part
from latentmt.text.protect.spans import Item, Span
from latentmt.text.protect.syntax import FIGURES, kind_of
from latentmt.text.restore.figures import in_ascii

_GROUP_SPACES = " \xa0\u2009\u202f"
_SEPARATED = re.compile(rf"[.,’{_GROUP_SPACES}]\d")
_FIGURES = re.compile(rf"[.,]?\d++(?>[.,’{_GROUP_SPACES}]\d++)*+")
_AMOUNT = re.compile(rf"(?:[A-Z]{{1,3}}(?=\$))?{FIGURES}(?:[eE][-+]?\d++|\D{{0,5}}?(?:/[a-z]++)?)|\s+")
_BARE = re.compile(r"\s*+\d++\.\d++(?:[-–]\d++\.\d++|[+a-d])?\s*+")  # may be a label, or an amount
_NO_AMOUNT = re.compile(r"(?i)[§#]|[<>~^=!]=|\d:\d|\d\.[x*]|(?<![\d.,])0\d[.,]|\d ?[ap]\.?m\b")
# A unit follows it or, left as it is, it would read as a thousand times more.
_SURELY_AMOUNT = re.compile(r"\d\s[^\W\d]|\.\d{3}\b")
_OTHER_DIGITS = re.compile(r"\W{0,2}[^\D0-9][\d\W]*+")
_TAG = re.compile(r"</?\w.*>")
_NEAR = 60  # characters


class NumberLocaliser:
    """Rewrites what is a well-formed number in the source language. Dates and addresses are not."""

    def __init__(self, source_language: str, target_language: str, lexicon: Lexicon) -> None:
        self._languages, self._lexicon = (source_language, target_language), lexicon
        self._rules = rules_of(source_language)

    def localised(self, items: list[Item]) -> Iterator[Item]:
        """A sentence's items, with a new span for each that has an amount to rewrite."""
        if not self._rules.is_latin:
            items = [_with_ascii_digits(item) if isinstance(item, Span) else item for item in items]
        if not any(isinstance(item, Span) and _SEPARATED.search(item.text) for item in items):
            yield from items
            return
        words = " ".join([item for item in items if isinstance(item, str)])
        has_words, was_label = any(map(str.isalpha, words)), False
        versions = self._rules.about_versions
        is_about_versions = bool(versions and re.search(rf"\b(?:{versions})", words, re.IGNORECASE))
        for at, item in enumerate(items):
            if (
                isinstance(item, str)
                or (item.is_rewritten and not item.amount)
                or not _SEPARATED.search(item.text)
            ):
                yield item
                continue
            before, after = (
                one if isinstance(one, str) else ""
                for one in (items[at - 1] if at else "", [*items[at + 1 : at + 2], ""][0])
            )
            is_listed = was_label and re.fullmatch(r",? (?:\w{1,7} )?", before) is not None
            is_likely = is_listed or is_about_versions or not has_words
            was_label = self._is_label(item, before[-_NEAR:], after[:_NEAR], at < 2, is_likely)
            parts = self._rewritten_parts(item, was_label)
            yield (
                item
                if parts == item.parts
                else replace(item, parts=parts, is_rewritten=True, amount=item.typed)
            )

    def _is_label(self, span: Span, before: str, after: str, starts: bool, is_likely: bool) -> bool:
        """Whether a bare 3.11 is a version or a section here. It `starts` if no other span precedes."""
        rules, words = self._rules, re.findall(r"[\w+#]+", before)
        previous = words[-1] if re.search(r"[\w+#][.:]? ?$", before) else ""
        following = match[1] if (match := re.match(r" ?(\w+)", after)) else ""
        if re.fullmatch(rules.numbered, previous, re.IGNORECASE):
            return True
        if _SURELY_AMOUNT.search(_plain(span)) or (following and re.fullmatch(rules.measures, following)):
            return False
        if is_likely or re.fullmatch(rules.numbered, following) or re.match(r"\D*[^\W\d]", _plain(span)):
            return True
        is_word = previous.islower() or (previous[-1:].isalpha() and previous.lower() == previous.upper())
        if rules.capitalises_nouns or is_word or previous.lower() in rules.function_words:
            return False
        if not previous:  # a heading's number
            return starts and not words and following.istitle()
        if len(words) > 1 or not starts:
            return True
        # A first word has a capital whatever it is.
        usual = self._lexicon.usual(previous)
        return not usual.islower() or self._lexicon.is_rare(previous) or following in ("is", "was", "has")

    def _rewritten_parts(self, span: Span, is_label: bool) -> list[Part]:
        """Its tags and placeholders stay, and so does what a variable is set to."""
        if _NO_AMOUNT.search(plain := _plain(span)) or re.search(r"[^\W\d] ?=", plain):
            return span.parts
        written: list[Part] = []
        for is_number, run in groupby(span.parts, _is_amount):
            same = list(run)
            typed = "".join(map(str, same))
            stays = not is_number or (is_label and _BARE.fullmatch(typed))
            new = typed if stays else _FIGURES.sub(self._rewritten, typed)
            written += same if new == typed else [new]
        return written

    def _rewritten(self, figures: re.Match[str]) -> str:
        well_formed, table = self._separators
        return figures[0].translate(table) if well_formed.fullmatch(figures[0]) else figures[0]

    @lazy
    def _separators(self) -> tuple[re.Pattern[str], dict[int, str]]:
        """The source's numbers, and what each separator becomes: itself, if Babel lacks a language."""
        source, target = map(locale_of, self._languages)
        if source is None or target is None:
            return _FIGURES, {}
        old, new = source.number_symbols["latn"], target.number_symbols["latn"]
        groups = _GROUP_SPACES if old["group"].isspace() else old["group"] + _GROUP_SPACES[1:]
        well_formed = rf"(?:[1-9]\d{{0,2}}(?>[{groups}]\d{{3}})++|\d*+)(?:[{old['decimal']}]\d++)?"
        table = {old["decimal"]: new["decimal"], **dict.fromkeys(groups, new["group"])}
        return re.compile(well_formed), {ord(typed): written for typed, written in table.items()}


def _with_ascii_digits(span: Span) -> Span:
    """Arabic, Indic and full-width digits mean nothing in most other languages."""
    parts = [
        in_ascii(part) if isinstance(part, str) and _OTHER_DIGITS.fullmatch(part) else part
        for part in span.parts
    ]
    if parts == span.parts:
        return span
    is_alone = len(parts) == 1 and isinstance(parts[0], str)
    kind = kind_of(str(parts[0])) if is_alone else span.kind
    return replace(span, kind=kind, parts=parts, is_rewritten=True, amount=in_ascii(span.typed))


def _is_amount(part: Part) -> bool:
    return isinstance(part, str) and _AMOUNT.fullmatch(part) is not None and not _TAG.match(part)


def _plain(span: Span) -> str:
    """Its text without its tags."""
    return "".join([part for part in span.parts if isinstance(part, str) and not _TAG.match(part)])
