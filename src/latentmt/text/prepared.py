"""A line on its way through the model, and how its translation is checked and put together again."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from latentmt.text.passage import Part, Verbatim
from latentmt.text.subwords import Subwords
from latentmt.text.symbols import SYMBOLS

if TYPE_CHECKING:
    from latentmt.text.placement import Slots
    from latentmt.text.spans import Item

# Words and no more: nothing to place, to pair or to remove.
_BARE = re.compile(rf"(?=.*?[^\W_])[^{SYMBOLS}\"()<>\[\]{{}}「」『』（）]+")


class Candidate(Protocol):
    @property
    def pieces(self) -> list[int]: ...


@dataclass(slots=True)
class Output:
    """One candidate for a segment, repaired if it had faults."""

    items: "list[Item]"
    faults: int = 0
    repaired: int = 0  # the faults that concern slots, and not punctuation

    @property
    def wording(self) -> str:
        """The same for outputs that differ only in punctuation, spacing and letter case."""
        text = "".join([item if isinstance(item, str) else item.text for item in self.items])
        return re.sub(r"\W+", "", text).casefold()


Chosen = list[tuple[int, Output]]  # for each sentence, a candidate's rank and its output


class Restored(NamedTuple):
    parts: list[Part]
    foreign: bool  # whether a sentence was left as typed, being in another language
    slots: int
    repaired: int


@dataclass(slots=True)
class Segment:
    """A sentence or clause that the model translates, and what restoring needs to know of it."""

    pieces: list[int]
    last_character: str
    capitals: bool = False
    slots: "Slots | None" = None
    following: "Sequence[Item]" = ()  # up to the next segment, which the model does not see

    def output(self, pieces: list[int], subwords: Subwords) -> Output:
        text = subwords.decode(pieces).strip()
        if self.last_character not in ".?!":
            text = _without_added_stop(text, self.last_character)
        if self.capitals:
            text = text.upper()
        if self.slots is None and "  " not in text and _BARE.fullmatch(text):
            return Output([text])
        from latentmt.text.placement import place

        if not any(map(str.isalnum, text)):
            source = subwords.decode(self.pieces)  # an untranslated sentence is better than none
            items = place(source.upper() if self.capitals else source, self.slots, subwords)[0]
            return Output(items, len(self.pieces) + 1, self.slots.spans if self.slots else 0)
        return Output(*place(text, self.slots, subwords))


class PreparedLine:
    """`sentences` are the pieces for the model, one list for each segment."""

    __slots__ = ("_leading", "_segments", "_subwords", "foreign", "sentences")

    def __init__(
        self,
        subwords: Subwords,
        segments: list[Segment],
        leading: "Sequence[Item]" = (),
        foreign: bool = False,
    ) -> None:
        self._subwords, self._segments, self._leading, self.foreign = subwords, segments, leading, foreign
        self.sentences = [segment.pieces for segment in segments]

    @property
    def slots(self) -> int:
        """How many slots the model is handed."""
        return sum([segment.slots.spans for segment in self._segments if segment.slots])

    def choose(self, found: Iterable[Iterable[Candidate]]) -> Chosen:
        """For each sentence, the first candidate with no fault, or else the fewest.

        Takes from `found` only as many lists of candidates as it has sentences.
        """
        chosen: Chosen = []
        for segment, candidates in zip(self._segments, found, strict=False):
            for rank, candidate in enumerate(candidates):
                output = segment.output(candidate.pieces, self._subwords)
                if not rank:
                    chosen.append((rank, output))
                elif output.faults < chosen[-1][1].faults:
                    chosen[-1] = rank, output
                if not output.faults:
                    break
        return chosen

    def output(self, sentence: int, pieces: list[int]) -> Output:
        return self._segments[sentence].output(pieces, self._subwords)

    def restore(self, outputs: list[list[int]]) -> tuple[str, int]:
        """The translated line, given the pieces for each sentence, and how many slots were repaired."""
        chosen = [(0, self.output(sentence, pieces)) for sentence, pieces in enumerate(outputs)]
        return self.text(chosen), sum(output.repaired for _, output in chosen)

    def text(self, chosen: Chosen) -> str:
        items = [*self._leading]
        for segment, (_, output) in zip(self._segments, chosen, strict=True):
            items += output.items
            items += segment.following
        return "".join([item if isinstance(item, str) else item.text for item in items])

    def passage(self, chosen: Chosen) -> Restored:
        parts = _verbatim(self._leading)
        for segment, (_, output) in zip(self._segments, chosen, strict=True):
            for item in output.items:
                parts += [item] if isinstance(item, str) else _verbatim([item])
            parts += _verbatim(segment.following)
        return Restored(parts, self.foreign, self.slots, sum(output.repaired for _, output in chosen))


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
