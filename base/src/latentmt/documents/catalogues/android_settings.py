"""The Android resources that a program stores or compares. Only their names tell them from labels."""

import re

from latentmt.documents.xml_tree import Element

ARRAYS = ("string-array", "array")

_STORED = {"value", "values", "key", "keys", "ids", "tags", "codes"}
_IDENTIFIER = re.compile(r"[a-z][\w.-]*")


def is_string(element: Element) -> bool:
    return element.name == "string" or (element.name == "item" and element.attributes.get("type") == "string")


def stored_values(resources: Element) -> set[Element]:
    """Arrays such as theme_values, the strings that they refer to, and strings such as pref_theme_key."""
    arrays = {child for child in resources.children if child.name in ARRAYS and _words(child) & _STORED}
    referred = {item.inner.strip() for array in arrays for item in array.children}
    return arrays | {
        string
        for string in filter(is_string, resources.children)
        if _IDENTIFIER.fullmatch(string.inner)
        and (_words(string) & _STORED or f"@string/{string.attributes.get('name')}" in referred)
    }


def _words(element: Element) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", element.attributes.get("name", ""))}
