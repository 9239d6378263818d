"""Making the changes of an update in the output's text, of which all else is copied."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from latentmt.documents.editing import LINE_END, line_end_of, margin_at
from latentmt.documents.outlines import Entry, Key, Outline
from latentmt.documents.updating.lock import Retired

_Piece = tuple[str, bool]  # text, and whether it is still to be translated


class _Splice(NamedTuple):
    start: int
    end: int
    pieces: list[_Piece]


class Copy(NamedTuple):
    """A stretch of the output that stays as it is, and how far it moves."""

    start: int
    end: int
    shift: int


@dataclass
class Plan:
    new: dict[Key, Entry | None] = field(default_factory=dict)  # to translate, each with its predecessor
    returning: dict[Key, Retired] = field(default_factory=dict)
    dropped: dict[Key, bool] = field(default_factory=dict)  # and whether it is a person's

    @cached_property
    def touched(self) -> set[Key]:
        """The keys that change, and the containers around them."""
        keys = [*self.new, *self.returning, *self.dropped]
        return {key[:length] for key in keys for length in range(len(key) + 1)}

    def is_gone(self, key: Key, entry: Entry) -> bool:
        return (
            all(inner in self.dropped for inner, _ in entry.leaves(key))
            if entry.entries
            else key in self.dropped
        )

    def losses(
        self, source: Outline, output: Outline, wanted: Entry | None, kept: Entry, key: Key = ()
    ) -> Iterator[tuple[Key, str]]:
        """The output's own comments and entries in the containers that go or are rebuilt as a whole."""
        if key not in self.touched or not kept.entries:
            return
        if wanted and _is_alike(wanted, kept) and (wanted.entries or not key):
            for name, entry in kept.entries.items():
                if entry.entries:
                    yield from self.losses(source, output, wanted.entries.get(name), entry, (*key, name))
        elif wanted or self.is_gone(key, kept):
            carried = dict(wanted.leaves(key)) if wanted else {}
            texts = output.comments_within(kept)
            for inner, leaf in kept.leaves(key):
                if inner not in self.dropped:
                    is_carried = inner in carried and not leaf.is_header
                    texts.append(
                        output.comments_of(leaf) if is_carried else output.text[leaf.start : leaf.end]
                    )
            yield from ((key, text) for text in texts if text not in source.text)


def spliced(
    source: Outline, output: Outline, plan: Plan, kept: dict[Key, Entry]
) -> tuple[str, list[range], list[Copy]]:
    """The output with the plan's changes; the stretches of it that are the source's words; and the copies."""
    if output.text.strip() and not plan.touched:
        return output.text, [], [Copy(0, len(output.text), 0)]
    splices = _Splicer(source, output, plan, kept).splices()
    line_end = line_end_of(output.text) if LINE_END.search(output.text) else None
    texts: list[str] = []
    new, copies, position, length = [], [], 0, 0
    for start, end, pieces in sorted(splices, key=lambda splice: splice[:2]):
        copies.append(Copy(position, start, length - position))
        for text, is_new in [(output.text[position:start], None), *pieces]:
            texts.append(LINE_END.sub(line_end, text) if line_end and is_new is not None else text)
            if is_new:
                new.append(range(length, length + len(texts[-1])))
            length += len(texts[-1])
        position = end
    copies.append(Copy(position, len(output.text), length - position))
    return "".join(texts) + output.text[position:], new, copies


def _is_alike(wanted: Entry, kept: Entry) -> bool:
    """Whether the output's container can be changed entry by entry."""
    return bool(kept.entries) and wanted.style == kept.style


def _anchored(value: str, anchor: str) -> str:
    return f" &{anchor}{'' if value[:1].isspace() else ' '}{value}"


@dataclass
class _Splicer:
    source: Outline
    output: Outline
    plan: Plan
    kept: dict[Key, Entry]
    anchors: dict[str, int] = field(default_factory=dict)  # the source's, and where the output lacks each

    def splices(self) -> list[_Splice]:
        wanted, kept = self.source.root, self.output.root
        if not _is_alike(wanted, kept):
            return [_Splice(0, len(self.output.text), self._whole())]
        splices = list(self._container((), wanted, kept))
        added = "".join(text for splice in splices for text, _ in splice.pieces)
        self._find_anchors((), wanted, kept, {*re.findall(r"\*([^\s,\[\]{}]+)", added)})
        return splices + [
            _Splice(at, at, [(_anchored(self.output.text[at : at + 1], name)[:-1], False)])
            for name, at in self.anchors.items()
        ]

    def _whole(self) -> list[_Piece]:
        """The source's text, with the comments of an output that has no entries before its first."""
        root, text = self.source.root, self.source.text
        first = min((entry.start for entry in root.entries.values()), default=len(text))
        comments = [] if self.output.root.entries else self.output.comments_within(self.output.root)
        margin = margin_at(text, first) or ""
        own = [(f"{comment}\n{margin}", False) for comment in comments if comment not in text]
        return [(text[:first], True), *own, *self._contents((), root, first, len(text))]

    def _find_anchors(self, key: Key, wanted: Entry, kept: Entry, aliases: set[str]) -> None:
        for name in wanted.entries.keys() & kept.entries.keys() if aliases else ():
            inner, theirs, ours = (*key, name), wanted.entries[name], kept.entries[name]
            if inner not in self.plan.touched or _is_alike(theirs, ours):
                if theirs.anchor in aliases and not ours.anchor:
                    self.anchors[theirs.anchor] = ours.anchor_place
                self._find_anchors(inner, theirs, ours, aliases)

    def _container(self, key: Key, wanted: Entry, kept: Entry) -> Iterator[_Splice]:
        entries = sorted(kept.entries.items(), key=lambda item: item[1].start)
        margin = margin_at(self.output.text, entries[0][1].start)
        joint = kept.separator + (" " if margin is None else f"\n{margin}"), False
        gone = {
            name
            for name, entry in entries
            if name not in wanted.entries and self.plan.is_gone((*key, name), entry)
        }
        previous, leading = entries[0][1] if entries[0][1].is_header else None, []
        for name, entry in wanted.entries.items():
            inner, own = (*key, name), kept.entries.get(name)
            previous = own or previous
            if inner not in self.plan.touched:
                continue
            if own and _is_alike(entry, own) and entry.entries:
                yield from self._container(inner, entry, own)
            elif own:
                yield _Splice(own.head, own.end, self._replacement(inner, entry, own, margin))
            elif previous:
                yield _Splice(
                    previous.end, previous.end, [joint, *self._copy(inner, entry, entry.start, margin)]
                )
            else:
                leading += [*self._copy(inner, entry, entry.start, margin), joint]
        for name, entry in entries:
            if name not in wanted.entries and name not in gone and (*key, name) in self.plan.touched:
                yield from self._container((*key, name), Entry(0, 0, 0), entry)
        remains = {
            name: text
            for name, entry in entries
            if name in gone and self.plan.dropped.get((*key, name)) and (text := self.output.obsolete(entry))
        }
        yield from (
            _Splice(kept.entries[name].start, kept.entries[name].end, [(remains[name], False)])
            for name in remains
        )
        gone -= remains.keys()
        if first := next((entry for name, entry in entries if name not in gone), None):
            yield _Splice(first.start, first.start, leading)
        elif leading:  # they take the place of the first
            name, first = entries[0]
            gone.remove(name)
            yield _Splice(first.start, first.end, leading[:-1])
        yield from self._removals(entries, gone, kept.separator.strip())

    def _own_start(self, entry: Entry, first: Entry) -> int:
        """The comments above a file's first entry may be about the whole file."""
        is_preamble = entry is first and self.output.text[entry.start : entry.head] in self.source.text
        return entry.head if is_preamble else entry.start

    def _removals(
        self, entries: list[tuple[str, Entry]], gone: set[str], separator: str
    ) -> Iterator[_Splice]:
        """Each takes along the gap before it or, where no entry stays before it, the gap after it."""
        text, has_predecessor = self.output.text, False
        for at, (name, entry) in enumerate(entries):
            if name not in gone:
                has_predecessor = True
            elif has_predecessor:
                start = entries[at - 1][1].end
                rest = self._without(separator, text[start : entry.start]).rstrip()
                # A comment may run to the end of its line, and must not swallow what follows.
                is_line_end = text[entry.end : entry.end + 1] in "\r\n"
                yield _Splice(start, entry.end, [(rest + "\n" * bool(rest and not is_line_end), False)])
            else:
                end = entries[at + 1][1].start if at + 1 < len(entries) else entry.end
                rest = self._without(separator, text[entry.end : end]).lstrip()
                yield _Splice(self._own_start(entry, entries[0][1]), end, [(rest, False)])

    def _without(self, separator: str, gap: str) -> str:
        pattern = f"{self.output.comment}|(?P<separator>{re.escape(separator)})"
        return (
            re.sub(pattern, lambda found: "" if found["separator"] else found[0], gap) if separator else gap
        )

    def _replacement(self, key: Key, wanted: Entry, own: Entry, margin: str | None) -> list[_Piece]:
        pieces = self._copy(key, wanted, wanted.head, margin)
        if own.anchor and not wanted.anchor and f"*{own.anchor}" in self.output.text:
            (text, is_new), at = pieces[0], wanted.anchor_place - wanted.head
            pieces[0] = text[:at] + _anchored(text[at:], own.anchor), is_new
        return pieces

    def _copy(self, key: Key, entry: Entry, start: int, margin: str | None) -> list[_Piece]:
        pieces, own_margin = (
            self._contents(key, entry, start, entry.end),
            margin_at(self.source.text, entry.start),
        )
        if margin is None or own_margin is None or margin == own_margin:
            return pieces
        # A person's text keeps its own white space.
        pattern = re.compile(rf"(?<=[\r\n]){own_margin}(?![\r\n])")
        return [(pattern.sub(margin, text) if is_new else text, is_new) for text, is_new in pieces]

    def _contents(self, key: Key, entry: Entry, start: int, end: int) -> list[_Piece]:
        """The source's text, with each translation that is at hand."""
        pieces: list[_Piece] = []
        leaves = entry.leaves(key) if entry.entries or not key else [(key, entry)]
        for inner, leaf in sorted(leaves, key=lambda item: item[1].head):
            pieces += (self.source.text[start : leaf.head], True), self._leaf(inner, leaf)
            start = leaf.end
        return [piece for piece in [*pieces, (self.source.text[start:end], True)] if piece[0]]

    def _leaf(self, key: Key, leaf: Entry) -> _Piece:
        earlier = self.kept.get(key)
        if found := self.plan.returning.get(key):
            return self.source.translated(leaf, earlier, found.text, found.unreviewed), False
        if earlier and key not in self.plan.new and not leaf.is_header and not earlier.is_empty:
            if earlier.is_message:
                return self.source.translated(leaf, earlier, earlier.text, earlier.is_unreviewed), False
            return self.source.text[leaf.head : leaf.value[0]].rstrip() + f" {earlier.text}", False
        return self.source.untranslated(leaf, self.plan.new.get(key)), True
