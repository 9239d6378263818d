"""A line on its way through the model, and how its translation is checked and put together again."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from latentmt.text.characters import Characters
from latentmt.text.passage import Part, Verbatim
from latentmt.text.restore.checks import LOST_LETTER, NO_TRANSLATION, Checks, Fault, Flaw
from latentmt.text.restore.repeats import repeats_a_word, without_an_echo, words_of
from latentmt.text.subwords import ModelText, Vocabulary
from latentmt.text.symbols import SYMBOLS

if TYPE_CHECKING:
    from latentmt.text.protect.spans import Item, Span
    from latentmt.text.restore.expectations import Expectations
    from latentmt.text.restore.placement import Slots
    from latentmt.text.stand_ins import StandIns

Origin = Literal["model", "fallback", "memory"]
# Words and no more: nothing to place, to pair or to remove.
_BARE = re.compile(rf"(?=.*?[^\W_])[^{SYMBOLS}\"()<>\[\]{{}}「」『』（）]+")
_LOST_WORD_WEIGHT = 5
_ADDED_STOPS = tuple(".!。！।۔։።")


class Candidate(Protocol):
    @property
    def pieces(self) -> ModelText: ...


@dataclass(slots=True)
class Output:
    """One candidate for a segment, repaired if it had faults."""

    items: "list[Item]"
    failed: Sequence[Fault] = ()
    repaired: int = 0  # the slots that took a repair
    missing: "Sequence[Span]" = ()  # the terms and names that the model saw, and did not write
    text: str = ""  # with symbols for its slots

    @property
    def faults(self) -> int:
        return sum([fault.weight for fault in self.failed])

    @property
    def flaws(self) -> set[Flaw]:
        return {fault.flaw for fault in self.failed}

    @property
    def wording(self) -> str:
        """The same for outputs that differ only in punctuation, spacing and letter case."""
        return re.sub(r"\W+", "", written(self.items)).casefold()


Chosen = list[tuple[int, Output]]  # for each sentence, a candidate's rank and its output


@dataclass(slots=True)
class Segment:
    """A sentence or clause that a model translates, and what restoring needs to know of it."""

    vocabulary: Vocabulary
    checks: Checks
    shown: str  # the text of its pieces
    pieces: ModelText
    last_character: str
    capitals: bool = False
    slots: "Slots | None" = None
    expectations: "Expectations | None" = None
    hiding: "Callable[[Sequence[Span]], Segment | None] | None" = None  # the same, with slots for some words
    following: "Sequence[Item]" = ()  # up to the next segment, which the model does not see
    sentence: int = 0  # its number in the line
    origin: Origin = "model"
    recalled: "list[Item] | None" = None  # its translation, from a memory
    stand_ins: "StandIns | None" = None

    def choose(self, candidates: Iterable[Candidate], is_steered: bool = False) -> tuple[int, Output]:
        """The rank and the output of the first candidate with no fault, or else of that with the fewest."""
        best, texts = None, enumerate(self.vocabulary.decode(one.pieces) for one in candidates)
        for rank, text in texts:
            output = self._checked(text, not (rank or is_steered), best[1] if best else None)
            if not output.failed:
                return self._without_echo(text, texts) or (rank, output)
            if best is None or (output is not best[1] and output.faults < best[1].faults):
                best = rank, output
        assert best is not None
        return best

    def _without_echo(self, chosen: str, later: Iterable[tuple[int, str]]) -> tuple[int, Output] | None:
        """A runner-up that only leaves out a repeated word. Others avoid the repeat by a wrong ending."""
        shorter = without_an_echo(chosen)
        if shorter and not repeats_a_word(self.shown):
            for rank, text in later:
                if words_of(text) in shorter and not (output := self._checked(text, False)).failed:
                    return rank, output
        return None

    def output(self, pieces: ModelText, is_best: bool = True) -> Output:
        if self.recalled is not None:
            return Output(self.recalled)
        return self._checked(self.vocabulary.decode(pieces), is_best)

    def _checked(self, text: str, is_best: bool, rival: Output | None = None) -> Output:
        """Given a `rival`, a candidate is given up as soon as it cannot have fewer faults."""
        text = text.strip()
        if LOST_LETTER in text:
            from latentmt.text.restore.letters import with_lost_letters

            text = with_lost_letters(text, self.vocabulary, self.checks.target_language)
        read = self.stand_ins.read(text) if self.stand_ins else None
        text = read.text if read else text
        if not any(map(str.isalnum, text)) and any(map(str.isalnum, self.shown)):
            return self._untranslated(text)
        met = self.expectations.met(text, is_best) if self.expectations else None
        missing = met.missing if met else []
        lost = [Fault(Flaw.LOST_WORD, _LOST_WORD_WEIGHT, span.text * span.is_term) for span in missing]
        if read and read.lost:
            missing = [*missing, *read.lost]
            lost.append(Fault(Flaw.LOST_WORD, _LOST_WORD_WEIGHT * len(read.lost)))
        found = self.checks.faults(self.shown, self.slots.typed if self.slots else "", text)
        if rival is None:
            failed = [*found]
        else:
            repairs = self.slots.least_repairs(text) if self.slots and self._has_plain_marks else 0
            lead, failed = rival.faults - repairs - _LOST_WORD_WEIGHT * len(missing), []
            while lead > 0 and (fault := next(found, None)):
                failed.append(fault)
                lead -= fault.weight
            if lead <= 0:
                return rival
        if NO_TRANSLATION in failed:
            return self._untranslated(text)
        failed += lost
        items, faults, repaired = self._placed(met.text if met else text)
        if met:
            faults, items = faults + met.repairs, met.declined(items)
        if read:
            items = read.formed(items)
        if faults:
            failed.append(Fault(Flaw.REPAIRED, faults))
        return Output(items, failed, repaired, missing, met.text if met else text)

    @property
    def _has_plain_marks(self) -> bool:
        """Whether the model learnt from text with one kind of quotation mark, as ours do."""
        return not isinstance(self.vocabulary, Characters)

    def _untranslated(self, text: str) -> Output:
        """An untranslated sentence is better than none, and than a made-up one."""
        repaired = self.slots.spans if self.slots and text != self.shown else 0
        missing = self.expectations.shown if self.expectations else ()
        return Output(self._placed(self.shown)[0], [NO_TRANSLATION], repaired, missing, self.shown)

    def _placed(self, text: str) -> "tuple[list[Item], int, int]":
        """With its spans, and the source's ending and capitals; its faults; the slots that took a repair."""
        if self.last_character not in ".?!":
            text = _without_added_stop(text, self.last_character)
        if self.capitals:
            text = text.upper()
        if self.slots is None and "  " not in text and _BARE.fullmatch(text):
            return [text], 0, 0
        from latentmt.text.restore.placement import place

        if not self._has_plain_marks:
            from latentmt.text.restore.marks import place_with_own_marks

            return place_with_own_marks(text, self.slots, self.vocabulary)
        return place(text, self.slots, self.vocabulary)


class PreparedLine:
    """`sentences` are the pieces for the model, one list for each segment."""

    __slots__ = ("_leading", "foreign_sentences", "kept_sentences", "segments", "sentences", "sources")

    def __init__(
        self,
        segments: list[Segment],
        sources: list[str],
        leading: "Sequence[Item]" = (),
        foreign_sentences: int = 0,
        kept_sentences: int = 0,
    ) -> None:
        self.segments, self._leading, self.foreign_sentences = segments, leading, foreign_sentences
        self.kept_sentences = kept_sentences  # whose words are all taken for names or for syntax
        self.sources = sources  # each sentence as it was typed, by its number
        self.sentences = [segment.pieces for segment in segments]

    @property
    def foreign(self) -> bool:
        return self.foreign_sentences > 0

    @property
    def slots(self) -> int:
        """How many slots the model is handed."""
        return sum([segment.slots.spans for segment in self.segments if segment.slots])

    def restore(self, outputs: list[list[int]]) -> tuple[str, int]:
        """The translated line, given the pieces for each sentence, and how many slots were repaired."""
        chosen = [(0, output) for output in map(Segment.output, self.segments, outputs)]
        return self.text(chosen), sum(output.repaired for _, output in chosen)

    def text(self, chosen: Chosen) -> str:
        items = [*self._leading]
        for segment, (_, output) in zip(self.segments, chosen, strict=True):
            items += output.items
            items += segment.following
        return written(items)

    def passage(self, chosen: Chosen) -> list[Part]:
        parts = _verbatim(self._leading)
        for segment, (_, output) in zip(self.segments, chosen, strict=True):
            for item in output.items:
                parts += [item] if isinstance(item, str) else _verbatim([item])
            parts += _verbatim(segment.following)
        return parts


def written(items: "Iterable[Item]") -> str:
    return "".join([item if isinstance(item, str) else item.text for item in items])


def _verbatim(items: "Iterable[Item]") -> list[Part]:
    parts = (part for item in items if item for part in ([item] if isinstance(item, str) else item.parts))
    return [Verbatim(part) if isinstance(part, str) else part for part in parts]


def with_stop(text: str) -> str:
    """A model that learnt from sentences does better on a label of several words that ends as one."""
    return (
        text + "."
        if " " in text and (text[-1].islower() or text[-1].isupper() or text[-1] in SYMBOLS)
        else text
    )


def _without_added_stop(text: str, last_character: str) -> str:
    if text.endswith(_ADDED_STOPS) and len(text) > 1:
        if last_character.isalnum() or last_character in SYMBOLS:
            return text[:-1].rstrip()
        if last_character in ",;" and text[-1] in ".。":
            return text[:-1] + (last_character if text[-1] == "." else "，；"[last_character == ";"])
    return text
