"""Plurals whose forms are entries, as in Android, Rails and i18next. The source gains the target's forms."""

import re
from collections import defaultdict
from collections.abc import Iterator

from latentmt.documents.catalogues.plurals import CATEGORIES, number_of, source_categories
from latentmt.documents.counts import COUNT
from latentmt.documents.editing import Edit, margin_at
from latentmt.documents.outlines import Entry, Key, Outline

PLURALS_STYLE = "plurals"  # of a container that its format declares to be one
_FORM = re.compile(rf"(.*_|)({'|'.join(CATEGORIES)})", re.DOTALL)
_ORDINAL = "_ordinal_"
_OTHER = re.compile(r"""other["']?\s*[:>/]|quantity""")


def may_have_plurals(text: str) -> bool:
    return _OTHER.search(text) is not None


def other_form(key: Key) -> Key | None:
    """The key of the plural that stands beside this form."""
    form = _FORM.fullmatch(key[-1])
    return (*key[:-1], f"{form[1]}other") if form and form[2] != "other" else None


def number_for(key: Key, language: str) -> str:
    form = _FORM.fullmatch(key[-1]) if key else None
    return number_of(form[2], language, form[1].endswith(_ORDINAL)) if form else ""


def plural_edits(outline: Outline, language: str) -> list[Edit]:
    edits: list[Edit] = []
    containers = [outline.root] if outline.has_plural_keys and may_have_plurals(outline.text) else []
    for container in containers:
        containers += [entry for entry in container.entries.values() if entry.entries]
        for prefix, forms in _plurals(container):
            edits += _edits(outline, container, forms, language, prefix.endswith(_ORDINAL))
    return edits


def _plurals(container: Entry) -> Iterator[tuple[str, dict[str, Entry]]]:
    groups: dict[str, dict[str, Entry]] = defaultdict(dict)
    for name, entry in container.entries.items():
        if (
            name.endswith(CATEGORIES)
            and entry.is_message
            and not entry.entries
            and (form := _FORM.fullmatch(name))
        ):
            groups[form[1]][form[2]] = entry
    for prefix, forms in groups.items():
        # A list of choices may end in "other" too, and steps may be numbered in words.
        is_whole = prefix or len(forms) == len(container.entries)
        is_english = forms.keys() - {"zero"} == {"one", "other"}
        if "other" in forms and is_whole and (is_english or _is_surely_plural(container, forms)):
            yield prefix, forms


def _is_surely_plural(container: Entry, forms: dict[str, Entry]) -> bool:
    return container.style == PLURALS_STYLE or COUNT.search(forms["other"].text) is not None


def _edits(
    outline: Outline, container: Entry, forms: dict[str, Entry], language: str, is_ordinal: bool
) -> Iterator[Edit]:
    text, other = outline.text, forms["other"]
    sources = source_categories({name: one.text for name, one in forms.items()}, language, is_ordinal)
    margin = margin_at(text, other.start)
    joint = container.separator + (" " if margin is None else f"\n{margin}")
    for name, source in sources.items():
        if name not in forms:
            yield Edit(other.start, other.start, _renamed(text, forms[source], source, name) + joint)
        elif name != source and not forms[name].anchor:
            yield Edit(forms[name].head, forms[name].end, _renamed(text, forms[source], source, name))
    unused = [one for name, one in forms.items() if name not in sources and not one.anchor]
    if unused and _is_surely_plural(container, forms):
        entries = sorted(container.entries.values(), key=lambda entry: entry.start)
        for entry in unused:
            at = entries.index(entry)
            is_before = entry.start < other.start
            yield (
                Edit(entry.start, entries[at + 1].start, "")
                if is_before
                else Edit(entries[at - 1].end, entry.end, "")
            )


def _renamed(text: str, entry: Entry, old: str, new: str) -> str:
    key, value = text[entry.head : entry.value[0]], text[entry.value[0] : entry.end]
    return new.join(key.rsplit(old, 1)) + (
        value.replace(f" &{entry.anchor}", "", 1) if entry.anchor else value
    )
