"""What the look of Word's text tells of it: that it is code, or is raised or lowered."""

import re

from latentmt.documents.prose import is_plainly_prose
from latentmt.documents.xml_tree import Element

_CODE_NAME = re.compile(
    r"(?<![a-z])(?:code|verbatim|preformatted|keyboard|typewriter|macro|source text)(?![a-z])"
)
_FIXED_WIDTH = re.compile(r"""(?i):ascii=["'][^"']{0,40}(?:courier|consol|mono\b|menlo|monaco|code\b)""")
_STYLE_ID = re.compile(r""":[pr]Style\s++\w++:val=["']([^"']*)""")
_SCRIPT = re.compile(r""":vertAlign\s++\w++:val=["']su(?:per|b)script""")
_MAX_ANCESTORS = 16  # a damaged file's styles may be based on each other


class Styles:
    """The styles of a document. Its methods take the XML of a paragraph's or a run's properties."""

    def __init__(self, root: Element | None) -> None:
        defined = [child for child in root.children if child.name == "style"] if root else []
        # The default style is no sign of code, even in a screenplay.
        self._styles = {_attribute(one, "styleId"): one for one in defined if not _attribute(one, "default")}

    def is_code(self, properties: str, text: str) -> bool:
        """A style's name decides. A font of fixed width does only if the text is no sentence."""
        named = found[1] if (found := _STYLE_ID.search(properties)) else ""
        ancestry = self._ancestry(named)
        names = [named, *(_attribute(style.find("name"), "val") for style in ancestry)]
        if any(_CODE_NAME.search(re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()) for name in names):
            return True
        is_fixed = any(map(_FIXED_WIDTH.search, [properties, *(style.raw for style in ancestry)]))
        return is_fixed and not (re.search(r"\S \S|[.!?]\s*+$", text) and is_plainly_prose(text))

    def _ancestry(self, name: str) -> list[Element]:
        ancestry: list[Element] = []
        while name and (style := self._styles.get(name)) and len(ancestry) < _MAX_ANCESTORS:
            ancestry.append(style)
            name = _attribute(style.find("basedOn"), "val")
        return ancestry


def is_script(properties: str) -> bool:
    return _SCRIPT.search(properties) is not None


def _attribute(element: Element | None, name: str) -> str:
    return element.attributes.get(element.tag.removesuffix(element.name) + name, "") if element else ""
