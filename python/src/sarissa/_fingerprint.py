"""Tells one function from another by its code, the settings that it reads, and the user's helpers that it names."""

import argparse
import contextlib
import dis
import functools
import hashlib
import inspect
import sys
import traceback
from collections import deque
from collections.abc import Iterable
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from ._code import code_words, definitions, nested, tree_words
from ._configs import Configs, Reads, is_omegaconf
from ._makings import Makings, extends_library, is_made, is_placement
from ._modules import Namespace, is_library, is_own
from ._origins import Origins, may_be_circumstance
from ._plain import DICTS, attributes_of, declared_fields, pydantic_fields, spelling
from ._scopes import Function, Scope, Variable

_OBJECTS_MAX = 1000
_METHODS = (FunctionType, staticmethod, classmethod, property, functools.cached_property, functools.partialmethod)


def fingerprint(function: Any) -> str:
    """A digest that is the same in every run of a script, and ignores comments, docstrings and layout.

    It is empty for a native function. It leaves out libraries' code, caches, and variables that are no settings.
    """
    frames = [frame for frame, _ in traceback.walk_stack(inspect.currentframe()) if not is_library(frame.f_globals)]
    origins = Origins({id(frame.f_globals): frame.f_globals for frame in frames}.values())
    makings = Makings(origins, frames)
    words = (walk := _Walk(origins, makings)).words(function)
    if walk.has_containers:  # Only now are all the functions known that may change one.
        words = _Walk(origins, makings).words(function)
    return hashlib.sha256("\0".join(words).encode(errors="backslashreplace")).hexdigest()[:32] if words else ""


class _Use(NamedTuple):
    """A value, with the variables that it has come through.

    Attributes:
        user: The module that names it, or None for what the backfill was given.
        is_given: Whether it was handed over, as an argument is. It may then be of any module that is no library.
        holder: The label of the configuration that it is a field of.
    """

    label: str
    value: Any
    variables: list[Variable]
    user: Namespace | None
    is_given: bool = True
    holder: str | None = None


class _Walk:
    """Goes breadth first and by name, so that its order and its bound are the same in every process."""

    def __init__(self, origins: Origins, makings: Makings) -> None:
        self._origins, self._makings, self._configs = origins, makings, Configs(origins)
        self.has_containers = False
        self._words: list[str] = []
        self._queue: deque[_Use] = deque()
        self._seen: dict[int, Any] = {}
        # An attribute counts once some code names it.
        self._names: set[str] = set()
        self._attributes: list[_Use] = []
        self._reads = Reads()
        self._made: list[_Use] = []

    def words(self, function: Any) -> list[str]:
        self._queue.append(_Use("", function, [], None))
        while self._queue:
            while self._queue:
                self._visit(self._queue.popleft())
            waiting, self._attributes = self._attributes, []
            for use in waiting:
                is_field_read = use.holder is not None and self._reads.covers(use.holder, use.label)
                (self._queue if is_field_read or use.label in self._names else self._attributes).append(use)
        for use in self._made:
            variables = self._makings.holders(use.value) if use.user is None else use.variables
            if text := self._makings.text(variables):
                self._words += [use.label, text]
        return self._words

    def _visit(self, use: _Use) -> None:
        value, kind = use.value, type(use.value)
        if _is_foreign(use) and not self._origins.is_circumstance(use.label, use.variables):
            self._made.append(use)
        if not all(map(self._origins.is_fixed, use.variables)):
            return
        if (text := spelling(value)) is not None:
            self._note(use, text)
        elif issubclass(kind, staticmethod | classmethod | MethodType):
            self._queue.append(use._replace(value=value.__func__))
            if kind is MethodType:
                self._object(use._replace(value=value.__self__), is_called=False)
        elif issubclass(kind, property | functools.cached_property):
            self._queue.append(use._replace(value=value.fget if issubclass(kind, property) else value.func))
        elif id(value) not in self._seen and len(self._seen) < _OBJECTS_MAX:
            self._seen[id(value)] = value
            self._enter(use)

    def _note(self, use: _Use, text: str) -> None:
        if self._origins.is_circumstance(use.label, use.variables):
            return
        if all(self._origins.holds_setting(variable, use.value) for variable in use.variables):
            self._words += [use.label, text]

    def _enter(self, use: _Use) -> None:
        value, kind = use.value, type(use.value)
        wrapped = attributes_of(value).get("__wrapped__")
        if wrapped is not None:
            self._queue.append(use._replace(value=wrapped))
            # A library's decorator is no part of the function, even of the one that the backfill was given.
            use = use._replace(user=use.user or getattr(wrapped, "__globals__", {}))
        if issubclass(kind, functools.partial | functools.partialmethod):
            self._partial(use)
        elif is_omegaconf(value):
            self._omegaconf(use)
        elif kind is tuple:
            self._queue.extend(use._replace(value=item) for item in value[:_OBJECTS_MAX])
        elif kind in (list, set, *DICTS):
            self._container(use)
        elif kind is FunctionType and _follows(use, value.__globals__):
            self._function(value, use.label)
        elif kind in (FunctionType, BuiltinFunctionType):
            if use.user is not None and use.is_given and wrapped is None:
                self._note(use, value.__name__)
        elif kind in (argparse.Namespace, SimpleNamespace):
            for name, item in sorted(vars(value).items()):
                assigned = self._origins.attribute(use.user or {}, [""], name)
                self._attributes.append(_Use(name, item, use.variables + assigned, use.user))
        elif issubclass(kind, ModuleType):
            if use.user is not None and is_own(vars(value), use.user):
                self._attributes += self._globals(vars(value), vars(value))
        else:
            self._object(use, is_called=use.user is None)

    def _container(self, use: _Use) -> None:
        """A dict counts entry by entry, so that a device or a loaded model in it does not hide the others."""
        self.has_containers = True
        value, contents = use.value, self._origins.contents(use.variables)
        if not contents.origins or self._origins.is_circumstance(use.label, use.variables):
            return
        if type(value) in DICTS:
            keyed, contents = contents.entries()
            pairs, value = list(value.items()), []
            for key, item in pairs:
                if key in keyed or may_be_circumstance(key):
                    entry = keyed.get(key, contents)
                    if type(item) in DICTS or self._origins.holds_setting(entry, item):
                        self._queue.append(_Use(str(key), item, [entry], use.user))
                    elif not may_be_circumstance(key):
                        self._contained(str(key), [item], entry, use)
                else:
                    value.append((key, item))
        if value and contents.origins and self._origins.holds_setting(contents, value):
            if text := spelling(value, is_mutable=True):
                self._words += [use.label, text]
            elif type(value) is list:
                self._queue.extend(_Use(use.label, item, [contents], use.user) for item in value[:_OBJECTS_MAX])
        elif type(use.value) is not set:
            self._contained(
                use.label, [pair[1] for pair in value] if type(use.value) in DICTS else value, contents, use
            )

    def _contained(self, label: str, items: list[Any], contents: Variable, use: _Use) -> None:
        """A library's objects in a container count, unless a running function may have put them there."""
        if not any(None in getattr(node, "elts", ()) for node, _ in contents.origins):
            uses = [_Use(label, item, [contents], use.user or {}) for item in items[:_OBJECTS_MAX]]
            self._made += list(filter(_is_foreign, uses))[:1]

    def _omegaconf(self, use: _Use) -> None:
        home = use.user or {}
        if self._origins.is_circumstance(use.label, use.variables):
            return
        for name, item in self._configs.entries(use.value, home):
            self._attributes.append(_Use(name, item, self._configs.given(name, home), home, holder=use.label))

    def _partial(self, use: _Use) -> None:
        bound = use.value
        self._queue.append(use._replace(value=bound.func))
        callee, home = getattr(bound.func, "__name__", ""), getattr(bound.func, "__globals__", use.user or {})
        for key, value in [*enumerate(bound.args), *sorted(bound.keywords.items())]:
            place = (key, None) if isinstance(key, int) else (None, key)
            self._queue.append(_Use(str(key), value, [self._origins.arguments(home, callee, *place)], home))

    def _globals(self, namespace: Namespace, names: Iterable[str]) -> list[_Use]:
        module, uses = self._origins.module(namespace), []
        for name in sorted(names):
            if name in namespace and not name.startswith("__"):
                from_outside = self._origins.attribute(namespace, [f"module {namespace.get('__name__')}"], name)
                variables = [self._origins.variable(module, name), *from_outside]
                uses.append(_Use(name, namespace[name], list(filter(None, variables)), namespace, is_given=False))
        return uses

    def _function(self, function: FunctionType, label: str) -> None:
        code, namespace = function.__code__, function.__globals__
        steps, nodes = _steps(code), definitions(code)
        self._origins.running |= {part.co_name for part in [code, *nested(code)]}
        self._words += [label, *code_words(code, nodes), *self._origins.environment(nodes, namespace)]
        self._reads.note(nodes)
        self._names |= _named(steps, "LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR")
        named, assigned = _named(steps, "LOAD_GLOBAL", "LOAD_NAME"), set()
        scope = _scope(self._origins.module(namespace), nodes[0]) if nodes else None
        if not scope:  # Without source, only the bytecode shows what is assigned.
            others = [other.__code__ for other in list(namespace.values()) if type(other) is FunctionType]
            named -= _named([step for other in others for step in _steps(other)], "STORE_GLOBAL")
            assigned = _named(steps, "STORE_DEREF")
        named -= _named(steps, "STORE_GLOBAL")
        self._queue.extend(self._globals(namespace, named))
        for name, cell in sorted(zip(code.co_freevars, function.__closure__ or (), strict=True)):
            if name not in assigned and name != "__class__":
                variable = scope and self._origins.variable(scope, name)
                with contextlib.suppress(ValueError):  # The variable has no value yet.
                    self._queue.append(_Use(name, cell.cell_contents, [variable] if variable else [], namespace))
        positional = zip(code.co_varnames[: code.co_argcount][::-1], (function.__defaults__ or ())[::-1], strict=False)
        for name, value in sorted({**dict(positional), **(function.__kwdefaults__ or {})}.items()):
            self._queue.append(_Use(name, value, [scope.default(name)] if scope else [], namespace))

    def _object(self, use: _Use, is_called: bool) -> None:
        """A class or an instance. All methods count if the backfill calls it, or if a library's base class may."""
        value = use.value
        kind = value if issubclass(type(value), type) else type(value)
        home = _namespace(kind)
        if kind.__module__ == "builtins" or not _follows(use, home):
            return
        bases = [base for base in kind.__mro__[:-1] if base is kind or is_own(_namespace(base), home)]
        owners = ["", *(base.__name__ for base in bases)]
        is_called = is_called or len(bases) < len(kind.__mro__) - 1
        fields = declared_fields(kind)
        for base in bases:
            namespace = _namespace(base)
            for name, member in sorted({**vars(base), **vars(base).get("_member_map_", {})}.items()):
                is_method = issubclass(type(member), _METHODS)
                if name.startswith("__") and (not is_method or _is_generated(base, name, member)):
                    continue
                variables = self._origins.member(namespace, base.__name__, name)
                if is_method or variables:
                    variables += self._origins.attribute(namespace, owners, name)
                    is_needed = is_method and (is_called or name.startswith("__"))
                    use = _Use(name, member, variables, namespace, is_given=False)
                    (self._queue if is_needed else self._attributes).append(use)
        for name, item in sorted(attributes_of(value).items()) if value is not kind else ():
            if use.user is None and is_library(home) and is_placement(name):
                continue
            variables = [one for base in bases for one in self._origins.attribute(_namespace(base), owners, name)]
            if name in fields:
                variables.append(self._origins.arguments(home, kind.__name__, fields.index(name), name))
                variables += [one for owner in owners for one in self._origins.member(home, owner, name)]
            holder = use.label if name in pydantic_fields(kind) else None
            if holder is not None:
                variables += self._configs.field(value, name, home)
            # What the user's code never assigns is a library's, or a cache.
            if variables:
                self._attributes.append(_Use(name, item, variables, home, holder=holder))


def _is_foreign(use: _Use) -> bool:
    """Whether it is a library's object or a method of one, and so is known by the calls that made it."""
    value = use.value.__self__ if type(use.value) in (MethodType, BuiltinFunctionType) else use.value
    if not is_made(value):
        return False
    home = value.__globals__ if type(value) is FunctionType else _namespace(type(value))
    if use.user is None:
        return is_library(home) or extends_library(type(value))
    return not _follows(use, home) or extends_library(type(value))


def _follows(use: _Use, namespace: Namespace) -> bool:
    return use.user is None or is_own(namespace, use.user) or (use.is_given and not is_library(namespace))


def _steps(code: CodeType) -> list[dis.Instruction]:
    return [step for part in [code, *nested(code)] for step in dis.get_instructions(part)]


def _named(steps: list[dis.Instruction], *operations: str) -> set[str]:
    return {step.argval for step in steps if step.opname in operations}


def _scope(module: Scope, definition: Function) -> Scope | None:
    """The module's tree may have been parsed apart from the function's, as a notebook's is."""
    for node, scope in reversed(module.inner.items()):
        if getattr(node, "lineno", 0) == definition.lineno and list(tree_words(node)) == list(tree_words(definition)):
            return scope
    return None


def _namespace(kind: type) -> Namespace:
    for member in vars(kind).values():
        if type(member) is FunctionType and member.__globals__.get("__name__") == kind.__module__:
            return member.__globals__
    return getattr(sys.modules.get(kind.__module__), "__dict__", {"__name__": kind.__module__})


def _is_generated(kind: type, name: str, member: Any) -> bool:
    """What Python writes for a class differs between its releases, and what attrs writes between processes."""
    code = getattr(getattr(member, "__func__", member), "__code__", None)
    if code and code.co_filename.startswith("<attrs"):
        return True
    is_written = name in ("__call__", "__post_init__") or bool(code and definitions(code) and name != "__repr__")
    return name.startswith("__annotate") or (bool(declared_fields(kind)) and not is_written)
