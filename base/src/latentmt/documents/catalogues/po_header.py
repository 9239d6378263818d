"""A catalogue's header: its language, character set and plural forms."""

import gettext
import re
from contextlib import suppress

from latentmt.documents.catalogues.plurals import COUNTS
from latentmt.documents.editing import Lines
from latentmt.documents.render_context import RenderContext
from latentmt.files import MalformedError
from latentmt.formats.po_entries import Entry, header_field, written
from latentmt.text.languages import locale_of, same_language

_PLURAL_RULE = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")
_NEW_HEADER = "MIME-Version: 1.0\nContent-Transfer-Encoding: 8bit\n"


def updated_header(entries: list[Entry], context: RenderContext) -> tuple[str, str]:
    """Return the header of a UTF-8 catalogue in the target language, and its Plural-Forms."""
    entry = _header_entry(entries)
    header = (entry and entry.strings.get("msgstr")) or _NEW_HEADER
    declared = header_field(header, "Language")
    rule = header_field(header, "Plural-Forms")
    if not same_language(declared, context.target_language):
        if declared and entry and any(not other.is_empty for other in entries if other is not entry):
            context.check_language(declared, entry.translation_rows.start)
        rule = "" if declared else rule
        declared = context.target_language.replace("-", "_")
        header = _with_field(header, "Language", declared)
    if not rule or "INTEGER" in rule:
        rule = _plural_forms(declared)
        header = _with_field(header, "Plural-Forms", rule)
    if not header_field(header, "Content-Type").lower().endswith("charset=utf-8"):
        header = _with_field(header, "Content-Type", "text/plain; charset=UTF-8")
    return header, rule


def write_header(lines: Lines, entries: list[Entry], header: str) -> None:
    entry = _header_entry(entries)
    if not entry:
        lines.insert_before(0, f'msgid ""\n{written("msgstr", header)}\n')
    elif header != entry.strings.get("msgstr"):
        lines.replace(entry.translation_rows, written("msgstr", header))


def counts_by_form(rule: str, row: int) -> list[list[int]]:
    """For each plural form, the small counts that select it. `row` is the entry that needs to know."""
    if parts := _PLURAL_RULE.search(rule):
        with suppress(ValueError, ZeroDivisionError, IndexError):
            form_of = gettext.c2py(parts[2].strip())
            counts: list[list[int]] = [[] for _ in range(int(parts[1]))]
            for count in COUNTS:
                counts[form_of(count)].append(count)
            return counts
    raise MalformedError(
        row, "this plural needs a valid Plural-Forms in the header. Add one, as msginit --locale does."
    )


def _header_entry(entries: list[Entry]) -> Entry | None:
    return next((entry for entry in entries if entry.is_header), None)


def _plural_forms(language: str) -> str:
    from babel.messages.plurals import PLURALS, get_plural

    locale = locale_of(language)
    return get_plural(locale).plural_forms if locale and locale.language in PLURALS else ""


def _with_field(header: str, name: str, value: str) -> str:
    """Set a field in its place, or add it at the end. An empty value removes it."""
    line = f"{name}: {value}\n" if value else ""
    changed, found = re.subn(rf"(?im)^{name}:.*\n?", lambda _: line, header)
    return changed if found else header.removesuffix("\n") + "\n" + line
