"""PO and POT catalogues: empty entries are filled and marked fuzzy, and every other row is copied."""

import logging
import re
from collections import Counter

from latentmt.documents.po_entries import Entry, read_entries, written
from latentmt.documents.po_header import counts_by_form, updated_header, write_header
from latentmt.documents.rendering import Lines, TranslateOne, has_letters

log = logging.getLogger(__name__)

_PRINTF = r"%(?:\d+\$|\([^()%]*\))?[-+#']*[\d*]*(?:\.[\d*]+)?(?:(?:hh|ll|[hlLqjzt])?[A-Za-z@]|<PRI\w+>)"
_PLACEHOLDER = re.compile(rf"%%|\{{\{{|\}}\}}|{_PRINTF}|\{{[^{{}}]*\}}|</?[A-Za-z][^<>]*>")
_PLACEHOLDER_OR_SIGN = re.compile(rf"{_PLACEHOLDER.pattern}|[%{{}}]")
_UNNUMBERED = re.compile(r"%(?![%(]|\d+\$)|\{[:!}]")
_PRINTF_FLAGS = {f"{name}-format" for name in ("c", "objc", "python", "php", "perl", "javascript", "ruby")}
_BRACE_FLAGS = {"python-brace-format", "csharp-format"}
# Line breaks, tabs and columns of spaces are layout.
_LAYOUT = re.compile(r"([\x00-\x1f]+| {3,})")


def render_catalogue(text: str, target_language: str, translate: TranslateOne) -> str:
    lines = Lines(text)
    entries = read_entries(lines.rows)
    header, rule = updated_header(entries, target_language)
    for entry in entries:
        if entry.is_empty and entry.strings["msgid"]:
            _fill(lines, entry, _sources(entry, rule), translate)
    write_header(lines, entries, header)
    return lines.joined()


def _sources(entry: Entry, rule: str) -> dict[str, str]:
    """The text to translate for each msgstr."""
    singular, plural = entry.strings["msgid"], entry.strings.get("msgid_plural")
    if plural is None:
        return {"msgstr": singular}
    forms = counts_by_form(rule, entry.rows["msgid_plural"].start)
    # In Russian the form for 1 is also the form for 21, so "One file" will not do for it.
    shows_count = len(forms) > 1 and _placeholders(singular) == _placeholders(plural)
    return {
        f"msgstr[{form}]": singular if counts == [1] or (1 in counts and shows_count) else plural
        for form, counts in enumerate(forms)
    }


def _fill(lines: Lines, entry: Entry, sources: dict[str, str], translate: TranslateOne) -> None:
    translations = {
        keyword: _translated(source, entry.flags, translate) for keyword, source in sources.items()
    }
    if any(_placeholders(translations[keyword]) != _placeholders(sources[keyword]) for keyword in sources):
        # An empty entry shows the source, where a broken format string would crash the program.
        line = entry.rows["msgid"].start + 1
        log.warning(f"The entry on line {line} stays empty: its translation had other placeholders or tags.")
        return
    fields = (written(keyword, _in_order(translations[keyword], sources[keyword])) for keyword in sources)
    lines.replace(entry.translation_rows, "\n".join(fields))
    if entry.flags_row is None:
        lines.insert_before(entry.first_row, "#, fuzzy")
    elif "fuzzy" not in entry.flags:
        row = entry.flags_row
        lines.replace(range(row, row + 1), lines.rows[row].replace("#,", "#, fuzzy,", 1))


def _translated(source: str, flags: list[str], translate: TranslateOne) -> str:
    parts = _LAYOUT.split(source)
    for index, part in enumerate(parts):
        if has_letters(_PLACEHOLDER.sub("", part)):
            text = part.strip()
            translation = _LAYOUT.sub(" ", translate(text))
            parts[index] = part.replace(text, _with_signs_escaped(translation, text, flags))
    return "".join(parts)


def _with_signs_escaped(translation: str, source: str, flags: list[str]) -> str:
    """In a format string, double each % or brace that the model added."""
    signs = set("%" if _PRINTF_FLAGS.intersection(flags) else "")
    signs |= set("{}" if _BRACE_FLAGS.intersection(flags) else "")
    signs -= set(_PLACEHOLDER_OR_SIGN.findall(source))
    return _PLACEHOLDER_OR_SIGN.sub(lambda found: found[0] * (2 if found[0] in signs else 1), translation)


def _in_order(translation: str, source: str) -> str:
    """Placeholders without a name or number take their values in turn, so they cannot change places."""
    in_turn = filter(_UNNUMBERED.match, _PLACEHOLDER.findall(source))
    return _PLACEHOLDER.sub(
        lambda found: next(in_turn) if _UNNUMBERED.match(found[0]) else found[0], translation
    )


def _placeholders(text: str) -> Counter[str]:
    return Counter(found for found in _PLACEHOLDER.findall(text) if found not in ("%%", "{{", "}}"))
