"""The kinds of number in recipes and in `model.json`, and what a user is told of a wrong one."""

import sys
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import msgspec
from msgspec import Meta

from latentmt.errors import LatentMTError

T = TypeVar("T")
_MOST = 1 << 16  # pieces are 16-bit numbers, and a sum of as many int8 products fits in 32 bits
_LEAST = sys.float_info.min  # for gt=0 msgspec takes a denormal, which is 0 in a thread that flushes those

Size = Annotated[int, Meta(gt=0, le=_MOST, description=f"a whole number above 0, up to {_MOST}")]
Count = Annotated[int, Meta(gt=0, description="a whole number above 0")]
Natural = Annotated[int, Meta(ge=0, description="a whole number, 0 or more")]
Real = Annotated[float, Meta(ge=-_MOST, le=_MOST, description=f"a number within ±{_MOST}")]
Positive = Annotated[float, Meta(ge=_LEAST, le=_MOST, description=f"a number above 0, up to {_MOST}")]
NonNegative = Annotated[float, Meta(ge=0, le=_MOST, description=f"a number, 0 or more, up to {_MOST}")]
Share = Annotated[float, Meta(ge=0, le=1, description="a share from 0 to 1")]
Dropout = Annotated[float, Meta(ge=0, lt=1, description="a share from 0 to under 1")]
Switch = Annotated[bool, Meta(description="true or false")]


def from_table(kind: type[T], table: Any) -> T:
    """Build the dataclass `kind` from parsed TOML or JSON."""
    try:
        built = msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).removesuffix("`").partition(" - at `$.")
        raise LatentMTError(_explained(kind, table, path) or f"{problem} in {path or 'it'}.") from None
    # msgspec lets unknown keys pass in a dataclass, and its own Struct cannot have two bases.
    for message in _unknown_keys(table, built):
        raise LatentMTError(message)
    return built


def narrowed(kind: Any, wider: Any) -> Any:
    """The part of a dataclass instance that its base class `kind` describes."""
    return kind(**{field.name: getattr(wider, field.name) for field in fields(kind)})


def _explained(kind: Any, value: Any, path: str) -> str | None:
    for key in filter(None, path.split(".")):
        kind, value = {field.name: field.type for field in fields(kind)}[key], value[key]
        kind = next(filter(is_dataclass, get_args(kind)), kind)  # of `Section | None`
    if get_origin(kind) in (Literal, Annotated):
        wanted = " or ".join(get_args(kind)) if get_origin(kind) is Literal else get_args(kind)[1].description
        return f"The setting {path} is {wanted}, and cannot be {value!r}."
    if is_dataclass(kind) and not isinstance(value, dict):
        return f"{path} must be a section, with the keys: {', '.join(field.name for field in fields(kind))}."
    return None


def _unknown_keys(table: dict[str, Any], built: Any, prefix: str = "") -> Iterator[str]:
    known = vars(built)
    for key, value in table.items():
        if key not in known:
            yield f"Unknown setting {prefix}{key}. The keys there are: {', '.join(sorted(known))}."
        elif isinstance(value, dict):
            yield from _unknown_keys(value, known[key], f"{prefix}{key}.")
