"""Updating a file with keys: what becomes of each entry."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from types import ModuleType

from latentmt.documents.catalogues.plural_keys import other_form, plural_edits
from latentmt.documents.editing import edited, source_rows
from latentmt.documents.outlines import Entry, Key, Outline, key_name
from latentmt.documents.prose import reads_as_prose
from latentmt.documents.render_context import RenderContext, Translate
from latentmt.documents.two_passes import render_translated
from latentmt.documents.updating.abridging import Abridged
from latentmt.documents.updating.arguments import takes_same_arguments
from latentmt.documents.updating.changes import BROKEN, DROPPED, MISSING, STALE, Changes
from latentmt.documents.updating.lock import Lock, Record, Retired, digest
from latentmt.documents.updating.splicing import Plan, spliced
from latentmt.files import faults_of

_MOST_COMPARISONS = 10_000  # of new sources with dropped ones


class KeyedUpdate:
    """Compares on creation. `apply` translates."""

    def __init__(
        self, module: ModuleType, source: str, output: str, name: str, lock: Lock, context: RenderContext
    ) -> None:
        self._module, self._name, self._context = module, name, context
        self._outline: Callable[[str], Outline] = partial(module.outline, language=context.target_language)
        with faults_of(context.name):
            self._source = self._outline(source)
            context.check_source(*self._source.language)
            if edits := plural_edits(self._source, context.target_language):
                self._source = self._outline(edited(source, edits))
        self._source_row = source_rows(source, edits) if edits else context.source_row
        self._wanted = dict(self._source.root.leaves())
        with faults_of(name):
            revived = module.revived(output, self._wanted) if hasattr(module, "revived") else output
            self._output = self._outline(revived)
            for declared, row in (self._output.language, self._output.written_language):
                if declared:
                    context.check_language(declared, row)
        self._own = dict(self._output.root.leaves())
        has_merges = "<<" in output
        self._kept = dict(self._output.root.leaves(with_inherited=True)) if has_merges else self._own
        self._records: dict[Key, list[Record]] = defaultdict(list)
        for record in lock.records:
            self._records[record.key].append(record)
        self.changes, self._plan = Changes([*lock.retired]), Plan()
        self._settled: dict[Key, Record] = {}  # the entries that stay as they are
        if revived != output:
            self._note_revived(self._outline(output))
        self._compare()

    def approved_pairs(self) -> Iterator[tuple[str, str]]:
        """People's translations that are up to date. Of the plurals made from one form, one is enough."""
        for key, record in self._settled.items():
            wanted, kept = self._wanted[key], self._kept[key]
            is_rare_form = other_form(key) in self._wanted and not key[-1].endswith("one")
            is_copy = wanted.text == kept.text and reads_as_prose(kept.text)
            if record.edited and wanted.is_message and kept.is_message and not is_copy and not is_rare_form:
                yield self._source.plain(wanted.text), self._output.plain(kept.text)

    def apply(self, translate: Translate) -> tuple[str, list[Record]]:
        text, new, copies = spliced(self._source, self._output, self._plan, self._kept)
        context = replace(self._context, new=new, source_row=self._source_row)
        if self._output.root.entries:  # so the rows are the output's
            context = replace(self._context, new=new, name=self._name)
        with faults_of(context.name):
            short = text
            if new or self.changes.problems:
                abridged = Abridged(text, self._output, copies, self._settled)
                short = render_translated(partial(self._module.render, abridged.text), context, translate)
                text = abridged.restored(short)
            is_same = text == self._output.text
            leaves = self._kept if is_same else dict(self._outline(short).root.leaves(with_inherited=True))
        records = []
        for key, wanted in self._wanted.items():
            if key in self._settled and key in self._own:
                records.append(self._settled[key])
            elif (entry := leaves.get(key)) and not wanted.is_header:
                is_edited = key in self._plan.returning or (
                    key not in self._plan.new and self._is_edited(key)
                )
                records.append(self._record(key, _fingerprint(entry), is_edited))
        # A message that PO kept as obsolete has come back by itself.
        self.changes.returned.update(
            one
            for one in self.changes.retired
            if (record := self._settled.get(one.key))
            and (record.source, self._kept[one.key].text) == (one.source, one.text)
        )
        return text, records

    def _note_revived(self, before: Outline) -> None:
        for key in sorted(self._own.keys() - dict(before.root.leaves()).keys()):
            self.changes.problems.append((key_name(key), MISSING))

    def _compare(self) -> None:
        problems = {key: problem for key in self._wanted if (problem := self._problem(key))}
        for key, problem in problems.items():
            self.changes.problems.append((key_name(key), problem))
            if key in self._own and not self._own[key].is_empty:
                self._take_out(key)
        dropped = self._dropped(problems)
        for key in dropped:
            self.changes.problems.append((key_name(key), DROPPED))
            self._plan.dropped[key] = self._take_out(key)
        for key, problem in problems.items():
            self._fill(key, problem)
        self._find_predecessors(dropped)
        for key, comments in self._plan.losses(
            self._source, self._output, self._source.root, self._output.root
        ):
            self.changes.retire(Retired((*key, "(comment)"), "", comments), key_name(key))
        for key in sorted(self._own.keys() - self._wanted.keys()):
            self.changes.is_edited |= key not in self._records and not self._own[key].is_header

    def _problem(self, key: Key) -> str | None:
        wanted, kept = self._wanted[key], self._kept.get(key)
        if kept and wanted.is_header:
            return None
        if not kept or (kept.is_empty and (wanted.source is not None or not wanted.is_empty)):
            return MISSING
        record, fingerprint = self._record_of(key), _fingerprint(kept)
        if not record and key not in self._own and self._records and self._is_override(key):
            return MISSING
        is_known = record is not None and record.translation == fingerprint
        now = self._record(key, fingerprint, not (record and is_known) or record.edited)
        self.changes.is_edited |= now.edited
        if (record and record.source != now.source) or kept.source != wanted.source:
            return STALE
        if (
            not is_known
            and wanted.is_message
            and kept.is_message
            and not self._fits(key, not record, kept.text)
        ):
            return BROKEN
        self._settled[key] = now
        return None

    def _is_override(self, key: Key) -> bool:
        """Whether the source has a text of its own in place of one that it would inherit."""
        container = self._source.root
        for name in key:
            if name in (container.inherited or ()):
                return True
            container = container.entries[name]
        return False

    def _record_of(self, key: Key) -> Record | None:
        """A merge may have left two."""
        records = self._records.get(key)
        if not records or len(records) == 1:
            return records[0] if records else None
        source = digest(self._wanted[key].source_text) if key in self._wanted else ""
        translation = _fingerprint(self._kept[key])
        return max(records, key=lambda one: (one.translation == translation, one.source == source))

    def _record(self, key: Key, fingerprint: str, is_edited: bool) -> Record:
        wanted = self._wanted[key]
        comments = self._source.comments_of(wanted)
        return Record(key, digest(wanted.source_text), fingerprint, is_edited, comments and digest(comments))

    def _fits(self, key: Key, with_tags: bool, text: str) -> bool:
        return takes_same_arguments(
            self._source.plain(self._wanted[key].source_text),
            self._source.plain(text),
            with_tags=with_tags,
            may_hide_count=other_form(key) in self._wanted,
        )

    def _dropped(self, problems: dict[Key, str]) -> list[Key]:
        extra = [key for key, entry in self._own.items() if key not in self._wanted and not entry.is_header]
        if not extra:
            return []
        inherited = dict(self._source.root.leaves(with_inherited=True))
        # A person may add a plural form, or override what the source inherits.
        dropped = [
            key
            for key in extra
            if key in self._records
            or not (key in inherited or key[-1] == "<<" or other_form(key) in self._settled)
        ]
        gone = {*dropped, *problems}
        aliases = {one.text for key, one in self._own.items() if not one.is_message and key not in gone}
        return [key for key in dropped if not self._is_referred_to(key, aliases)]

    def _is_referred_to(self, key: Key, aliases: set[str]) -> bool:
        """Whether it lies within an anchor that only the output has, and still uses."""
        entry, wanted = self._output.root, self._source.root.entries
        for name in key:
            entry = entry.entries[name]
            is_shared = name in wanted and wanted[name].anchor == entry.anchor
            if entry.anchor and not is_shared and any(f"*{entry.anchor}" in alias for alias in aliases):
                return True
            wanted = wanted[name].entries if name in wanted else {}
        return False

    def _take_out(self, key: Key) -> bool:
        """Keep what a person wrote in and about an entry, and say whether there is any."""
        kept, record, place = self._own[key], self._record_of(key), key_name(key)
        if is_edited := self._is_edited(key):
            source = digest(kept.source) if kept.source is not None else record.source if record else ""
            self.changes.retire(Retired(key, source, kept.text, kept.is_unreviewed), place)
        self._keep_comments(key)
        self.changes.is_edited |= is_edited
        return is_edited

    def _is_edited(self, key: Key) -> bool:
        kept, record = self._kept.get(key), self._record_of(key) if key in self._kept else None
        if not kept or not kept.text:
            return False
        return not record or record.edited or record.translation != _fingerprint(kept)

    def _keep_comments(self, key: Key) -> None:
        kept, record = self._own[key], self._record_of(key)
        comments = self._output.comments_of(kept)
        lost = kept.notes.strip() if key in self._wanted else comments
        if lost and not (record and record.around == digest(comments)) and lost not in self._source.text:
            self.changes.retire(Retired((*key, "(comment)"), "", lost), key_name(key))

    def _fill(self, key: Key, problem: str) -> None:
        wanted, kept, place, found = self._wanted[key], self._own.get(key), key_name(key), None
        if wanted.is_message:
            found = self.changes.recall(
                digest(wanted.source_text), key, place, partial(self._fits, key, False)
            )
        if wanted.is_message and not found and problem == MISSING:
            found = self.changes.recall(key, key, place, partial(self._fits, key, True))
        if found:
            self._plan.returning[key] = found
        elif kept and kept.is_empty and kept.source is not None and kept.source == wanted.source:
            self.changes.is_edited |= self._is_edited(key)
            return  # its format fills it where it stands
        else:
            self._plan.new[key] = kept
        if kept and kept.is_empty:
            if kept.text:  # in some of its segments
                self._take_out(key)
            self._keep_comments(key)

    def _find_predecessors(self, dropped: list[Key]) -> None:
        """Where the source is the key, a changed message is known only by its likeness to a dropped one."""
        sources = {self._own[key].source or "": self._own[key] for key in dropped if self._own[key].source}
        if self._source.keys_are_sources and len(sources) * len(self._plan.new) <= _MOST_COMPARISONS:
            for key in [key for key, earlier in self._plan.new.items() if not earlier]:
                for match in get_close_matches(self._wanted[key].source_text, sources, 1):
                    self._plan.new[key] = sources[match]


def _fingerprint(entry: Entry) -> str:
    """To approve a translation is to edit it."""
    return digest("?" * entry.is_unreviewed + entry.text)
