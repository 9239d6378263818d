"""The strings of a YAML text: where each stands, and how another is written in its style of quoting."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import yaml

from latentmt.cancellation import checkpoint
from latentmt.documents.catalogues.program_messages import Value
from latentmt.documents.editing import LINE_END, indent_at, row_at
from latentmt.documents.inline import text_of
from latentmt.files import MalformedError
from latentmt.text.passage import Part

STRING_TAG = "tag:yaml.org,2002:str"
_PROPERTIES = re.compile(r"(?:[&!]\S*\s+(?:#[^\r\n]*\s+)*)*")  # an anchor and a tag
_BLOCK_HEADER = re.compile(r"[^\r\n]*\s*")
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_NOT_PLAIN = re.compile(r"""^[\s,\[\]{}#&*!|>'"%@`]|^[-?:](?:\s|$)|^(?:---|\.\.\.)|:\s|\s#|[\s:]$|\t""")
_RESOLVER = yaml.resolver.Resolver()


@dataclass
class Scalar:
    node: yaml.ScalarNode
    in_flow: bool
    keys: tuple[str, ...]  # that lead to it


class _Composer(yaml.composer.Composer, yaml.resolver.Resolver):  # type: ignore[misc]
    """Leaves an alias where it stands, so that no text is met twice."""

    def __init__(self, parser: yaml.parser.Parser) -> None:
        yaml.composer.Composer.__init__(self)
        yaml.resolver.Resolver.__init__(self)
        self.check_event, self.peek_event, self.get_event = (
            parser.check_event,
            parser.peek_event,
            parser.get_event,
        )

    def documents(self) -> Iterator[yaml.Node]:
        while self.check_node():
            yield self.get_node()

    def compose_node(self, parent: yaml.Node | None, index: int) -> yaml.Node | None:
        checkpoint()
        event = self.peek_event()
        # Most nodes are these, and the library takes five calls for each.
        if isinstance(event, yaml.ScalarEvent) and event.anchor is event.tag is None:
            self.get_event()
            tag = self.resolve(yaml.ScalarNode, event.value, event.implicit)
            node = yaml.ScalarNode(tag, event.value, event.start_mark, event.end_mark, event.style)
            node.anchor = None
            return node
        node = super().compose_node(parent, index)
        if isinstance(event, yaml.AliasEvent):
            node = yaml.ScalarNode("alias", f"*{event.anchor}", event.start_mark, event.end_mark)
        node.anchor = None if node.tag == "alias" else event.anchor
        return node


def parse_documents(text: str) -> list[yaml.Node]:
    # libyaml is many times as fast, but refuses some escapes that programs write, and explains less.
    if yaml.__with_libyaml__ and "\ufeff" not in text:
        with suppress(yaml.YAMLError, RecursionError, UnicodeError):
            return list(_Composer(yaml.CSafeLoader(text)).documents())
    try:
        return list(_Composer(yaml.SafeLoader(text)).documents())
    except yaml.MarkedYAMLError as error:
        row = error.problem_mark.line if error.problem_mark else None
        raise MalformedError(row, f"not valid YAML ({error.problem}). Correct it.") from None
    except yaml.reader.ReaderError as error:
        raise MalformedError(
            row_at(text, error.position), "YAML allows no control characters. Remove it."
        ) from None
    except RecursionError:
        raise MalformedError(None, "the YAML is nested too deeply. Flatten it.") from None


def strings(node: yaml.Node, in_flow: bool = False, keys: tuple[str, ...] = ()) -> Iterator[Scalar]:
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if not str(key.value).startswith("@"):
                yield from strings(value, bool(node.flow_style), (*keys, str(key.value)))
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from strings(item, bool(node.flow_style), keys)
    elif isinstance(node, yaml.ScalarNode) and node.tag == STRING_TAG and node.value.strip():
        yield Scalar(node, in_flow, keys)


def value_of(text: str, scalar: Scalar) -> Value:
    node = scalar.node
    start, end = after(_PROPERTIES, text, node.start_mark.index), end_of(text, node)
    if node.style not in ("|", ">"):
        return Value(start, end, [node.value], partial(_inline, scalar, text[start:end]))
    start = after(_BLOCK_HEADER, text, start)
    margin = node.value[: len(node.value) - len(node.value.lstrip())].rpartition("\n")[2]
    indent = (indent_at(text, start) or "").removesuffix(margin)
    return Value(
        start, end, [node.value.strip()], partial(_block, node.style, text[start:end], indent, margin)
    )


def _inline(scalar: Scalar, raw: str, parts: list[Part]) -> str:
    new, style = text_of(parts), scalar.node.style
    is_plain = (
        not _NOT_PLAIN.search(new)
        and is_string(new)
        and not (scalar.in_flow and re.search(r"[,?\[\]{}]", new))
    )
    lines = LINE_END.split(raw)[::2]
    indent = lines[-1][: len(lines[-1]) - len(lines[-1].lstrip(" "))]
    can_fold = "\n" not in new or (indent and not re.search(r"[ \t]\n|\n[ \t]|^\n|\n$", new))
    if style == '"' or _NEEDS_ESCAPE.search(new) or not can_fold or not (style or is_plain):
        return double_quoted(new)
    new = "'" + new.replace("'", "''") + "'" if style else new
    return _indented(_folded(new, max(map(len, lines)) if indent and len(lines) > 1 else None), indent)


def double_quoted(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def _block(style: str, raw: str, indent: str, margin: str, parts: list[Part]) -> str:
    new = text_of(parts)
    if style == ">":
        lines = LINE_END.split(raw)[::2]
        new = _folded(margin + new, max(map(len, lines)) if len(lines) > 1 else None).removeprefix(margin)
    return _indented(new, indent)


def _folded(text: str, width: int | None) -> str:
    """Write text for a style in which one line end reads as a space, unless a line beside it is indented."""
    spaced = re.sub(r"(?m)^(\S.*\n+)(?=\S)", "\\1\n", text)
    if not width:
        return spaced
    return re.sub(r"(?m)^\S.*", lambda line: _filled(line[0], width), spaced)


def _filled(line: str, width: int) -> str:
    words = re.split(r"(?<=\S) (?=\w)", line)
    rows = [words[0]]
    for word in words[1:]:
        if len(rows[-1]) + len(word) < width:
            rows[-1] += " " + word
        else:
            rows.append(word)
    return "\n".join(rows)


def _indented(text: str, indent: str) -> str:
    return re.sub(r"\n(?=.)", "\n" + indent, text)


def is_string(plain: str) -> bool:
    return _RESOLVER.resolve(yaml.ScalarNode, plain, (True, False)) == STRING_TAG


def end_of(text: str, node: yaml.Node) -> int:
    """Where the node's own text ends. The parser's mark lies after the blank lines that follow."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return end_of(text, node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    start = node.start_mark.index
    return start + len(text[start : node.end_mark.index].rstrip())


def after(pattern: re.Pattern[str], text: str, position: int) -> int:
    return found.end() if (found := pattern.match(text, position)) else position
