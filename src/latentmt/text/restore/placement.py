"""Giving each span exactly one lawful place in the model's output, whatever the model did."""

import re
from collections.abc import Callable
from itertools import accumulate, pairwise

from latentmt.text.normalise import normalise
from latentmt.text.protect.slots import assign_symbols
from latentmt.text.protect.spans import BREAK, KEY, Item, Masked, Span
from latentmt.text.restore.projection import Projector, best_run
from latentmt.text.restore.spacing import Slot, Token, free_words, render
from latentmt.text.subwords import Vocabulary
from latentmt.text.symbols import CLOSES, NUMBER_KINDS, OPENS, PAIR_KINDS, SYMBOL, SYMBOLS, Kind, symbols_of

_PUNCTUATION = ".,;:!?¿¡。、，！？"
_BRACKETS = "“”()"  # as the model's quotation marks and brackets are read, whichever it wrote
_PLACED = SYMBOLS + _BRACKETS + "<>[]{}"
_AS_BRACKETS = dict(zip('"「『」』（）', "”““””()", strict=True))
_OTHER_BRACKET = re.compile(f"[{''.join(_AS_BRACKETS)}]")
_PLACED_OR_OTHER = re.compile(f"[{re.escape(_PLACED + ''.join(_AS_BRACKETS))}]")
_OPENING_QUOTE = re.compile(rf'"(?<![^\s(:{OPENS}].)(?![\s.,;:!?]|$)')
_WORD = rf"[^ {re.escape(_PUNCTUATION + _PLACED)}]++"
_TOKEN = re.compile(rf"{_WORD}|.", re.DOTALL)
_RUN = re.compile(rf"{_WORD}(?>[{_PUNCTUATION}]?+ ?+{_WORD})*+|.", re.DOTALL)
_SPACE_INSIDE_PAIRS = re.compile(rf"([{OPENS}](?<![{OPENS}].)[{OPENS}]*+) | ([{CLOSES}]++)")
_SAME_ROLES = [symbols_of(*NUMBER_KINDS), *(symbols_of(kind) for kind in Kind if kind not in NUMBER_KINDS)]


class Slots(list[Slot]):
    """The spans of a sentence as the model is shown them."""

    def __init__(
        self, sentence: Masked, alphabet: frozenset[str], projector: Projector | None = None
    ) -> None:
        """With a projector, the model is not shown the pairs of markup."""
        self.projector, members = projector, set(sentence.spans)
        hidden = {span for span in members if projector and span.partner in members and not span.punctuation}
        text = normalise(sentence.text)
        if any(span.kind in PAIR_KINDS for span in members):
            text = normalise(
                _SPACE_INSIDE_PAIRS.sub(lambda tags: f" {tags[1]}" if tags[1] else f"{tags[2]} ", text)
            )
        symbols = iter(
            assign_symbols(
                [span for span in sentence.spans if span.punctuation not in alphabet and span.mask != KEY]
            )
        )
        shown: list[str] = []
        places = []  # in the text that is shown, of each slot
        growth = 0
        for span, found in zip(sentence.spans, SYMBOL.finditer(text), strict=True):
            if span.mask == KEY:
                symbol = "&"
                shown.append("")
            elif span.punctuation in alphabet:
                symbol = _BRACKETS[2 * (span.punctuation in "()（）") + (span.kind is Kind.CLOSE)]
                shown.append(span.punctuation)
            else:
                symbol = next(symbols)
                shown.append("" if span in hidden else f" {symbol} " if span.mask == BREAK else symbol)
            places.append(found.start() + growth)
            growth += len(shown[-1]) - 1
            before = text[: found.start()].rstrip(OPENS + CLOSES)[-1:] or " "
            after = text[found.end() :].lstrip(OPENS + CLOSES)[:1] or " "
            self.append(Slot(span, symbol, found.start() / max(1, len(text) - 1), before, after))
        text = SYMBOL.sub(lambda _: shown.pop(0), text)
        self.shown = normalise(text)
        self.typed = " ".join([span.text for span in sentence.spans])
        self.spans = sum([slot.symbol in SYMBOLS for slot in self])
        self.words: list[str] = []
        self.hidden: dict[Slot, range] = {}  # the words that each hidden opening encloses
        if hidden:
            self._find_enclosed(text, hidden, dict(zip(sentence.spans, places, strict=True)))
        unseen = {span for slot in self.hidden for span in (slot.span, slot.span.partner)}
        self.seen = [slot for slot in self if slot.span not in unseen and slot.span.mask != KEY]

    def least_repairs(self, output: str) -> int:
        """What `place` finds at least, told by counting alone."""
        return abs(len(_PLACED_OR_OTHER.findall(output)) - len(self.seen))

    def _find_enclosed(self, shown: str, hidden: set[Span], place_of: dict[Span, int]) -> None:
        words = [
            word for word in _TOKEN.finditer(shown) if word[0] in SYMBOLS or any(map(str.isalnum, word[0]))
        ]
        self.words = [word[0] for word in words]
        for slot in self:
            if slot.span in hidden and slot.span.kind is Kind.OPEN and slot.span.partner:
                first = sum(word.end() <= place_of[slot.span] for word in words)
                self.hidden[slot] = range(
                    first, sum(word.start() < place_of[slot.span.partner] for word in words)
                )


def place(output: str, slots: Slots | None, subwords: Vocabulary) -> tuple[list[Item], int, int]:
    """The output with each span in it once; its faults; and how many slots took a repair."""
    every: list[Slot] = slots or []
    output = _OPENING_QUOTE.sub("“", free_words(output, every, subwords.encode))
    output = _OTHER_BRACKET.sub(lambda bracket: _AS_BRACKETS[bracket[0]], output)
    tokens, repaired, spare = _match_symbols(output, slots.seen if slots else [])
    projected = _project(tokens, slots) if slots and slots.hidden else set()
    present = [token for token in tokens if isinstance(token, Slot)]
    if present != every:
        for slot in every:
            if slot not in present:
                _insert(tokens, slot)
                repaired |= {slot} if slot.span.mask != KEY else set()
        repaired |= _put_in_order(tokens, every) - projected
    if any(slot.span.kind is Kind.OPEN for slot in every):
        repaired |= _fill_empty_pairs(tokens) - projected
    if not (repaired or spare):
        return render(tokens), 0, 0
    of_slots = sum(slot.symbol in SYMBOLS for slot in repaired) + sum(token in SYMBOLS for token in spare)
    return render(tokens), len(repaired) + len(spare), min(of_slots, slots.spans if slots else 0)


def _split_runs(tokens: list[Token]) -> None:
    """Words stay in runs until a slot must go between them, which most sentences never need."""
    tokens[:] = [part for one in tokens for part in (_TOKEN.findall(one) if isinstance(one, str) else [one])]


def _project(tokens: list[Token], slots: Slots) -> set[Slot]:
    """Put the hidden pairs around their words' translations, each within its parent. Returns those it put."""
    _split_runs(tokens)
    at_word = [at for at, token in enumerate(tokens) if _is_word(token) and _shown(token).strip("-–—…")]
    if not (at_word and slots.projector):
        return set()
    links = slots.projector.links(slots.words, [_shown(tokens[at]) for at in at_word])
    slot_of = {slot.span: slot for slot in slots}
    owners: list[Slot | None] = [None] * len(at_word)
    around: list[list[Token]] = [[token] for token in tokens]
    unclosed: list[Slot] = []
    put = set()
    for slot in slots:
        if unclosed and slot.span is unclosed[-1].span.partner:
            unclosed.pop()
        elif (inside := slots.hidden.get(slot)) and slot.span.partner:
            parent, closing = unclosed[-1] if unclosed else None, slot_of[slot.span.partner]
            run = best_run(links, inside, [owner is parent for owner in owners])
            owners[run.start : run.stop] = [slot] * len(run)
            first, last = at_word[run[0]], at_word[run[-1]]
            around[first].insert(around[first].index(tokens[first]), slot)
            around[last].insert(around[last].index(tokens[last]) + 1, closing)
            unclosed.append(slot)
            put |= {slot, closing}
    tokens[:] = [token for group in around for token in group]
    return put


def _shown(token: Token) -> str:
    return token if isinstance(token, str) else token.symbol


def _is_word(token: Token) -> bool:
    """Whether a token is a word or a slot that stands for one."""
    if isinstance(token, Slot):
        return token.span.kind not in PAIR_KINDS
    return token != " " and token not in _PUNCTUATION


def _match_symbols(output: str, slots: list[Slot]) -> tuple[list[Token], set[Slot], list[str]]:
    """The tokens; the slots that took a wrong symbol's place; and the symbols that were dropped."""
    waiting, runs = list(slots), _RUN.findall(output)
    if [run for run in runs if run in _PLACED] == [slot.symbol for slot in slots]:
        return [waiting.pop(0) if run in _PLACED else run for run in runs], set(), []

    def take(symbols: str, at: int = 0) -> Slot | None:
        fitting = [slot for slot in waiting if slot.symbol in symbols]
        if len(fitting) > output.count(symbols, at) > 0:  # one was dropped, and only the places tell which
            fitting.sort(key=lambda slot: abs(slot.place - at / len(output)))
        if fitting:
            waiting.remove(fitting[0])
        return next(iter(fitting), None)

    matched = [(one[0] in _PLACED and take(one[0], one.start())) or one[0] for one in _RUN.finditer(output)]
    tokens: list[Token] = []
    stand_ins, spare = set(), []
    for token, following in zip(matched, [*matched[1:], " "], strict=True):
        if isinstance(token, Slot) or token not in _PLACED:
            tokens.append(token)
        elif slot := take(next((role for role in _SAME_ROLES if token in role), token)):
            stand_ins.add(slot)
            tokens.append(slot)
        else:
            spare.append(token)
            if tokens[-1:] == [" "] and isinstance(following, str) and following in _PUNCTUATION:
                tokens.pop()
    return tokens, stand_ins, spare


def _insert(tokens: list[Token], slot: Slot) -> None:
    """Put a dropped slot between words, as far along as it was in the source."""
    _split_runs(tokens)
    offsets = [0, *accumulate(len(token) if isinstance(token, str) else 1 for token in tokens)]
    wanted = slot.place * offsets[-1]
    for index, token in enumerate(tokens):
        if isinstance(token, Slot) and token.span is slot.span.partner:
            wanted += offsets[index] - token.place * offsets[-1]
    words = [index for index, token in enumerate(tokens) if _is_word(token)] or [0]
    if slot.span.mask == KEY:
        places = [
            index for index in words if isinstance(word := tokens[index], str) and word[0].isalnum()
        ] or words
    elif slot.span.kind in PAIR_KINDS:
        places = [index + (slot.span.kind is Kind.CLOSE) for index in words]
    else:
        places = [*words, words[-1] + 1]
    place = min(places, key=lambda index: abs(offsets[index] - wanted))
    if slot.span.kind in PAIR_KINDS:
        tokens.insert(place, slot)
    else:
        tokens[place:place] = [slot, " "] if place in words else [" ", slot]


def _put_in_order(tokens: list[Token], slots: list[Slot]) -> set[Slot]:
    """Restore the nesting of punctuation and of markup, and the order of positional placeholders."""

    def mend(is_member: Callable[[Span], object], shape: Callable[[list[Span]], object]) -> set[Slot]:
        if len(members := [slot for slot in slots if is_member(slot.span)]) < 2:
            return set()
        places = [at for at, token in enumerate(tokens) if isinstance(token, Slot) and is_member(token.span)]
        found = [token for at in places if isinstance(token := tokens[at], Slot)]
        if found == members or shape([slot.span for slot in found]) == shape([slot.span for slot in members]):
            return set()
        for at, slot in zip(places, members, strict=True):
            tokens[at] = slot
        return {old for old, new in zip(found, members, strict=True) if old is not new}

    moved = mend(lambda span: span.punctuation, _nesting) | mend(lambda span: span.is_markup, _nesting)
    moved |= mend(lambda span: span.is_positional, list)
    # A span may be both, and then mending the one can spoil the other.
    return moved | mend(
        lambda span: span.is_markup or span.is_positional,
        lambda spans: _nesting([span for span in spans if span.is_markup]),
    )


def _nesting(spans: list[Span]) -> object:
    """The pair that each span lies in, and the order of those that must not move. None if pairs cross."""
    members = set(spans)
    unclosed: list[Span | None] = [None]
    parents, single, halves = {}, [], 0  # the halves of pairs that go on beyond the sentence
    for span in spans:
        parents[span] = unclosed[-1], halves
        if span.partner not in members:
            halves += span.kind in PAIR_KINDS
            single += [span] * (span.kind > Kind.THING or span.is_fixed)
        elif span.kind is Kind.OPEN:
            unclosed.append(span)
        elif unclosed.pop() is not span.partner:
            return None
    return parents, single


def _fill_empty_pairs(tokens: list[Token]) -> set[Slot]:
    """Stretch a pair that holds nothing over the word beside it. Returns the openings of those pairs."""
    empty = [
        one
        for one, following in pairwise([token for token in tokens if token != " "])
        if isinstance(one, Slot) and isinstance(following, Slot)
        if one.span.kind is Kind.OPEN and one.span.partner is following.span
    ]
    for opening in empty:
        _split_runs(tokens)
        start = tokens.index(opening)
        for index, step in ((_beyond_spaces(tokens, start, 1), 1), (start, -1)):
            word = _beyond_spaces(tokens, index, step)
            if 0 <= word < len(tokens) and isinstance(tokens[word], str) and _is_word(tokens[word]):
                tokens.insert(word, tokens.pop(index))
                break
    return set(empty)


def _beyond_spaces(tokens: list[Token], index: int, step: int) -> int:
    index += step
    while 0 <= index < len(tokens) and tokens[index] == " ":
        index += step
    return index
