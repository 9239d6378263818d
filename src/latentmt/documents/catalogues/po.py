"""PO and POT catalogues: empty entries are filled and marked fuzzy, and every other row is copied."""

from functools import partial

from latentmt.documents import updating
from latentmt.documents.catalogues.icu import MessageError
from latentmt.documents.catalogues.plurals import takes_singular
from latentmt.documents.catalogues.po_header import counts_by_form, updated_header, write_header
from latentmt.documents.catalogues.program_messages import translate_message
from latentmt.documents.context import RenderContext, note
from latentmt.documents.editing import Lines
from latentmt.documents.inline import text_of
from latentmt.files import MalformedError
from latentmt.formats import po_entries
from latentmt.formats.po_entries import Entry, header_field, read_entries, written

CHARSET = po_entries.CHARSET

_COMMENT = "# latentmt: "
_PRINTF_LANGUAGES = ("c", "objc", "python", "php", "perl", "javascript", "ruby", "java-printf", "sh-printf")
_PRINTF_FLAGS = {f"{name}-format" for name in _PRINTF_LANGUAGES}


def render(text: str, context: RenderContext) -> str:
    lines = Lines(text)
    entries = _entries(lines)
    for entry in filter(lambda entry: entry.is_header, entries):
        declared = header_field(entry.strings.get("msgstr", ""), "X-Source-Language")
        context.check_source(declared, entry.translation_rows.start)
    header, rule = updated_header(entries, context)
    for entry in entries:
        if entry.is_empty and entry.strings["msgid"]:
            _fill(lines, entry, _sources(entry, rule), context.at(entry.rows["msgid"].start))
    write_header(lines, entries, header)
    return lines.joined()


def outline(text: str) -> updating.Outline:
    lines = Lines(text)

    def place(entry: Entry) -> updating.Entry:
        last = entry.translation_rows[-1]
        return updating.Entry(lines.starts[entry.comments_row], lines.starts[last] + len(lines.rows[last]))

    return updating.Outline({entry.key: place(entry) for entry in _entries(lines)}, separator="\n")


def _entries(lines: Lines) -> list[Entry]:
    entries: dict[object, Entry] = {}
    for entry in read_entries(lines.rows):
        if entries.setdefault(entry.key, entry) is not entry:
            raise MalformedError(
                entry.rows["msgid"].start, "this msgid is repeated. Merge them with msguniq."
            )
    return list(entries.values())


def _sources(entry: Entry, rule: str) -> dict[str, str]:
    """The text to translate for each msgstr."""
    singular, plural = entry.strings["msgid"], entry.strings.get("msgid_plural")
    if plural is None:
        return {"msgstr": singular}
    forms = counts_by_form(rule, entry.rows["msgid_plural"].start)
    return {
        f"msgstr[{form}]": singular if takes_singular(counts, singular, plural) else plural
        for form, counts in enumerate(forms)
    }


def _fill(lines: Lines, entry: Entry, sources: dict[str, str], context: RenderContext) -> None:
    translate = partial(
        translate_message,
        context=context,
        is_printf=bool(_PRINTF_FLAGS.intersection(entry.flags)),
        is_message_format="java-format" in entry.flags,
    )

    def translated() -> list[str]:
        return [written(keyword, text_of(translate([source]))) for keyword, source in sources.items()]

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
    if entry.flags_row is None:
        lines.insert_before(entry.first_row, "#, fuzzy")
    elif "fuzzy" not in entry.flags:
        row = entry.flags_row
        lines.replace(range(row, row + 1), lines.rows[row].replace("#,", "#, fuzzy,", 1))
    if verdict:
        row = entry.comments_row
        if lines.rows[row].startswith(_COMMENT):  # on a translation that someone has since emptied
            lines.replace(range(row, row + 1), _COMMENT + note(verdict))
        else:
            lines.insert_before(row, _COMMENT + note(verdict))
