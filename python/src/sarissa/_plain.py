"""Reads objects and spells out plain values, without running any of the user's code."""

import contextlib
import dataclasses
import datetime
import enum
import inspect
import numbers
import re
from collections import Counter, OrderedDict
from pathlib import PurePath
from types import MappingProxyType
from typing import Any

from ._origins import may_be_circumstance

_NESTING_MAX = 16
# A defaultdict is not among them, since a mere look-up changes it.
DICTS = (dict, OrderedDict, Counter, MappingProxyType)


def package_of(definition: Any) -> str:
    return str(definition.__module__).partition(".")[0]


def declared_fields(kind: type) -> list[str]:
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    if issubclass(kind, tuple):
        return list(getattr(kind, "_fields", ()))
    return list(pydantic_fields(kind)) or [field.name for field in getattr(kind, "__attrs_attrs__", ())]


def pydantic_fields(kind: type) -> dict[str, Any]:
    """Each release of pydantic has them under one of these names."""
    found = [vars(kind).get(name) for name in ("__pydantic_fields__", "model_fields", "__fields__")]
    return next((fields for fields in found if type(fields) is dict), {})


def attributes_of(value: Any) -> dict[str, Any]:
    """An object's attributes, read without running any of its code."""
    kind, found = type(value), {}
    with contextlib.suppress(AttributeError, TypeError):
        found = {name: item for name, item in object.__getattribute__(value, "__dict__").items() if type(name) is str}
    if type(layers := found.get("_modules")) in DICTS:  # PyTorch keeps a module's layers apart.
        found |= dict(layers or {})
    for base in kind.__mro__:
        for name, slot in vars(base).items() if "__slots__" in vars(base) else ():
            with contextlib.suppress(AttributeError):
                found |= {name: slot.__get__(value)} if inspect.ismemberdescriptor(slot) else {}
    return found | dict(zip(declared_fields(kind), value, strict=False)) if issubclass(kind, tuple) else found


def spelling(value: Any, depth: int = 0, is_mutable: bool = False) -> str | None:
    """None unless it is plain, and immutable if it has to be. The text is the same in every release of Python."""
    kind = type(value)
    if kind is int:
        return hex(value)
    if value is None or kind in (bool, float, complex, str, bytes, range):
        return ascii(value)
    if issubclass(kind, enum.Enum):
        # A combination of flags has a name only in some releases.
        return f"{'' if issubclass(kind, enum.Flag) else value.name} {spelling(value.value, depth + 1)}"
    if issubclass(kind, numbers.Number | PurePath | datetime.date | datetime.time | datetime.timedelta):
        return ascii(str(value))
    if kind is re.Pattern:
        return f"{value.pattern!a} {value.flags}"
    if is_mutable and kind in DICTS and not any(map(may_be_circumstance, value)):
        return spelling(list(value.items()), depth + 1, is_mutable)
    if (kind in (tuple, frozenset) or (is_mutable and kind in (list, set))) and depth < _NESTING_MAX:
        items = []
        for item in value:
            # To go on would follow every path through a container that holds itself.
            if (text := spelling(item, depth + 1, is_mutable)) is None:
                return None
            items.append(text)
        return f"({','.join(items if kind in (tuple, list) else sorted(items))})"
    return None
