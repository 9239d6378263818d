"""The place in a sentence of each tag, component and expression, and the attributes that are translated."""

import re

from latentmt.documents.editing import Edit, edited
from latentmt.documents.html.attributes import translated_value
from latentmt.documents.html.elements import INLINE, VOID, is_readable
from latentmt.documents.inline import Tag
from latentmt.documents.markdown.markup import BRACES, BRANCHES, ForeignTag, first_tag
from latentmt.documents.prose import is_plainly_prose
from latentmt.documents.render_context import RenderContext
from latentmt.text.passage import Role

ATTRIBUTE_LIST = re.compile(r"\{(?::|\s*+(?:[#.][^\W_]|[\w-]++=))")

_TITLED_COMPONENTS = ("Tab", "TabItem", "Admonition", "Aside", "Callout")
_STRING = re.compile(r"""(?<!\w)(?:"[^"]*+"|'[^']*+')""")
_SHOWN = re.compile(r"""(?<![\w:@-])(?:title|label|caption|alt|text|description)=["'][^\W\d_]""")
_NOT_SHOWN = ("class", "classname", "style", "sandbox", "allow", "rel")


def part_of(raw: str, is_closed: bool, context: RenderContext) -> Tag:
    """`is_closed` says of a template's tag that its closing one follows."""
    tag = first_tag(raw)
    if not tag:
        return _expression(raw, context)
    if tag.raw != raw:
        return _whole_element(raw, tag, context)
    if tag.is_template:
        _report_arguments(raw, "this template's tag", context)
        is_paired = is_closed or tag.closes or tag.name in BRANCHES
        if is_paired and raw.startswith("{%"):  # no word may cross into another branch
            return Tag(Role.END, raw)
        return Tag(Role.CLOSE if tag.closes else Role.OPEN if is_closed else Role.WORD, raw, tag.name)
    return Tag(_role(tag), _with_attributes_translated(tag, context), tag.name.lower())


def _report_arguments(raw: str, what: str, context: RenderContext) -> None:
    if _SHOWN.search(raw):
        context.warn(f"the words in {what} are not translated.")
    else:
        context.report_kept(" | ".join(_STRING.findall(raw)), what)


def _expression(raw: str, context: RenderContext) -> Tag:
    if raw.startswith(("<", "{/*", "{#")) or ATTRIBUTE_LIST.match(raw):
        return Tag(Role.MARK, raw)
    context.report_kept(" | ".join(_STRING.findall(raw)) or raw.strip("{}+-=~<>"), "these braces")
    return Tag(Role.WORD, raw)


def _whole_element(raw: str, tag: ForeignTag, context: RenderContext) -> Tag:
    if not tag.is_template and not tag.is_component:
        is_inline = tag.name.lower() in INLINE
        return Tag(Role.MARK if not tag.holds_code else Role.WORD if is_inline else Role.END, raw)
    lines = re.sub(BRACES, "\n", raw).splitlines() if tag.name != "comment" else []
    if tag.holds_code:  # its name may have misled
        lines = [line for line in lines if line.rstrip().endswith(".") and is_plainly_prose(line)]
    context.report_kept(" | ".join(lines), f"this {tag.name}")
    return Tag(Role.WORD, raw)


def _role(tag: ForeignTag) -> Role:
    if tag.is_component:
        return Role.WORD if tag.is_empty else Role.CLOSE if tag.closes else Role.OPEN
    if tag.name.lower() not in INLINE:
        return Role.END
    return Role.MARK if tag.is_empty or tag.name.lower() in VOID else Role.CLOSE if tag.closes else Role.OPEN


def _with_attributes_translated(tag: ForeignTag, context: RenderContext) -> str:
    edits, attributes = [], tag.attributes
    for found in tag.attribute_matches:
        name, quote, value = found[1].lower(), found[2][0], found[2][1:-1]
        if tag.is_component:
            is_read = tag.name in _TITLED_COMPONENTS and name in ("label", "title")
        else:
            is_read = is_readable(tag.name.lower(), attributes, name)
        if is_read and quote in "\"'" and quote not in value:
            edits.append(Edit(found.start(2) + 1, found.end(2) - 1, translated_value(value, quote, context)))
        elif is_read or (tag.is_component and name not in _NOT_SHOWN):
            _report_arguments(found[0], f"the attribute {found[1]}", context)
    return edited(tag.raw, edits)
