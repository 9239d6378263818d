"""PO and POT catalogues: empty entries are filled and marked fuzzy, and every other row is copied."""

from dataclasses import replace
from functools import partial

from latentmt.documents.catalogues import po_outline
from latentmt.documents.catalogues.icu import MessageError
from latentmt.documents.catalogues.plurals import number_among, takes_singular
from latentmt.documents.catalogues.po_header import counts_by_form, updated_header, write_header
from latentmt.documents.catalogues.po_outline import OUR_COMMENT, checked_entries, mark_fuzzy, name_of
from latentmt.documents.catalogues.program_messages import translate_message
from latentmt.documents.editing import Lines
from latentmt.documents.inline import text_of
from latentmt.documents.outlines import key_name
from latentmt.documents.render_context import RenderContext, note
from latentmt.formats import po_entries
from latentmt.formats.po_entries import Entry, header_field, written

CHARSET = po_entries.CHARSET
outline, revived = po_outline.outline, po_outline.revived

_PRINTF_LANGUAGES = ("c", "objc", "python", "php", "perl", "javascript", "ruby", "java-printf", "sh-printf")
_PRINTF_FLAGS = {f"{name}-format" for name in _PRINTF_LANGUAGES}


def render(text: str, context: RenderContext) -> str:
    lines, entries = Lines(text), context.parsed(_entries, text)
    for entry in filter(lambda entry: entry.is_header, entries):
        declared = header_field(entry.strings.get("msgstr", ""), "X-Source-Language")
        context.check_source(declared, entry.translation_rows.start)
    header, rule = updated_header(entries, context)
    for entry in entries:
        if entry.is_empty and entry.strings["msgid"]:
            _fill(
                lines,
                entry,
                _sources(entry, rule),
                context.at(entry.rows["msgid"].start, key_name((name_of(entry),))),
            )
    write_header(lines, entries, header)
    return lines.joined()


def _entries(text: str) -> list[Entry]:
    return checked_entries(Lines(text))


def _sources(entry: Entry, rule: str) -> dict[str, tuple[str, str]]:
    """The text to translate for each msgstr, and a number that selects it."""
    singular, plural = entry.strings["msgid"], entry.strings.get("msgid_plural")
    if plural is None:
        return {"msgstr": (singular, "")}
    forms = counts_by_form(rule, entry.rows["msgid_plural"].start)
    return {
        f"msgstr[{form}]": (
            singular if takes_singular(counts, singular, plural) else plural,
            number_among(counts),
        )
        for form, counts in enumerate(forms)
    }


def _fill(lines: Lines, entry: Entry, sources: dict[str, tuple[str, str]], context: RenderContext) -> None:
    translate = partial(
        translate_message,
        is_printf=bool(_PRINTF_FLAGS.intersection(entry.flags)),
        is_message_format="java-format" in entry.flags,
    )

    def translated() -> list[str]:
        return [
            written(keyword, text_of(translate([source], replace(context, number=number))))
            for keyword, (source, number) in sources.items()
        ]

    try:
        filled = context.entry(translated)
    except MessageError as error:
        # An empty entry shows the source, where a broken format string would crash the program.
        context.warn(f"this entry stays empty, because {error}.")
        return
    if filled is None:
        return
    fields, verdict = filled
    lines.replace(entry.translation_rows, "\n".join(fields))
    mark_fuzzy(lines, entry)
    if verdict:
        row = entry.comments_row
        if lines.rows[row].startswith(OUR_COMMENT):  # on a translation that someone has since emptied
            lines.replace(range(row, row + 1), OUR_COMMENT + note(verdict))
        else:
            lines.insert_before(row, OUR_COMMENT + note(verdict))
