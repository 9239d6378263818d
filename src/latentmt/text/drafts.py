"""One model's translation of a sentence, as another model would have written it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from latentmt.text.segment.prepared import Output, Segment
from latentmt.text.subwords import ModelText
from latentmt.text.symbols import SYMBOLS

if TYPE_CHECKING:
    from latentmt.text.protect.spans import Item


def as_written(segment: Segment, pieces: ModelText, output: Output) -> "list[Item]":
    """An output before the text layer put it in capitals."""
    return replace(segment, capitals=False).output(pieces).items if segment.capitals else output.items


def draft_for(reader: Segment, items: "Iterable[Item]") -> str:
    """The items' text, with each span as the reader's model is shown it.

    The two models read the sentence apart, so a name may be a span for one and a word for the other.
    """
    forms: dict[tuple[int, str], list[str]] = defaultdict(list)
    for slot in reversed(reader.slots or ()):
        assert reader.slots is not None
        if slot not in reader.slots.seen:
            form = ""
        elif slot.symbol not in SYMBOLS:
            form = slot.span.punctuation
        else:
            form = reader.stand_ins.in_translation(slot) if reader.stand_ins else slot.symbol
        forms[slot.span.kind, slot.span.text].append(form)

    def text(item: "Item") -> str:
        if isinstance(item, str):
            return item
        own = forms[item.kind, item.text]
        return own.pop() if own else "" if item.is_markup else item.text

    draft = " ".join("".join(map(text, items)).split())
    has_added_stop = reader.shown.endswith(".") and reader.last_character != "."
    return draft + "." * (has_added_stop and not draft.endswith("."))
