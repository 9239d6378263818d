"""A line on its way through the model, and how its translation is put together again."""

from dataclasses import dataclass

from latentmt.text.placement import Slot, place_slots
from latentmt.text.spacing import free_words, render
from latentmt.text.subwords import Subwords
from latentmt.text.symbols import SYMBOL


@dataclass(slots=True)
class Segment:
    """A sentence or clause that the model translates, and what restoring needs to know of it."""

    pieces: list[int]
    capitals: bool
    last_character: str
    slots: list[Slot]
    following: str = ""  # the text up to the next segment, which the model does not see


class PreparedLine:
    """`sentences` are the pieces for the model, one list for each segment."""

    __slots__ = ("_leading", "_segments", "_subwords", "sentences")

    def __init__(self, subwords: Subwords, leading: str, segments: list[Segment]) -> None:
        self._subwords = subwords
        self._leading = leading
        self._segments = segments
        self.sentences = [segment.pieces for segment in segments]

    @property
    def slots(self) -> int:
        """How many slots the model is handed."""
        return sum([len(segment.slots) for segment in self._segments])

    def restore(self, outputs: list[list[int]]) -> tuple[str, int]:
        """The translated line, given the pieces for each sentence, and how many slots were repaired."""
        parts, repairs = [self._leading], 0
        for segment, pieces in zip(self._segments, outputs, strict=True):
            text = self._subwords.decode(pieces).strip()
            if segment.last_character not in ".?!":
                text = _without_added_stop(text, segment.last_character)
            if segment.capitals:
                text = text.upper()
            if segment.slots or (not text.isascii() and SYMBOL.search(text)):
                items, repaired = place_slots(
                    free_words(text, segment.slots, self._subwords.encode), segment.slots
                )
                text = render(items)
                repairs += repaired
            elif "  " in text:
                text = " ".join(text.split())
            parts += text, segment.following
        return "".join(parts), repairs


def _without_added_stop(text: str, last_character: str) -> str:
    """A model that learnt from sentences ends a label or a clause with a full stop too."""
    if text.endswith((".", "。")) and text[-2:-1].isalpha():
        if last_character.isalnum() or SYMBOL.match(last_character):
            return text[:-1]
        if last_character in ",;:" and text[-1] == ".":
            return text[:-1] + last_character
    return text
