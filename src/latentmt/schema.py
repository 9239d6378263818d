"""Checks a parsed TOML or JSON table into a dataclass."""

from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin

from latentmt.errors import LatentMTError

T = TypeVar("T")
_TYPE_NAMES = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


def from_table(kind: type[T], table: Any, prefix: str = "") -> T:
    """Build `kind`, refusing keys that are unknown or missing and values of the wrong type."""
    types = _field_types(kind)
    if not isinstance(table, dict):
        raise LatentMTError(f"{prefix[:-1] or 'It'} must be a section, with the keys: {', '.join(types)}.")
    for key in sorted(table.keys() - types.keys()):
        raise LatentMTError(f"Unknown setting {prefix}{key}. The keys there are: {', '.join(types)}.")
    for key in sorted(types.keys() - table.keys()):
        raise LatentMTError(f"The setting {prefix}{key} is missing.")
    return kind(**{key: _checked(types[key], value, prefix + key) for key, value in table.items()})


def narrowed(kind: type[T], wider: Any) -> T:
    """The part of a dataclass instance that its base class `kind` describes."""
    return kind(**{key: getattr(wider, key) for key in _field_types(kind)})


def _field_types(kind: Any) -> dict[str, Any]:
    return {field.name: field.type for field in fields(kind)}


def _checked(kind: Any, value: Any, key: str) -> Any:
    if isinstance(kind, UnionType):  # only ever `X | None`
        return None if value is None else _checked(get_args(kind)[0], value, key)
    if isinstance(kind, type) and is_dataclass(kind):
        return from_table(kind, value, f"{key}.")
    if get_origin(kind) is Literal:
        if value in get_args(kind):
            return value
        wanted = " or ".join(get_args(kind))
    elif type(value) is kind or (kind is float and type(value) is int):
        return kind(value)
    else:
        wanted = _TYPE_NAMES[kind]
    raise LatentMTError(f"The setting {key} must be {wanted}, not {value!r}.")
