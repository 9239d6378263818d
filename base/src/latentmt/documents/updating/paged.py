"""Updating a page paragraph by paragraph. The source gives the order, and the output the words."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import NamedTuple

from latentmt.documents.editing import LINE_END, Lines, line_end_of
from latentmt.documents.paragraph_spans import Paragraph
from latentmt.documents.render_context import RenderContext, Translate
from latentmt.documents.two_passes import render_translated
from latentmt.documents.updating.arguments import takes_same_arguments
from latentmt.documents.updating.changes import BROKEN, DROPPED, MISSING, STALE, Changes
from latentmt.documents.updating.lock import Lock, Record, Retired, digest
from latentmt.documents.updating.pairing import likely_pairs, same_pairs
from latentmt.errors import LatentMTError
from latentmt.files import faults_of

# Code, a link's target, a heading's id and a template's arguments are a translator's to adapt.
_NO_VARIABLE = re.compile(
    r"""\A(?:```|~~~|<pre|<script)[\s\S]*|\]\([^()]*\)|\{+[^{}#"':%=<]*+[#"':%=<][^{}]*+\}+"""
)


class _Page:
    def __init__(self, module: ModuleType, text: str) -> None:
        self.text, self.lines = text, Lines(text)
        self.paragraphs: list[Paragraph] = module.paragraphs(text)
        self.bodies = [text[one.start : one.end] for one in self.paragraphs]
        ends, starts = [0, *(one.end for one in self.paragraphs)], [one.start for one in self.paragraphs]
        # Before each paragraph, and after the last.
        self.gaps = [text[start:end] for start, end in zip(ends, [*starts, len(text)], strict=True)]

    def rows(self, at: int) -> range:
        one = self.paragraphs[at]
        return one.rows or range(self.lines.row_at(one.start), self.lines.row_at(one.end - 1) + 1)

    def place(self, at: int) -> str:
        return f"line {self.lines.row_at(self.paragraphs[at].start) + 1}"


class _Written(NamedTuple):
    gap: str
    body: str
    record: Record


class PagedUpdate:
    """Compares on creation. `apply` translates."""

    def __init__(
        self, module: ModuleType, source: str, output: str, name: str, lock: Lock, context: RenderContext
    ) -> None:
        self._module, self._text, self._context = module, source, context
        with faults_of(context.name):  # rendering alone changes a few things, such as a declared language
            self._source = _Page(module, module.render(source, context.idle()))
        with faults_of(name):
            self._output = _Page(module, output) if output.strip() else None
        self._digests = [digest(one.identity) for one in self._source.paragraphs]
        self.changes = Changes([*lock.retired])
        self._records: dict[int, Record] = {}  # of the output's paragraphs
        self._kept: dict[int, int] = {}  # for a source's paragraph, the output's
        self._added: dict[int | None, list[int]] = defaultdict(
            list
        )  # a person's, by the source's that it follows
        self._returning: dict[int, str] = {}
        replaced = self._compare(self._output, lock.records) if self._output else {}
        for at, source_digest in enumerate(self._digests):
            if at not in self._kept:
                place = f"{self._source.place(at)} of the source"
                self.changes.problems.append((place, replaced.get(at, MISSING)))
                if found := self.changes.recall(source_digest, (), place, bool):
                    self._returning[at] = found.text
        if self._output and not self.changes.problems and self._is_laid_out_otherwise(lock.records):
            self.changes.problems.append(("its order or layout", STALE))

    def apply(self, translate: Translate) -> tuple[str, list[Record]]:
        new = [at for at in range(len(self._digests)) if at not in self._kept and at not in self._returning]
        bodies = self._returning | self._translations(new, translate)
        output, written, previous = self._output, list[_Written](), -1
        for at in [None, *range(len(self._digests))]:
            if at is not None:
                own, gap = self._kept.get(at), self._source.gaps[at]
                layout = digest(gap)
                if output and own is not None:
                    record, body = self._records[own], output.bodies[own]
                    # The layout is a person's too, while neither the source's nor the neighbour has changed.
                    gap = output.gaps[own] if own == previous + 1 and record.around in (layout, "") else gap
                else:
                    record, body = Record((), self._digests[at], "", at in self._returning), bodies[at]
                written.append(_Written(gap, body, record._replace(around=layout)))
                previous = -2 if own is None else own
            for own in self._added.get(at, []):
                assert output
                written.append(_Written(output.gaps[own], output.bodies[own], self._records[own]))
                previous = own
        is_last = output and previous == len(output.bodies) - 1
        text = self._joined(written, (output if output and is_last else self._source).gaps[-1])
        return text, [one.record._replace(translation=_fingerprint(one.body)) for one in written]

    def _joined(self, written: list[_Written], end: str) -> str:
        gaps = [
            self._module.PARAGRAPH_GAP + one.gap
            if at and not LINE_END.match(one.gap.lstrip(" \t"))
            else one.gap
            for at, one in enumerate(written)
        ]
        text = "".join(gap + one.body for gap, one in zip(gaps, written, strict=True)) + end
        if self._output and text != self._output.text and LINE_END.search(self._output.text):
            return LINE_END.sub(line_end_of(self._output.text), text)
        return text

    def _compare(self, output: _Page, records: list[Record]) -> dict[int, str]:
        """Settle each paragraph of the output, and say why those of the source that had one need another."""
        self._records = self._recognised(output, records) if records else self._adopted(output)
        self.changes.is_edited = any(record.edited for record in self._records.values())
        order = range(len(output.bodies))
        pairs, stretches = same_pairs([self._records[at].source for at in order], self._digests)
        self._kept = {source: own for own, source in pairs.items()}
        replaced: dict[int, str] = {}
        successors: dict[int, int] = {}
        for owns, sources in stretches:
            owns = [own for own in owns if self._records[own].source or not records]
            successors |= zip(owns, sources, strict=False)
            replaced |= dict.fromkeys(sources[: len(owns)], STALE if records else BROKEN)
        follows = None
        for own in order:
            record = self._records[own]
            follows = pairs.get(own, successors.get(own, follows))
            if records and not record.source:
                self._added[follows].append(own)
            elif own not in pairs:
                if own not in successors:
                    self.changes.problems.append((output.place(own), DROPPED))
                if record.edited:
                    self.changes.retire(Retired((), record.source, output.bodies[own]), output.place(own))
        return replaced

    def _recognised(self, output: _Page, records: list[Record]) -> dict[int, Record]:
        """An edited paragraph is known by its place among those that are as they were."""
        pairs, stretches = same_pairs(
            [one.translation for one in records], [*map(_fingerprint, output.bodies)]
        )
        found = {own: records[at] for at, own in pairs.items()}
        sources = dict(zip(self._digests, self._source.bodies, strict=True))
        for ats, owns in stretches:
            texts = [sources.get(records[at].source, "") for at in ats], [output.bodies[own] for own in owns]
            matches = enumerate(range(len(ats))) if len(ats) == len(owns) else likely_pairs(*texts)
            found |= {owns[own]: records[ats[at]]._replace(edited=True) for at, own in matches}
        return {own: found.get(own, Record((), "", "", True)) for own in range(len(output.bodies))}

    def _adopted(self, output: _Page) -> dict[int, Record]:
        """With no lock file, a paragraph is a person's translation of the one that it faces."""
        sources = {
            own: self._digests[at]
            for at, own in likely_pairs(self._source.bodies, output.bodies)
            if _takes_same_variables(self._source.bodies[at], output.bodies[own])
        }
        return {own: Record((), sources.get(own, ""), "", True) for own in range(len(output.bodies))}

    def _is_laid_out_otherwise(self, records: list[Record]) -> bool:
        recorded = [(one.source, one.around) for one in records if one.source]
        return bool(recorded) and recorded != [
            *zip(self._digests, map(digest, self._source.gaps), strict=False)
        ]

    def _translations(self, new: list[int], translate: Translate) -> dict[int, str]:
        if not new:
            return {}
        rows = {row for at in new for row in self._source.rows(at)}
        is_all = len(new) == len(self._digests) or "\n" not in self._text  # parsers count rows by LF
        context = replace(self._context, new_rows=None if is_all else rows)
        with faults_of(context.name):
            text = render_translated(partial(self._module.render, self._text), context, translate)
            bodies = _Page(self._module, text).bodies
        if len(bodies) != len(self._digests):
            raise LatentMTError(f"{context.name}: its translation has other paragraphs. Leave out --update.")
        return {at: bodies[at] for at in new}


def _takes_same_variables(source: str, translation: str) -> bool:
    return takes_same_arguments(
        _NO_VARIABLE.sub("", source), _NO_VARIABLE.sub("", translation), with_tags=False
    )


def _fingerprint(body: str) -> str:
    return digest(LINE_END.sub("\n", body))
