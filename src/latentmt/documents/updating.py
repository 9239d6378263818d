"""Adding a source's new entries to its earlier translation, of which nothing else changes."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from latentmt.documents.editing import LINE_END, Edit, indent_at, line_end_of


@dataclass
class Entry:
    """A key with its value and its comments, and the entries within the value."""

    start: int
    end: int
    is_empty: bool = False
    entries: dict[Hashable, "Entry"] = field(default_factory=dict)


@dataclass
class Outline:
    entries: dict[Hashable, Entry]
    separator: str = ""  # between two entries, besides the line end
    language: tuple[str, int] = ("", 0)  # that the file declares, and the row


def merged(source: str, wanted: Outline, earlier: str, kept: Outline) -> tuple[str, list[range] | None]:
    """The earlier text with the source's entries that it lacks or has left empty, and where those lie."""
    if not kept.entries:
        return source, None
    edits = _additions(source, wanted.entries, earlier, kept.entries, kept.separator)
    line_end = line_end_of(earlier)
    pieces: list[str] = []
    new, position, length = [], 0, 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        pieces += earlier[position:start], LINE_END.sub(line_end, text)
        length += start - position + len(pieces[-1])
        new.append(range(length - len(pieces[-1]), length))
        position = end
    return "".join(pieces) + earlier[position:], new


def _additions(
    source: str, wanted: dict[Hashable, Entry], earlier: str, kept: dict[Hashable, Entry], separator: str
) -> Iterator[Edit]:
    first = next(iter(kept.values()))
    indent = indent_at(earlier, first.start)
    joint = separator + (" " if indent is None else f"\n{indent}")

    def copied(entry: Entry) -> str:
        text, own_indent = source[entry.start : entry.end], indent_at(source, entry.start)
        if indent is None or own_indent is None:
            return text
        return re.sub(rf"(?<=[\r\n]){own_indent}(?![\r\n])", indent, text)

    previous = None
    for key, entry in wanted.items():
        if key not in kept:
            if previous:
                yield Edit(previous.end, previous.end, joint + copied(entry))
            else:
                yield Edit(first.start, first.start, copied(entry) + joint)
            continue
        previous = kept[key]
        if previous.entries:
            yield from _additions(source, entry.entries, earlier, previous.entries, separator)
        elif previous.is_empty and not entry.is_empty:
            yield Edit(previous.start, previous.end, copied(entry))
