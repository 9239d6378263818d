"""The entries of a file with keys, as a tree that knows where each stands in the text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

Key = tuple[str, ...]
FORM_SEPARATOR = "\0"  # between the plural forms or the segments of one entry


@dataclass(slots=True, eq=False)
class Entry:
    """A key with its value, which is a message or more entries."""

    start: int  # of the comments above it
    head: int  # of the key
    end: int
    value: tuple[int, int] = (0, 0)
    text: str = ""  # what the value says
    source: str | None = None  # in a format that holds both languages
    notes: str = ""  # the comments between `head` and `end`
    is_message: bool = True  # unlike a number or an alias
    is_empty: bool = False
    is_unreviewed: bool = False
    is_header: bool = False  # describes its own file, so the source has no say in it
    entries: dict[str, "Entry"] = field(default_factory=dict)
    style: str = ""  # an entry can be copied only between containers of one style
    separator: str = ""  # between two of its entries, besides white space
    anchor: str = ""  # by which YAML's aliases refer to it
    anchor_place: int = 0
    inherited: dict[str, "Entry"] | None = None

    @property
    def source_text(self) -> str:
        return self.text if self.source is None else self.source

    def add(self, name: str, entry: "Entry") -> None:
        """Of two entries with one name, programs read the last."""
        if name in self.entries:
            self.add(f"{name} (repeated at {self.entries[name].head})", self.entries.pop(name))
        self.entries[name] = entry

    def leaves(self, key: Key = (), with_inherited: bool = False) -> Iterator[tuple[Key, "Entry"]]:
        entries = self.inherited | self.entries if with_inherited and self.inherited else self.entries
        for name, entry in entries.items():
            if entry.entries:
                yield from entry.leaves((*key, name), with_inherited)
            else:
                yield (*key, name), entry


@dataclass
class Outline:
    """A format overrides the methods where an entry is more than a key and a value."""

    text: str
    root: Entry
    comment: str  # a pattern, for the text between entries
    spell: Callable[[str], str] = str  # a message as a value
    language: tuple[str, int] = ("", 0)  # that the file declares, and the row
    written_language: tuple[str, int] = ("", 0)  # of its translations, if it holds the sources too
    keys_are_sources: bool = False
    has_plural_keys: bool = False  # each form of a plural is an entry
    may_be_abridged: bool = False  # it is still valid, and renders the same, with spaces for some entries

    def plain(self, text: str) -> str:
        """An entry's text without the format's escapes."""
        return text

    def untranslated(self, entry: Entry, earlier: Entry | None) -> str:
        """An entry of the source from its head on, to be translated in the place of `earlier`."""
        return self.text[entry.head : entry.end]

    def translated(self, entry: Entry, earlier: Entry | None, text: str, is_unreviewed: bool) -> str:
        """The same with a translation in it."""
        start, end = entry.value
        return self.text[entry.head : start] + self.spell(text) + self.text[end : entry.end]

    def obsolete(self, entry: Entry) -> str:
        """What a person's entry leaves behind when its source has gone."""
        return ""

    def comments_of(self, entry: Entry) -> str:
        return (self.text[entry.start : entry.head] + entry.notes).strip()

    def comments_within(self, container: Entry) -> list[str]:
        """Those that belong to no one entry."""
        spans = sorted((leaf.start, leaf.end) for _, leaf in container.leaves())
        edges = [container.head, *(edge for span in spans for edge in span), container.end]
        gaps = (self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        return [found[0] for gap in gaps for found in re.finditer(self.comment, gap)]


def root_of(text: str, separator: str = "") -> Entry:
    return Entry(0, 0, len(text), separator=separator)


def key_name(key: Key) -> str:
    return ".".join(filter(None, key)).replace("\x04", "|")  # gettext's sign after a context
