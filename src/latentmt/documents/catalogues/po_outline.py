"""A catalogue's entries for an update, which keeps a dropped message as obsolete, as msgmerge does."""

import re
from collections.abc import Container
from contextlib import suppress

from latentmt.documents import outlines
from latentmt.documents.editing import Lines
from latentmt.documents.outlines import FORM_SEPARATOR, Key, Outline, root_of
from latentmt.files import MalformedError
from latentmt.formats.po_entries import Entry, header_field, read_entries, written

OUR_COMMENT = "# latentmt: "
_OBSOLETE = re.compile(r"#~ ?(\|)?")


class _CatalogueOutline(Outline):
    def untranslated(self, entry: outlines.Entry, earlier: outlines.Entry | None) -> str:
        lines, own = self._alone(entry)
        if earlier and earlier.text and earlier.source != entry.source and own.is_empty:
            fields = zip(("msgid", "msgid_plural"), earlier.source_text.split(FORM_SEPARATOR), strict=False)
            previous = "\n".join(written(*field) for field in fields)
            lines.insert_before(
                min(rows.start for rows in own.rows.values()), re.sub("(?m)^", "#| ", previous)
            )
        return lines.joined()

    def translated(
        self, entry: outlines.Entry, earlier: outlines.Entry | None, text: str, is_unreviewed: bool
    ) -> str:
        lines, own = self._alone(entry)
        forms = text.split(FORM_SEPARATOR)
        keywords = (
            [f"msgstr[{at}]" for at in range(len(forms))] if "msgid_plural" in own.strings else ["msgstr"]
        )
        lines.replace(own.translation_rows, "\n".join(map(written, keywords, forms)))
        if is_unreviewed:
            mark_fuzzy(lines, own)
        return lines.joined()

    def obsolete(self, entry: outlines.Entry) -> str:
        rows = [row.strip() for row in self._alone(entry)[0].rows if not row.startswith(("#:", "#."))]
        return "\n".join(re.sub(r"^#\|", "#~|", row) if row[0] == "#" else f"#~ {row}" for row in rows if row)

    def _alone(self, entry: outlines.Entry) -> tuple[Lines, Entry]:
        lines = Lines(self.text[entry.head : entry.end])
        return lines, next(read_entries(lines.rows))


def outline(text: str, language: str) -> Outline:
    lines, root, declared = Lines(text), root_of(text, separator="\n"), ("", 0)
    for own in checked_entries(lines):
        strings, keywords = own.strings, own.translation_keywords
        start, last = lines.starts[own.comments_row], own.rows[keywords[-1]][-1]
        entry = outlines.Entry(start, start, lines.starts[last] + len(lines.rows[last]))
        root.add(name_of(own), entry)
        if own.is_header:
            entry.is_header = True
            declared = header_field(own.strings["msgstr"], "Language"), own.translation_rows.start
            continue
        entry.source = strings["msgid"]
        if "msgid_plural" in strings:
            entry.source += FORM_SEPARATOR + strings["msgid_plural"]
        entry.is_empty, entry.is_unreviewed = own.is_empty, "fuzzy" in own.flags
        if not own.is_empty:
            entry.text = FORM_SEPARATOR.join(map(strings.__getitem__, keywords))
        if comments := lines.rows[own.comments_row : own.first_row]:
            entry.notes = "\n".join(
                row for row in comments if row.startswith("# ") and not row.startswith(OUR_COMMENT)
            )
    has_translations = any(entry.text for entry in root.entries.values())
    return _CatalogueOutline(
        text,
        root,
        r"(?:#[^\r\n]*(?:\r?\n)?)+",
        written_language=declared if has_translations else ("", 0),
        keys_are_sources=True,
        may_be_abridged=True,
    )


def revived(text: str, wanted: Container[Key]) -> str:
    """Bring back the obsolete entries that the source has again, as msgfmt rejects a duplicate."""
    if "#~" not in text:
        return text
    lines = Lines(text)
    alive = {name_of(entry) for entry in read_entries(lines.rows)}
    rows = [
        "#" * bool(mark[1]) + (mark[1] or "") + row[mark.end() :] if (mark := _OBSOLETE.match(row)) else ""
        for row in lines.rows
    ]
    with suppress(MalformedError):  # a comment need not be an entry
        for entry in read_entries(rows):
            if (name := name_of(entry)) not in alive and (name,) in wanted:
                alive.add(name)
                for row in filter(rows.__getitem__, range(entry.comments_row, entry.translation_rows.stop)):
                    lines.replace(range(row, row + 1), rows[row])
    return lines.joined()


def name_of(entry: Entry) -> str:
    context, source = entry.key
    return source if context is None else f"{context}\x04{source}"


def mark_fuzzy(lines: Lines, entry: Entry) -> None:
    if entry.flags_row is None:
        lines.insert_before(entry.first_row, "#, fuzzy")
    elif "fuzzy" not in entry.flags:
        row = entry.flags_row
        lines.replace(range(row, row + 1), lines.rows[row].replace("#,", "#, fuzzy,", 1))


def checked_entries(lines: Lines) -> list[Entry]:
    entries: dict[object, Entry] = {}
    for entry in read_entries(lines.rows):
        if entries.setdefault(entry.key, entry) is not entry:
            raise MalformedError(
                entry.rows["msgid"].start, "this msgid is repeated. Merge them with msguniq."
            )
    return list(entries.values())
