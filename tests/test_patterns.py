import ast
import re
from pathlib import Path

import latentmt

# An escape, a set of characters, a group's opening, or its closing with any possessive repeat.
_PARTS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|(\((?:\?>)?)|(\)(?:(?:[*+?]|\{[\d,]+\})\+)?)")


def literals(node):
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from literals(child)


def possessive_openings(pattern):
    unclosed = []
    for opening, closing in _PARTS.findall(pattern):
        if opening:
            unclosed.append(opening)
        elif closing and unclosed and (own := unclosed.pop()) and closing != ")":
            yield own


def test_a_group_that_repeats_possessively_is_atomic():
    """Before Python 3.11.5 any other ends in the wrong place (gh-106052), and Debian 12 has 3.11.2."""
    found = [
        (opening, text)
        for path in Path(latentmt.__file__).parent.rglob("*.py")
        for text in literals(ast.parse(path.read_bytes()))
        for opening in possessive_openings(text)
    ]
    assert found
    assert [text for opening, text in found if opening != "(?>"] == []
