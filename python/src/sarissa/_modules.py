"""Tells the user's own modules from libraries."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

Namespace: TypeAlias = Mapping[str, Any]


def _package(namespace: Namespace) -> str:
    return str(namespace.get("__package__") or namespace.get("__name__")).partition(".")[0]


def is_library(namespace: Namespace) -> bool:
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(Path(str(namespace.get("__file__"))).parts)
    is_standard = _package(namespace) in sys.stdlib_module_names and (
        "__file__" not in namespace or str(namespace["__file__"]).startswith(os.path.dirname(os.__file__))
    )
    return not namespace or is_standard or _package(namespace) == __package__ or is_installed


def _home(namespace: Namespace) -> Path:
    """The directory that holds a script, or the outermost package of a module, even of one that is run as a script."""
    directory = Path(os.path.abspath(str(namespace.get("__file__") or "notebook"))).parent
    for _ in filter(None, str(namespace.get("__package__") or "").split(".")):
        directory = directory.parent
    while os.path.isfile(directory / "__init__.py") and directory != directory.parent:
        directory = directory.parent
    return directory


def is_own(namespace: Namespace, user: Namespace) -> bool:
    """Whether a module is of the same package as its user, or lies beside it. Both hold wherever they are installed."""
    if not namespace or _package(namespace) == _package(user):
        return bool(namespace)
    return "__file__" in namespace and not is_library(namespace) and _home(namespace) == _home(user)
