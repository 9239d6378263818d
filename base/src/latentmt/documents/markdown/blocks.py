"""Block rules for the lines that are not plainly prose, and for the titles that some of them carry.

mdit-py-plugins has no tabs, and its containers tell no title's place and need their names listed.
"""

import re
from collections.abc import Callable

from markdown_it.common.utils import normalizeReference
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from latentmt.documents.markdown.markup import ADMONITIONS

_TITLED = [
    re.compile(pattern)
    for pattern in (
        r"""(?:!!!|\?\?\?|===)[^"]*+"(?P<title>.*)"$""",  # MkDocs' admonitions and tabs
        r"///++[^|]*+\|\s*+(?P<title>.+)",  # and its blocks
        r":::++[\w-]++\[(?P<title>.*)\](?:\{[^\[\]]*+)?$",  # Docusaurus
        # After an unknown name, words in lower case may well be arguments.
        rf":::++ *+(?:\{{?(?:{ADMONITIONS})\}}? ++|\{{?[\w-]++\}}? ++(?![a-z]))(?P<title>.+)",
        r"\[![A-Za-z]++\][-+]?\s*+(?P<title>.*)",  # GitHub's alerts
        r"\*\[[^\[\]]++\] ?:\s*+(?P<title>.*)",  # abbreviations
    )
]
_SYNTAX = re.compile(
    r"""([!%+,/:;<=?@^])\1\1 | ::\w | -++8<- | \.\.\ \S+:: | \[![A-Za-z]++\](?![(\[]) | \*\[[^\[\]]++\]\ ?:
    | \[(?P<label>[^\[\]^]++)\]:\s*+(?:\{|\S*+$) | (?:\[\[[^\[\]]*+\]\]|\[TOC\]|\\\[)$
    | [!@%][a-z]++(?:\(|\s++(?=\S*?[./"]\w)\S++$)""",
    re.VERBOSE,
)
_INDENTS_ITS_BODY = re.compile(r"(?:!!!|\?\?\?|===)[+!]{0,2} *+[\w\"]")
# The first line of a block of which nothing is prose, and its last.
_FENCES = {"\\[": "\\]", "--8<--": "--8<--"}
_OPTION = re.compile(r":?[a-z_][\w-]*+:(?: |$)")
_MODULE = re.compile(
    r"""import\s++(?:["'{*]|(?:type\s++)?[\w$]++\s*+(?:,\s*+[{*]|from\s++["']))"""
    r"|export\s++(?:[{*]|(?:const|let|var)\s++(?:[{\[]|[\w$]++\s*+[=:])|(?:default|function|async|class)\b)"
)
_UNDER_A_TABLES_HEAD = re.compile(r"(?=.*\|)(?=.*-)[-|: ]++")
_STRING = re.compile(r"""'[^']*+'|"[^"]*+\"""")
# Signs that stand before a line's text, as a definition's colon does.
LEADING_SIGNS = re.compile(r"(?:[:~|%^=;]++|[-/>+]{2,}+|[-=]>) ++")


def line_at(state: StateBlock, row: int) -> str:
    return state.src[state.bMarks[row] + state.tShift[row] : state.eMarks[row]].rstrip(" \t")


def syntax_line(state: StateBlock, row: int, end: int, silent: bool) -> bool:
    line = line_at(state, row)
    if not (syntax := _SYNTAX.match(line)):
        return silent and state.parentType != "table" and bool(LEADING_SIGNS.match(line))
    if silent:
        return True
    if syntax["label"]:  # a link's target that CommonMark cannot read, as a template fills it
        references = state.env.setdefault("references", {})
        references.setdefault(normalizeReference(syntax["label"]), {"href": "", "title": ""})
    if line in _FENCES:
        last = _first_row(row + 1, end, lambda at: line_at(state, at) == _FENCES[line])
        return push_kept(state, row, min(last + 1, end), "this block")
    titled = next(filter(None, (pattern.match(line) for pattern in _TITLED)), None)
    if titled and titled["title"].strip():
        _push_inline(state, row, row + 1, titled["title"], "title").meta["after"] = line[
            titled.end("title") :
        ]
    else:
        push_kept(state, row, row + 1, "this line")
    if _INDENTS_ITS_BODY.match(line):
        _read_body(state, row + 1, _end_of_indented(state, row, end), state.sCount[row] + 4)
    elif line.startswith((":::", "///")) and line.strip(":/"):
        _skip_options(state, row, end)
    return True


def module_statement(state: StateBlock, row: int, end: int, silent: bool) -> bool:
    """MDX's import and export, which Docusaurus also takes in .md files."""
    if not _MODULE.match(line_at(state, row)):
        return False
    stop, depth, ticks = row, 0, 0
    while stop < end and (depth > 0 or ticks % 2 or not state.isEmpty(stop)):
        code = _STRING.sub("", line_at(state, stop))
        depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        stop, ticks = stop + 1, ticks + code.count("`")
    return push_kept(state, row, stop, "this statement, which never ends," if depth > 0 or ticks % 2 else "")


def rest_of_list_item(state: StateBlock, row: int, end: int, silent: bool) -> bool:
    """For MkDocs four spaces go on with an item, though its own text be indented further."""
    indent = state.blkIndent + 4
    if state.sCount[row] < indent or not (state.tokens and state.tokens[-1].type.endswith("_list_close")):
        return False
    stop = _first_row(row, end, lambda at: not state.isEmpty(at) and state.sCount[at] < indent)
    _read_body(state, row, stop, indent)
    return True


def paragraph_bounds(state: StateBlock, row: int, end: int, silent: bool) -> bool:
    """Keep the paragraph that begins here from taking in what is not its prose."""
    stop = paragraph_end(state, row, end)
    if stop > row + 1 and _UNDER_A_TABLES_HEAD.fullmatch(line_at(state, row + 1)):
        return push_kept(state, row, stop, "this table, whose head lacks a column,")
    if stop == end or state.isEmpty(stop):
        return False
    # CommonMark takes any line that is indented by four for more of the paragraph.
    state.sCount[stop] = min(state.sCount[stop], state.blkIndent + 3)
    has_terms = stop > row + 1 and state.ddIndent < 0 and line_at(state, stop).startswith(": ")
    for term in range(row, stop - 1) if has_terms else ():  # the definition list takes only the last
        push_paragraph(state, term, term + 1)
    return has_terms


def paragraph_end(state: StateBlock, row: int, end: int) -> int:
    rules, parent = state.md.block.ruler.getRules("paragraph"), state.parentType
    state.parentType = "paragraph"
    stop = _first_row(
        row + 1, end, lambda at: state.isEmpty(at) or any(rule(state, at, end, True) for rule in rules)
    )
    state.parentType = parent
    return stop


def push_paragraph(state: StateBlock, row: int, stop: int) -> Token:
    content = state.getLines(row, stop, state.blkIndent, False).strip(" \t\n")
    return _push_inline(state, row, stop, content, "paragraph")


def push_kept(state: StateBlock, row: int, stop: int, what: str) -> bool:
    """`what` names the lines in a report on the words in them. Without it they are known to be code."""
    token = state.push("kept", "", 0)
    token.content, token.info, token.map = state.getLines(row, stop, 0, False), what, [row, stop]
    state.line = stop
    return True


def _push_inline(state: StateBlock, row: int, stop: int, content: str, kind: str) -> Token:
    state.push(f"{kind}_open", "p", 1).map = [row, stop]
    token = state.push("inline", "", 0)
    token.content, token.map = content, [row, stop]
    state.push(f"{kind}_close", "p", -1)
    state.line = stop
    return token


def _read_body(state: StateBlock, first: int, stop: int, indent: int) -> None:
    if not (indents := [state.sCount[at] for at in range(first, stop) if not state.isEmpty(at)]):
        return
    outer = state.blkIndent, state.lineMax
    state.blkIndent = min(indent, *indents)
    state.lineMax = stop
    state.push("body_open", "div", 1).map = [first, stop]
    state.md.block.tokenize(state, first, stop)
    state.push("body_close", "div", -1)
    (state.blkIndent, state.lineMax), state.line = outer, stop


def _skip_options(state: StateBlock, row: int, end: int) -> None:
    """A directive's options are indented YAML, or each stand between colons."""
    first = state.skipEmptyLines(row + 1)
    if first >= end or not _OPTION.match(line_at(state, first)):
        return
    if state.sCount[first] > state.sCount[row]:
        push_kept(state, first, _end_of_indented(state, row, end), "these options")
    elif first == row + 1 and line_at(state, first).startswith(":") and "{" in line_at(state, row):
        stop = _first_row(first, end, lambda at: not _OPTION.match(line_at(state, at)))
        push_kept(state, first, stop, "these options")


def _end_of_indented(state: StateBlock, row: int, end: int) -> int:
    return _first_row(
        row + 1, end, lambda at: not state.isEmpty(at) and state.sCount[at] <= state.sCount[row]
    )


def _first_row(row: int, end: int, is_wanted: Callable[[int], bool]) -> int:
    return next(filter(is_wanted, range(row, end)), end)
