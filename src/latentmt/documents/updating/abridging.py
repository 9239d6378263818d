"""Blanking out the entries that an update leaves alone, so that a large file is not parsed twice more."""

from bisect import bisect_right
from collections.abc import Container, Iterator
from operator import attrgetter

from latentmt.documents.outlines import Entry, Key, Outline
from latentmt.documents.updating.splicing import Copy

_BLANKS = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))


class Abridged:
    """A spliced text with spaces for most of its settled entries. Every position and row stays as it is.

    The first and the last of a run of them stay, so that their container keeps its shape and the place of
    the blank can be found again.
    """

    def __init__(self, text: str, output: Outline, copies: list[Copy], settled: Container[Key]) -> None:
        self._output, self._copies, self._settled = output, copies, settled
        self._runs: list[tuple[str, str]] = []  # each with its blank, and as it was
        parts, position = list[str](), 0
        for run, copy in self._runs_in(output.root, ()) if output.may_be_abridged else ():
            if len(run) > 2:
                first, start, end, last = (
                    place + copy.shift for place in (run[0].start, run[1].start, run[-1].start, run[-1].end)
                )
                blank = text[start:end].encode("ascii", "replace").translate(_BLANKS).decode()
                self._runs.append((text[first:start] + blank + text[end:last], text[first:last]))
                parts += text[position:start], blank
                position = end
        self.text = "".join(parts) + text[position:]

    def restored(self, rendered: str) -> str:
        parts, position = list[str](), 0
        for blanked, whole in self._runs:
            start = rendered.index(blanked, position)
            parts += rendered[position:start], whole
            position = start + len(blanked)
        return "".join(parts) + rendered[position:]

    def _runs_in(self, container: Entry, key: Key) -> Iterator[tuple[list[Entry], Copy]]:
        """Settled entries with only white space between them, each run within one copied stretch."""
        if container.anchor or _is_list(container):
            return
        text, run, copy = self._output.text, list[Entry](), Copy(0, 0, 0)
        for name, entry in sorted(container.entries.items(), key=lambda item: item[1].start):
            if run and (entry.end > copy.end or text[run[-1].end : entry.start].strip(" \t\r\n")):
                yield run, copy
                run = []
            if not run:
                copy = self._copies[bisect_right(self._copies, entry.start, key=attrgetter("start")) - 1]
            if entry.end <= copy.end and not _is_list(entry) and self._is_inert(entry, (*key, name)):
                run.append(entry)
            else:
                yield run, copy
                run = []
                yield from self._runs_in(entry, (*key, name))
        yield run, copy

    def _is_inert(self, entry: Entry, key: Key) -> bool:
        """Whether nothing in it changes, and no other entry depends on it."""
        if entry.anchor or entry.inherited is not None or entry.is_empty:
            return False
        if not entry.entries:
            return key in self._settled
        return all(self._is_inert(inner, (*key, name)) for name, inner in entry.entries.items())


def _is_list(container: Entry) -> bool:
    """Its items are named by their places, and Android's may refer to strings."""
    return "0" in container.entries
