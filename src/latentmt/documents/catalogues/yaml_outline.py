"""A YAML file's entries for an update, with their anchors and what they inherit."""

import re

import yaml

from latentmt.documents.catalogues import rails
from latentmt.documents.catalogues.yaml_scalars import STRING_TAG, after, double_quoted, end_of
from latentmt.documents.outlines import Entry, Key, Outline, root_of
from latentmt.files import MalformedError

_COLON = re.compile(r"\s*:")
_REST_OF_LINE = re.compile(r"[ \t]*(?:#[^\r\n]*)?")
_ALIAS = re.compile(r"\*([^\s,\[\]{}]+)")
_MERGE = "<<"


class _YamlOutline(Outline):
    def translated(self, entry: Entry, earlier: Entry | None, text: str, is_unreviewed: bool) -> str:
        anchor = entry.anchor and f" &{entry.anchor}"
        return f"{self.text[entry.head : entry.value[0]]}{anchor} {double_quoted(text)}{entry.notes}"


def outline_of(text: str, node: yaml.Node | None, language: tuple[str, int], is_rails: bool) -> Outline:
    root = root_of(text)
    if isinstance(node, yaml.CollectionNode):
        _Reader(text, is_rails).fill(root, node, ())
    elif node and node.value:
        raise MalformedError(0, "this is no YAML mapping or list, so it has no keys. Leave out --update.")
    return _YamlOutline(
        text, root, r"(?<!\S)#[^\r\n]*", language=language, has_plural_keys=True, may_be_abridged=True
    )


class _Reader:
    def __init__(self, text: str, is_rails: bool) -> None:
        self._text, self._is_rails = text, is_rails
        self._anchored: dict[str, Entry] = {}

    def fill(self, container: Entry, node: yaml.CollectionNode, key: Key) -> None:
        is_flow, is_mapping = bool(node.flow_style), isinstance(node, yaml.MappingNode)
        container.style = ("{" if is_mapping else "[") if is_flow else ("" if is_mapping else "-")
        container.separator = "," * is_flow
        for at, item in enumerate(node.value):
            if is_mapping:
                name, start = str(item[0].value), item[0].start_mark.index
                item, place = item[1], after(_COLON, self._text, item[0].end_mark.index)
            elif is_flow:
                name, start, place = str(at), item.start_mark.index, item.start_mark.index
            else:
                name, start = str(at), self._text.rfind("-", 0, item.start_mark.index)
                place = start + 1
            container.add(name, entry := self._entry(item, (*key, name), start, place, is_flow))
            if name == _MERGE:
                bases = [
                    self._anchored[alias] for alias in _ALIAS.findall(entry.text) if alias in self._anchored
                ]
                container.inherited = {
                    own: inner
                    for base in reversed(bases)
                    for own, inner in ((base.inherited or {}) | base.entries).items()
                    if own != _MERGE
                }

    def _entry(self, node: yaml.Node, key: Key, start: int, place: int, is_flow: bool) -> Entry:
        value_end = max(place, end_of(self._text, node))
        end = value_end if is_flow else after(_REST_OF_LINE, self._text, value_end)
        entry = Entry(start, start, end, (place, value_end), anchor=node.anchor or "", anchor_place=place)
        # Rails' formats of dates and numbers are each language's own.
        entry.is_header = self._is_rails and rails.is_setting(("", *key))
        entry.is_empty = not node.value
        entry.is_message = node.tag == STRING_TAG and not entry.is_header
        if isinstance(node, yaml.CollectionNode) and node.value and key[-1] != _MERGE:
            self.fill(entry, node, key)
        else:
            entry.notes = self._text[value_end:end].rstrip()
            raw = "" if entry.is_empty else self._text[place:value_end].strip()
            entry.text = node.value if entry.is_message else raw
        if entry.anchor:
            self._anchored[entry.anchor] = entry
        return entry
