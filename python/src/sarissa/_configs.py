"""Reads the configuration objects of pydantic and OmegaConf, and imports neither."""

import ast
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ._modules import Namespace
from ._origins import Origins, may_be_circumstance
from ._plain import attributes_of, package_of, pydantic_fields
from ._scopes import Function, Origin, Variable, filling, is_ambient, last_name

# What these are given becomes fields of a configuration.
_MAKERS = (
    *"model_validate model_validate_json model_copy model_construct parse_obj parse_raw".split(),
    *"DictConfig create merge merge_with unsafe_merge from_dotlist compose".split(),
)
_READERS_OF_ALL = ("items", "values", "keys", "copy", "dict", "json", "model_dump", "model_dump_json", "model_copy")
_REFERENCE = re.compile(r"\$\{\s*(\.*)([\w.\[\]-]+)\s*\}")
_ENVIRONMENT = re.compile(r"\$\{\s*(?:oc\.)?env:\s*(\w+)")


def is_omegaconf(value: Any) -> bool:
    return package_of(type(value)) == "omegaconf" and type(_content(value)) is dict


def _content(node: Any) -> Any:
    fields = attributes_of(node)
    return fields.get("_content", fields.get("_val"))


class Reads:
    """Which fields of a configuration some code reads, beyond those that it names as attributes."""

    def __init__(self) -> None:
        self._keys: set[str] = set()
        # The names of what it uses as a whole, as in `generate(**cfg.options)`.
        self._wholes: set[str] = set()
        # By the name of each function that is followed, its parameters; and by a variable's, the functions that get it.
        self._parameters: defaultdict[str, set[str]] = defaultdict(set)
        self._callees: defaultdict[str, set[str]] = defaultdict(set)

    def note(self, functions: list[Function]) -> None:
        """What is handed on under the same name, as in `self.cfg = cfg`, is read only where that name is used."""
        opened: set[ast.AST] = set()
        for node in (node for function in functions for node in ast.walk(function)):
            name = last_name(node)
            if isinstance(node, ast.Attribute) and name not in (*_READERS_OF_ALL, "get"):
                opened.add(node.value)
            elif access := key_read(node):
                opened.add(access[0])
                self._keys.add(name := str(access[1]))
            elif isinstance(node, ast.Assign) and all(last_name(one) == last_name(node.value) for one in node.targets):
                opened |= {node.value} if last_name(node.value) else set()
            elif isinstance(node, ast.FunctionDef):
                self._parameters[node.name] |= {one.arg for one in [*node.args.args, *node.args.kwonlyargs]}
            elif isinstance(node, ast.Call):
                for argument in filter(last_name, [*node.args, *(word.value for word in node.keywords if word.arg)]):
                    opened.add(argument)
                    self._callees[last_name(argument)].add(last_name(node.func))
            if name and node not in opened and not isinstance(getattr(node, "ctx", None), ast.Store):
                self._wholes.add(name)

    def covers(self, holder: str, name: str) -> bool:
        """A holder that has no name, such as a partial's first argument, may be read in any way."""
        is_handed_away = any(holder not in self._parameters[callee] for callee in self._callees[holder])
        if holder in self._wholes or is_handed_away or holder.isdigit():
            self._wholes.add(name)
            return True
        return name in self._keys


def key_read(node: ast.AST) -> tuple[ast.expr, Any] | None:
    """The holder and the literal key of `holder[key]` or `holder.get(key)`."""
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
        return node.value, node.slice.value
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "get" and node.args:
        return (node.func.value, node.args[0].value) if isinstance(node.args[0], ast.Constant) else None
    return None


class Configs:
    """A field is a setting, as what a file holds is, unless the source gives a field of its name something else."""

    def __init__(self, origins: Origins) -> None:
        self._origins = origins
        self._given: dict[int, list[tuple[str, Origin]]] = {}

    def given(self, name: str, home: Namespace) -> list[Variable]:
        """What the source gives to the fields of this name, at any depth of any configuration."""
        if id(home) not in self._given:
            self._given[id(home)] = list(self._pairs(home))
        found = [origin for key, origin in self._given[id(home)] if key == name]
        from_file = (filling(None, ()), self._origins.module(home))
        return [Variable(found or [from_file], assignments=1), *self._origins.attribute(home, [""], name)]

    def _pairs(self, home: Namespace) -> Iterator[tuple[str, Origin]]:
        models = [name for name, kind in list(home.items()) if issubclass(type(kind), type) and pydantic_fields(kind)]
        calls = [call for name in [*_MAKERS, *models] for call in self._origins.calls(home, name)]
        queue: list[Origin] = [(part, scope) for given, named, scope in calls for part in [*given, *named]]
        for arguments, _, scope in self._origins.calls(home, "update"):
            if len(arguments) == 3 and isinstance(key := arguments[1], ast.Constant):  # It is OmegaConf's.
                yield str(key.value).rpartition(".")[2], (arguments[2], scope)
        for module in self._origins.modules(home):
            for change in module.changes:
                if isinstance(change.key, ast.Constant) and is_omegaconf(home.get(last_name(change.container))):
                    yield str(change.key.value), (filling(None, change.causes), change.scope)
        seen = set()
        for node, scope in queue:
            if node is None or node in seen:
                continue
            seen.add(node)
            if isinstance(node, ast.Dict):
                for label, value in zip(node.keys, node.values, strict=True):
                    yield str(getattr(label, "value", "")), (value, scope)
            elif isinstance(node, ast.keyword):
                yield node.arg or "", (node.value, scope)
            elif isinstance(node, ast.JoinedStr) and node.values:  # It may be an override, as f"a.b={value}" is.
                yield re.split(r"\W", str(getattr(node.values[0], "value", "")).partition("=")[0])[-1], (node, scope)
            if isinstance(node, ast.Name | ast.arg):
                queue += [origin for variable in self._origins.behind(node, scope) for origin in variable.origins]
            elif isinstance(node, ast.expr | ast.keyword):
                parts = node.elts if isinstance(node, ast.Tuple) else ast.iter_child_nodes(node)
                queue += [(part, scope) for part in parts]

    def field(self, model: Any, name: str, home: Namespace) -> list[Variable]:
        """Where a field of a pydantic model has its value from, apart from its class's body and its constructor."""
        kind, fields = type(model), attributes_of(model)
        factory = attributes_of(pydantic_fields(kind)[name]).get("default_factory")
        is_given = name in fields.get("__pydantic_fields_set__", fields.get("__fields_set__", ()))
        is_made = factory is not None and not is_given and type(fields.get(name)) not in (list, dict, set)
        is_from_environment = any(base.__name__ == "BaseSettings" for base in kind.__mro__)
        if (is_made and not pydantic_fields(type(fields.get(name)))) or (is_from_environment and is_ambient(name)):
            return [Variable(is_state=True)]
        return self.given(name, home)

    def entries(self, config: Any, home: Namespace) -> list[tuple[str, Any]]:
        """The entries of a DictConfig, each of which is another one or a plain value."""
        pairs = [(str(key), node) for key, node in _content(config).items()]
        pairs.sort(key=lambda pair: pair[0])
        return [(key, node if is_omegaconf(node) else self._raw(node, home, ())) for key, node in pairs]

    def is_setting(self, name: str, home: Namespace) -> bool:
        variables = self.given(name, home)
        return not may_be_circumstance(name) and all(map(self._origins.is_setting, variables))

    def _raw(self, node: Any, home: Namespace, path: tuple[int, ...]) -> Any:
        """A resolver can give anything, such as the time. So an interpolation is its text, and what that names."""
        if node is None or id(node) in path:
            return None
        content, path = _content(node), (*path, id(node))
        if type(content) is list:
            return tuple(self._raw(item, home, path) for item in content)
        if type(content) is dict:
            kept = [(key, item) for key, item in content.items() if self.is_setting(str(key), home)]
            return tuple((key, self._raw(item, home, path)) for key, item in kept)
        if type(content) is not str or "${" not in content:
            return content
        named = [os.environ.get(name) for name in _ENVIRONMENT.findall(content) if not is_ambient(name)]
        for dots, reference in _REFERENCE.findall(content):
            keys = re.findall(r"[\w-]+", reference)
            if all(self.is_setting(key, home) for key in keys[-1:]):
                named.append(self._raw(_referred(node, len(dots), keys), home, path))
        return content, *named


def _referred(node: Any, levels: int, keys: list[str]) -> Any:
    """The node that the keys lead to, from some levels above this one, or with no levels from the root."""
    lineage = [node]
    while (parent := attributes_of(lineage[-1]).get("_parent")) is not None:
        lineage.append(parent)
    node = lineage[min(levels, len(lineage) - 1) or -1]
    for key in keys:
        content = _content(node)
        if type(content) is list:
            content = {str(position): item for position, item in enumerate(content)}
        node = content.get(key) if type(content) is dict else None
    return node
