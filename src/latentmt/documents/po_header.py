"""A catalogue's header: its language, character set and plural forms."""

import gettext
import re
from contextlib import suppress

from latentmt.documents.po_entries import Entry, written
from latentmt.documents.rendering import Lines, MalformedError
from latentmt.text.languages import closest_labels, same_language

_SLAVIC_FEW = "n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);"
_LANGUAGES_BY_RULE = {
    "nplurals=1; plural=0;": "id ja ko th vi zh",
    "nplurals=2; plural=(n != 1);": "bg ca da de el en eo es et fi he hi hu it nb nl nn no pt sv tr",
    "nplurals=2; plural=(n > 1);": "fr pt_br",
    "nplurals=3; plural=(n==1) ? 0 : (n>=2 && n<=4) ? 1 : 2;": "cs sk",
    "nplurals=3; plural=n==1 ? 0 : (n==0 || (n%100 > 0 && n%100 < 20)) ? 1 : 2;": "ro",
    f"nplurals=3; plural=(n==1 ? 0 : {_SLAVIC_FEW}": "pl",
    f"nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : {_SLAVIC_FEW}": "be hr ru sr uk",
}
_PLURAL_RULES = {code: rule for rule, codes in _LANGUAGES_BY_RULE.items() for code in codes.split()}
_PLURAL_RULE = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")
_NEW_HEADER = "MIME-Version: 1.0\nContent-Transfer-Encoding: 8bit\n"


def updated_header(entries: list[Entry], language: str) -> tuple[str, str]:
    """Return the header of a UTF-8 catalogue in the language, and its Plural-Forms."""
    entry = _header_entry(entries)
    header = (entry and entry.strings.get("msgstr")) or _NEW_HEADER
    declared = _field(header, "Language")
    rule = _field(header, "Plural-Forms")
    if not same_language(declared, language):
        if declared and entry and any(not other.is_empty for other in entries if other is not entry):
            raise MalformedError(
                entry.translation_rows.start,
                f"this catalogue holds {declared} translations, but the model writes {language}. "
                "Translate its POT template instead.",
            )
        rule = "" if declared else rule
        declared = language.replace("-", "_")
        header = _with_field(header, "Language", declared)
    if not rule or "INTEGER" in rule:
        rule = next((_PLURAL_RULES[code] for code in closest_labels(_PLURAL_RULES, declared)), "")
        header = _with_field(header, "Plural-Forms", rule)
    if not _field(header, "Content-Type").lower().endswith("charset=utf-8"):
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
            for count in range(1, 30):
                counts[form_of(count)].append(count)
            return counts
    raise MalformedError(
        row, "this plural needs a valid Plural-Forms in the header. Add one, as msginit --locale does."
    )


def _header_entry(entries: list[Entry]) -> Entry | None:
    return next((entry for entry in entries if entry.is_header), None)


def _field(header: str, name: str) -> str:
    found = re.search(rf"(?im)^{name}:(.*)", header)
    return found[1].strip() if found else ""


def _with_field(header: str, name: str, value: str) -> str:
    """Set a field in its place, or add it at the end. An empty value removes it."""
    line = f"{name}: {value}\n" if value else ""
    changed, found = re.subn(rf"(?im)^{name}:.*\n?", lambda _: line, header)
    return changed if found else header.removesuffix("\n") + "\n" + line
