"""Finding the spans of a line: all that is neither an ordinary word nor the punctuation of a sentence.

Listed syntaxes are found first and blanked out. The rest is split at white space, and a token is a span
unless it is an ordinary word once the punctuation is peeled from its edges.
"""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from latentmt.text.normalise import ACCENTS, INVISIBLE, UNSPACED, normalise
from latentmt.text.passage import Markup, Passage, Role
from latentmt.text.protect.partners import Half, pair
from latentmt.text.protect.spans import BREAK, END, SIGN, Item, Masked, Span
from latentmt.text.protect.syntax import FIGURES, LISTED, UNIT, is_positional, kind_of
from latentmt.text.symbols import Kind

# What blanks a listed span: it may end a token, or touch the words of one, or be part of a word or a span.
_APART, _PLACEHOLDER, _MARK, _LETTER, _NO_WORD = " ", "\ufffc", "\ufffb", "a", "#"
_BLANKS = dict.fromkeys(("end", "break", "mark", "tag"), _APART)
_BLANKS |= {"picture": _MARK, "escape": _MARK, "entity": _MARK, "placeholder": _PLACEHOLDER}
_MASKS = {"end": END, "break": BREAK, "escape": BREAK}
_ROLES = {Role.WORD: Kind.THING, Role.NUMBER: Kind.NUMBER}
_QUOTES = "\"“”„«»'‘’‚‹›"
_OPENERS, _CLOSERS = f"(¿¡{_QUOTES}", f".,;:!?){_QUOTES}։؟،؛۔।॥።"
_LETTERS = rf"(?>[^\W\d_]|[{ACCENTS}{INVISIBLE}])++"
_WORD = rf"{_LETTERS}(?>(?:['’´‐‑–-]|\.\.\.){_LETTERS})*+-?"

_PLAIN = re.compile(
    r"(?>[A-Z]*+[a-zß-öø-ÿ]*+(?<=\w)(?>['-][a-z]++)*+(?:,? |[.?!]?\Z))++"
)  # only to save time
_LISTED = re.compile("|".join(f"(?P<{family}>{pattern})" for family, pattern in LISTED.items()))
_MAY_BE_LISTED = re.compile(r"[^ A-Za-z0-9.,?!'\"’](?:(?<![\w\s-])|(?<=[\t_⁰¹²³⁴-⁹])|(?<=-)-)")
_BETWEEN_TOKENS = rf"\s—…{UNSPACED}"
# The next token that is not plainly a word. What follows a number may be its unit.
_TOKEN = re.compile(
    rf"(?>(?<![\d{_PLACEHOLDER}])\s*+[A-Za-z][a-z]*+[,.]?(?!\S))*+[{_BETWEEN_TOKENS}]*+"
    rf"((?>://[^\s—…\u3001-\u30ff\uff01-\uff9f]*+|[^{_BETWEEN_TOKENS}])*+)"
)
_MAY_HAVE_UNIT = re.compile(rf"[\d{_PLACEHOLDER}]\s")
_LEADING = re.compile(rf"(?>[{_OPENERS}]|\.\.\.(?=\w)|(?<![^\s.?!]\s)[-–](?=[A-Z][a-z' ]))*+")
_ORDINARY = re.compile(rf"{_WORD}|[-–]|and/or|he/she|his/her")
_INITIALS = re.compile(r"(?>[^\W\d_]\.){2,}+")
_AMONG_WORDS = re.compile(
    rf"(?=.*?\w)(?>[{_OPENERS}]*+(?:{_WORD})?[{_CLOSERS}]*+[{_PLACEHOLDER}{_MARK}]++)++[{_OPENERS}]*+(?:{_WORD})?"
)
# An inner capital marks an identifier, and two letters on a placeholder are an affix: "{0}px", "v{0}".
_NOT_WORDS = re.compile(
    rf"[a-z][A-Z]|{_PLACEHOLDER}[{_OPENERS}]*+\w\w?\b|\b\w\w?[{_CLOSERS}]*+{_PLACEHOLDER}"
)
_ONLY_PUNCTUATION = re.compile(
    rf"[{_OPENERS}]*+(?:\.\.\.|[?!]{{1,3}}|\.?[,;:]?|[^ -~])[){_QUOTES}]*+[.,;:?!]?"
)
_COUNTED = re.compile(rf"({FIGURES})(?:st|nd|rd|th|(?<=\d{{3}}0)s|(?<=\d0)ern?|(?>-[^\W\d_A-Z]{{3,}}+)++)")
_UNIT = re.compile(UNIT)
_PUNCTUATION = re.compile(rf"[{_QUOTES}()（）「」『』](?:(?<!['‘’‚‹›])|(?<!\w.)(?!s\b)|(?!\w))")
_LINK = re.compile(r"\[[^\[\]]++\][(\[]")
_WORD_AFTER = re.compile(r"[^\W_]++(?>['’-][^\W_]++)*+[.,:!?]{0,3}[\s*_\]]")
_WORD_BEFORE = re.compile(
    r"(?<![^\s*_\[])[^\W_]++(?:['’-][^\W_]++)?[.,:!?]{0,3}.(?:[^!-~]|[.,;:!?)\"'<*_])\Z"
)
_VARIABLE = re.compile(r"<\d++>|<(?!br>)[A-Za-z][\w -]*+>(?![^\W\d_])")
_TAG_NAME = re.compile(r"[<\[](/?)([\w:-]+)")


def flattened(passage: Passage) -> tuple[str, list[Span]]:
    """A passage as a line that has one character for each piece of markup, and the spans of these."""
    if len(passage) == 1 and isinstance(passage[0], str):
        return passage[0], []
    halves, position = [], 0
    for part in passage:
        if isinstance(part, Markup):
            kind, mask = _ROLES.get(part.role, Kind.MARK), _MASKS.get(part.role.name.lower(), "")
            span = Span(kind, [part], position, position + 1, mask, is_markup=True)
            halves.append(Half(span, "", part.role is Role.OPEN, part.role is Role.CLOSE))
        position += len(part) if isinstance(part, str) else 1
    pair(halves)
    for half in halves:
        half.span.is_fixed = half.span.kind is Kind.MARK
    line = "".join([part if isinstance(part, str) else _PLACEHOLDER for part in passage])
    return line, [half.span for half in halves]


def find_spans(line: str, given: Sequence[Span] = ()) -> list[Span]:
    """The spans of a line as it was typed, in order. Those that a document has `given` are among them."""
    if _PLAIN.fullmatch(line):
        return []
    listed = [(span, _APART) for span in given]
    if _MAY_BE_LISTED.search(line):
        listed += _listed(line, given)
    # A typed blank must not pass for one of ours.
    blanked = line.replace(_PLACEHOLDER, _NO_WORD).replace(_MARK, _NO_WORD)
    found = [*_tokens(line, _with_blanks(blanked, listed) if listed else blanked)]
    found += [span for span, blank in listed if blank not in _LETTER + _NO_WORD]
    spans: list[Span] = []
    for span in sorted(found, key=lambda span: (span.start, -span.end)):
        if not spans or span.start >= spans[-1].end:
            spans.append(span)
    _pair_hugging_placeholders(line, spans)
    return sorted([*spans, *_punctuation(line, spans)], key=attrgetter("start"))


def _with_blanks(line: str, listed: list[tuple[Span, str]]) -> str:
    characters = list(line)
    for span, blank in listed:
        characters[span.start : span.end] = blank * (span.end - span.start)
    return "".join(characters)


def masked(line: str, spans: list[Span], position: int = 0) -> Masked:
    """The line from `position` on. An entity between spans is part of a word, and is decoded."""
    items: list[Item] = []
    for span in spans:
        items += html.unescape(line[position : span.start]), span
        position = span.end
    return Masked.of([*items, html.unescape(line[position:])])


def _span(line: str, start: int, end: int, kind: Kind | None = None, mask: str = "") -> Span:
    typed = line[start:end]
    if kind is None:
        kind = kind_of(typed)
        mask = SIGN if kind is Kind.MARK else ""
    return Span(kind, [typed], start, end, mask, is_positional=is_positional(typed))


def _between(pattern: re.Pattern[str], line: str, spans: Iterable[Span]) -> Iterator[re.Match[str]]:
    position = 0
    for span in spans:
        yield from pattern.finditer(line, position, span.start)
        position = span.end
    yield from pattern.finditer(line, position)


def _listed(line: str, given: Sequence[Span]) -> Iterator[tuple[Span, str]]:
    """Each listed span, and what blanks it."""
    found, halves = [], []
    for match in _between(_LISTED, line, given):
        family, typed = str(match.lastgroup), match[0]
        span = _span(
            line, *match.span(), None if family == "placeholder" else Kind.MARK, _MASKS.get(family, "")
        )
        found.append((span, family))
        if family == "tag" and not typed.endswith("/>") and (tag := _TAG_NAME.match(typed)):
            halves.append(Half(span, tag[2].lower(), not tag[1], bool(tag[1])))
        elif family in ("bracket", "emphasis"):
            halves.append(_markdown_half(line, span))
    pair(halves)
    for span, family in found:
        before, after = line[span.start - 1 : span.start], line[span.end : span.end + 1]
        blank = _APART if span.partner else _BLANKS.get(family, _NO_WORD)
        span.is_markup = bool(span.partner) or family == "tag"
        if family == "entity":
            meant = html.unescape(span.text)
            if meant.isalpha() or (meant in ("'", "’", "\xad") and before.isalpha() and after.isalpha()):
                blank = _LETTER
        elif family == "tag" and before and not span.partner and _VARIABLE.match(line, span.start):
            blank = _NO_WORD  # a tag that stands for a thing: "Press <Enter>", "List<String>"
        yield span, blank


def _markdown_half(line: str, span: Span) -> Half:
    """One sign alone may well be part of something else, so it must stand between a word and a space."""
    typed = span.text
    is_sure = len(typed) > 1 or bool(_LINK.match(line, span.start))
    around = line[max(0, span.start - 40) : span.end] + (line[span.end : span.end + 1] or " ")
    _, name, opens, closes = Half.facing(line, span, typed if typed[0] in "*_~" else "[")
    opens &= typed[0] != "]" and (is_sure or bool(_WORD_AFTER.match(line, span.end)))
    closes &= typed[0] not in "![" and (is_sure or bool(_WORD_BEFORE.search(around)))
    return Half(span, name, opens, closes)


def _tokens(line: str, blanked: str) -> Iterator[Span]:
    found = _UNIT.finditer(blanked) if _MAY_HAVE_UNIT.search(blanked) else ()
    units = {unit.start(unit.lastindex or 0): unit.end() for unit in found}
    for match in _TOKEN.finditer(blanked):
        token = match[1]
        if not token or (token.isalpha() and token[1:].islower() and match.start(1) not in units):
            continue
        start, end = _peeled(blanked, *match.span(1))
        core = blanked[start:end]
        if start in units and units[start] >= end:
            yield _span(line, start, units[start], Kind.NUMBER)
        elif counted := _COUNTED.fullmatch(core):
            yield _span(line, start, start + counted.end(1))
        elif not core:
            if not _ONLY_PUNCTUATION.fullmatch(token):
                yield _span(line, *match.span(1))
        elif core.strip(_MARK) and not _is_ordinary(core, blanked[end : end + 1]):
            yield _span(line, start, end)


def _peeled(text: str, start: int, end: int) -> tuple[int, int]:
    """A token without the sentence's punctuation at its edges."""
    start = leading.end() if (leading := _LEADING.match(text, start, end)) else start
    core = text[start:end].rstrip(_CLOSERS)
    stop = start + len(core) - 2 * core.endswith(("'s", "’s"))
    return start, max(stop, text.find(")", stop, end) + 1) if "(" in core else stop


def _is_ordinary(core: str, following: str) -> bool:
    is_words = (
        _ORDINARY.fullmatch(core) or _INITIALS.fullmatch(core + following) or _AMONG_WORDS.fullmatch(core)
    )
    return bool(is_words) and not _NOT_WORDS.search(core)


def _pair_hugging_placeholders(line: str, spans: list[Span]) -> None:
    """Placeholders that touch some words from both sides are filled with tags: "%1$snew book%2$s"."""
    for opening, closing in pairwise(spans):
        if opening.kind is closing.kind is Kind.THING and not any(
            span.is_positional or span.is_markup for span in (opening, closing)
        ):
            words = line[opening.end : closing.start]
            if words.isascii() and words[:1].isalpha() and words[-1].isalpha():
                pair([Half(opening, "", True, False), Half(closing, "", False, True)])
                opening.is_markup = closing.is_markup = True


def _punctuation(line: str, spans: list[Span]) -> Iterator[Span]:
    """Brackets and quotation marks. The model reads them, but they are checked as tags are."""
    halves = []
    for match in _between(_PUNCTUATION, line, spans):
        plain = normalise(match[0])
        span = Span(Kind.OPEN, [match[0]], *match.span(), punctuation=plain.replace("'", '"'))
        if plain in "'\"":
            halves.append(Half.facing(line, span, plain))
        else:
            halves.append(
                Half(span, "(" if plain in "()（）" else "「", plain in "(（「『", plain in ")）」』")
            )
        if not halves[-1].can_open or (halves[-1].can_close and line[span.end : span.end + 1] in ".,;:!?"):
            span.kind = Kind.CLOSE
    if not halves:
        return
    pair(halves)
    edges = {place for span in spans if span.kind <= Kind.THING for place in (span.start, span.end)}
    for span, name, _, _ in halves:
        if not span.partner and (span.start in edges or span.end in edges):  # as in 5'11"
            yield Span(Kind.MARK, span.parts, span.start, span.end, SIGN)
        elif span.partner or name != "'":  # otherwise an apostrophe
            yield span
