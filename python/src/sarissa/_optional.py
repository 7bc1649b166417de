"""Recognizes the objects of optional libraries without importing them: whoever has such an object has done so."""

import sys
from typing import Any


def is_a(value: Any, module: str, *classes: str) -> bool:
    return isinstance(value, classes_of(module, *classes))


def classes_of(module: str, *classes: str) -> tuple[type, ...]:
    """None at all if the module is not loaded."""
    loaded = sys.modules.get(module)
    return tuple(getattr(loaded, name) for name in classes if hasattr(loaded, name))
