"""A line on its way through the model, and how its translation is checked and put together again."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from latentmt.text.passage import Part, Verbatim
from latentmt.text.restore.negation import Wanted
from latentmt.text.restore.repeats import repeats_a_word, stutters, without_an_echo, words_of
from latentmt.text.subwords import Vocabulary
from latentmt.text.symbols import SYMBOLS

if TYPE_CHECKING:
    from latentmt.text.protect.spans import Item
    from latentmt.text.restore.placement import Slots

Origin = Literal["model", "fallback", "memory"]
# Words and no more: nothing to place, to pair or to remove.
_BARE = re.compile(rf"(?=.*?[^\W_])[^{SYMBOLS}\"()<>\[\]{{}}「」『』（）]+")
_LOST_NEGATION_FAULTS = 3  # it cannot be repaired, as the others can


class Candidate(Protocol):
    @property
    def pieces(self) -> Sequence[int]: ...


@dataclass(slots=True)
class Output:
    """One candidate for a segment, repaired if it had faults."""

    items: "list[Item]"
    faults: int = 0
    repaired: int = 0  # the faults that concern slots, and not punctuation
    lost_negation: bool = False

    @property
    def wording(self) -> str:
        """The same for outputs that differ only in punctuation, spacing and letter case."""
        return re.sub(r"\W+", "", written(self.items)).casefold()


Chosen = list[tuple[int, Output]]  # for each sentence, a candidate's rank and its output


@dataclass(slots=True)
class Segment:
    """A sentence or clause that a model translates, and what restoring needs to know of it."""

    vocabulary: Vocabulary
    pieces: list[int]
    last_character: str
    capitals: bool = False
    slots: "Slots | None" = None
    negated: Wanted | None = None
    following: "Sequence[Item]" = ()  # up to the next segment, which the model does not see
    sentence: int = 0  # its number in the line
    origin: Origin = "model"
    recalled: "list[Item] | None" = None  # its translation, from a memory

    def choose(self, candidates: Iterable[Candidate]) -> tuple[int, Output]:
        """The rank and the output of the first candidate with no fault, or else of that with the fewest."""
        best, texts = None, enumerate(self.vocabulary.decode(list(one.pieces)) for one in candidates)
        for rank, text in texts:
            output = self._checked(text)
            if not output.faults:
                return self._without_echo(text, texts) or (rank, output)
            if best is None or output.faults < best[1].faults:
                best = rank, output
        assert best is not None
        return best

    def _without_echo(self, chosen: str, later: Iterable[tuple[int, str]]) -> tuple[int, Output] | None:
        """A runner-up that only leaves out a repeated word. Others avoid the repeat by a wrong ending."""
        shorter = without_an_echo(chosen)
        if shorter and not repeats_a_word(self.vocabulary.decode(self.pieces)):
            for rank, text in later:
                if words_of(text) in shorter and not (output := self._checked(text)).faults:
                    return rank, output
        return None

    def output(self, pieces: Sequence[int]) -> Output:
        if self.recalled is not None:
            return Output(self.recalled)
        return self._checked(self.vocabulary.decode(list(pieces)))

    def _checked(self, text: str) -> Output:
        text = text.strip()
        if self.last_character not in ".?!":
            text = _without_added_stop(text, self.last_character)
        if self.capitals:
            text = text.upper()
        output = self._placed(text)
        if stutters(text) and not stutters(self.vocabulary.decode(self.pieces)):
            output.faults += 1
        if self.negated and self.negated.is_lost(text):
            output.faults += _LOST_NEGATION_FAULTS
            output.lost_negation = True
        elif self.negated and self.negated.is_doubled(text):
            output.faults += 1
        return output

    def _placed(self, text: str) -> Output:
        if self.slots is None and "  " not in text and _BARE.fullmatch(text):
            return Output([text])
        from latentmt.text.restore.placement import place

        subwords = self.vocabulary
        if not any(map(str.isalnum, text)):
            source = subwords.decode(self.pieces)  # an untranslated sentence is better than none
            items = place(source.upper() if self.capitals else source, self.slots, subwords)[0]
            return Output(items, len(self.pieces) + 1, self.slots.spans if self.slots else 0)
        return Output(*place(text, self.slots, subwords))


class PreparedLine:
    """`sentences` are the pieces for the model, one list for each segment."""

    __slots__ = ("_leading", "foreign_sentences", "segments", "sentences", "sources")

    def __init__(
        self,
        segments: list[Segment],
        sources: list[str],
        leading: "Sequence[Item]" = (),
        foreign_sentences: int = 0,
    ) -> None:
        self.segments, self._leading, self.foreign_sentences = segments, leading, foreign_sentences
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
    if text.endswith((".", "!", "。")) and len(text) > 1:
        if last_character.isalnum() or last_character in SYMBOLS:
            return text[:-1]
        if last_character in ",;" and text[-1] == ".":
            return text[:-1] + last_character
    return text
