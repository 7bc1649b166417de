"""Reads from a program's source which of its variables are settings, and so have the same value in every run.

A setting is made of literals, the command line and files of settings. Whatever else a value may come from, such as the
clock, the environment or a library, could differ when the same script is run again. Nothing here runs the user's code.
"""

import ast
import builtins
import contextlib
import functools
import importlib.util
import linecache
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ._modules import Namespace, is_own
from ._scopes import Call, Function, Scope, Variable, fallbacks, last_name, module_named

# Their results depend on their arguments alone. Those of the first kind do not depend on the order of a set either.
_ORDERLESS = {"sorted", "len", "min", "max", "any", "all"}
_PURE = _ORDERLESS | {
    *"bool int float complex str bytes tuple list dict range abs round sum pow zip enumerate vars".split(),
    *"compile escape dedent join sqrt log exp float32 float64 Path Decimal Fraction date datetime timedelta".split(),
    *"Namespace SimpleNamespace open load loads safe_load".split(),
}
_PURE_METHODS = {
    *"get items keys values read read_text format join split splitlines strip lstrip rstrip".split(),
    *"lower upper casefold replace encode decode startswith endswith removeprefix removesuffix".split(),
}
_SETS = ("set", "frozenset")
_MODULES_OF_CONSTANTS = ("math", "re", "string", "yaml")
_PARSERS = ("parse_args", "parse_known_args")
_DEPTH_MAX = 48

# These say where and as whom a function runs. They differ between the processes of one job, wherever they come from.
_CIRCUMSTANCE = re.compile(
    r"_*((num_)?(device|gpu|worker|thread)s?(_ids?)?|(local_|global_|node_)?rank|world_size"
    r"|(\w+_)?(api_key|password|secret)|(access|api|auth|hf)_token)",
    re.IGNORECASE,
)


def is_circumstance(name: str) -> bool:
    return bool(_CIRCUMSTANCE.fullmatch(name))


class Origins:
    """Answers for one fingerprint, and reads each module once. `callers` are the modules that have led to the call."""

    def __init__(self, callers: Iterable[Namespace]) -> None:
        self._scopes: dict[int, Scope] = {}
        self._callers = list(callers)
        self._verdicts: dict[tuple[ast.AST, bool], bool] = {}
        self._depth = 0

    def module(self, namespace: Namespace) -> Scope:
        if id(namespace) not in self._scopes:
            scope = self._scopes[id(namespace)] = Scope(ast.Module([], []), None, namespace)
            for source in _sources(namespace):
                # In a notebook, the last cell to assign a variable decides.
                earlier, scope.variables = scope.variables, defaultdict(Variable)
                with contextlib.suppress(SyntaxError, ValueError, RecursionError):
                    scope.read(parse(source))
                scope.variables = defaultdict(Variable, {**earlier, **scope.variables})
            scope.mark_state()
        return self._scopes[id(namespace)]

    def _modules(self, namespace: Namespace) -> list[Scope]:
        return list(dict.fromkeys(map(self.module, [namespace, *self._callers])))

    def attribute(self, namespace: Namespace, owners: Iterable[str], name: str) -> list[Variable]:
        """Each assignment to an attribute of this name, of these owners as `Scope.attributes` has them."""
        keys = [(owner, name) for owner in owners]
        return [found for module in self._modules(namespace) for key in keys if (found := module.attributes.get(key))]

    def member(self, namespace: Namespace, owner: str, name: str) -> list[Variable]:
        """What the body of a class assigns to a name."""
        scopes = self.module(namespace).inner.items()
        bodies = [scope for node, scope in scopes if isinstance(node, ast.ClassDef) and node.name == owner]
        return [body.variables[name] for body in bodies if name in body.variables]

    def arguments(self, namespace: Namespace, callee: str, position: int | None, name: str | None) -> Variable:
        """What the calls of a function or a class give for one parameter."""
        given = Variable()
        for arguments, keywords, scope in self._calls(namespace, callee):
            found = [keyword.value for keyword in keywords if keyword.arg in (name, None)]
            if position is not None and position >= 0:
                is_spread = any(isinstance(argument, ast.Starred) for argument in arguments[: position + 1])
                found += arguments if is_spread else arguments[position : position + 1]
            given.origins += [(argument, scope) for argument in found]
        return given

    def _calls(self, namespace: Namespace, callee: str) -> list[Call]:
        """They include the calls under another name, and those of the classes that inherit a constructor."""
        modules, names = self._modules(namespace), [callee]
        for name in names:
            names += [heir for module in modules for heir in module.heirs.get(name, ()) if heir not in names]
        return [call for module in modules for name in names for call in module.calls.get(name, ())]

    def holds_setting(self, variable: Variable, value: Any) -> bool:
        """A parameter that some call gives this very literal has it from there, whatever other calls give."""
        given = variable
        if len(variable.origins) == 1 and isinstance(parameter := variable.origins[0][0], ast.arg):
            given = self._parameter(parameter, variable.origins[0][1])
        literals = [node.value for node, _ in given.origins if isinstance(node, ast.Constant) and not given.assignments]
        is_literal = any(type(literal) is type(value) and literal == value for literal in literals)
        return is_literal or self.is_setting(variable, type(value) is not frozenset)

    def is_fixed(self, variable: Variable) -> bool:
        """Whether the same assignment is the last in every run, whatever it assigns."""
        tests = [(node.test, scope) for node, scope in variable.origins if isinstance(node, ast.IfExp)]
        conditions = variable.conditions if variable.assignments > 1 else []
        return not variable.is_state and all(self._is_steady(*test, True) for test in [*tests, *conditions])

    def is_setting(self, variable: Variable, is_ordered: bool = True) -> bool:
        """The order of a set differs between processes, so only a value that has no order may be made of one."""
        return self.is_fixed(variable) and all(self._is_steady(*origin, is_ordered) for origin in variable.origins)

    def _is_steady(self, node: ast.AST | None, scope: Scope, is_ordered: bool) -> bool:
        if node is None or self._depth > _DEPTH_MAX:
            return False
        if (node, is_ordered) not in self._verdicts:
            # As in `limit = float(limit)`, what depends on itself is judged by its other origins.
            self._verdicts[node, is_ordered] = True
            known = len(self._verdicts)
            self._depth += 1
            if not self._judge(node, scope, is_ordered):
                for key in [key for key in list(self._verdicts)[known:] if self._verdicts[key]]:
                    del self._verdicts[key]
                self._verdicts[node, is_ordered] = False
            self._depth -= 1
        return self._verdicts[node, is_ordered]

    def _judge(self, node: ast.AST, scope: Scope, is_ordered: bool) -> bool:
        if isinstance(node, Function | ast.ClassDef):
            return True
        if is_circumstance(last_name(node)):
            return False
        if isinstance(node, ast.arg):
            return self.is_setting(self._parameter(node, scope), is_ordered)
        if isinstance(node, ast.Name):
            is_builtin = node.id not in scope.namespace and not scope.find(node.id) and hasattr(builtins, node.id)
            return is_builtin or node.id == "__name__" or self._is_named_setting(scope, node.id, is_ordered)
        if isinstance(node, ast.Attribute):
            return self._is_steady_attribute(node, scope, is_ordered)
        if isinstance(node, ast.Call):
            return self._is_steady_call(node, scope, is_ordered)
        if isinstance(node, ast.Import | ast.ImportFrom) or (is_ordered and isinstance(node, ast.Set | ast.SetComp)):
            return False
        if _is_empty(node):
            return False  # It is there to be filled.
        return all(self._is_steady(child, scope, is_ordered) for child in ast.iter_child_nodes(node))

    def _is_named_setting(self, scope: Scope, name: str, is_ordered: bool) -> bool:
        variable = self.variable(scope, name)
        return variable is not None and self.is_setting(variable, is_ordered)

    def variable(self, scope: Scope, name: str) -> Variable | None:
        """The variable that a name stands for, which may have been imported from another of the user's modules."""
        for _ in range(_DEPTH_MAX):
            variable = scope.find(name)
            if variable is None:
                stars = scope.module.variables.get("*", Variable()).origins
                sources = [_imported(node, scope.namespace) for node, _ in stars if isinstance(node, ast.ImportFrom)]
                source = next((source for source in reversed(sources) if name in source), {})
            elif variable.is_state or len(variable.origins) != 1:
                return variable
            elif isinstance(node := variable.origins[0][0], ast.ImportFrom):
                source = _imported(node, scope.namespace)
                name = next(alias.name for alias in node.names if (alias.asname or alias.name) == name)
            else:
                return variable
            if not is_own(source, scope.namespace):
                return variable
            scope = self.module(source)
        return None

    def _parameter(self, parameter: ast.arg, scope: Scope) -> Variable:
        assert isinstance(scope.node, Function) and scope.parent
        name, signature = getattr(scope.node, "name", ""), scope.node.args
        position = scope.parameters.index(parameter) - bool(scope.owner) if parameter in scope.parameters else None
        callee = scope.owner if name == "__init__" else name
        given = self.arguments(scope.namespace, callee, position, parameter.arg)
        given.origins += scope.default(parameter.arg).origins + scope.options(parameter)
        if parameter in (signature.vararg, signature.kwarg):
            for arguments, keywords, caller in self._calls(scope.namespace, callee):
                given.origins += [(argument, caller) for argument in [*arguments, *keywords]]
        return given

    def _is_steady_attribute(self, node: ast.Attribute, scope: Scope, is_ordered: bool) -> bool:
        if (module := module_named(node.value, scope.namespace)) is not None:
            if module is sys:
                return node.attr == "argv"
            if not is_own(vars(module), scope.namespace):
                return vars(module).get("__name__") in _MODULES_OF_CONSTANTS
            return self._is_named_setting(self.module(vars(module)), node.attr, is_ordered)
        # A class that has `self.model` says nothing of `args.model`.
        modules = [] if self._is_given(node.value, scope, set()) else self._modules(scope.namespace)
        owners = ["", *(owner for module in modules for owner, _ in module.attributes)]
        assigned = self.attribute(scope.namespace, dict.fromkeys(owners), node.attr)
        for inner in [inner for module in modules for inner in module.inner.values()]:
            if isinstance(inner.node, ast.ClassDef) and (member := inner.variables.get(node.attr)):
                if any(isinstance(origin, Function) for origin, _ in member.origins):
                    return False  # A property can give anything.
                assigned.append(member)
        is_assigned_settings = all(self.is_setting(variable, is_ordered) for variable in assigned)
        return is_assigned_settings and self._is_steady(node.value, scope, is_ordered)

    def _is_given(self, node: ast.AST | None, scope: Scope, seen: set[ast.AST | None]) -> bool:
        """Whether it comes from the command line or from a framework, and so is of no class of the user's."""
        if node in seen or (isinstance(node, ast.Call) and last_name(node.func) in _PARSERS):
            return True
        seen.add(node)
        if isinstance(node, ast.Attribute):
            return self._is_given(node.value, scope, seen)
        variable = None
        if isinstance(node, ast.Name):
            variable = self.variable(scope, node.id)
        elif isinstance(node, ast.arg) and not (scope.owner and node in scope.parameters[:1]):
            variable = self._parameter(node, scope)
        elif isinstance(node, ast.Call) and (callee := self._definition(node.func, scope)):
            variable = callee.variables.get("return")
        if variable is None or len(seen) > _DEPTH_MAX:
            return False
        return all(self._is_given(*origin, seen) for origin in variable.origins)

    def _definition(self, node: ast.AST, scope: Scope) -> Scope | None:
        """The user's function or class that `name`, `module.name` or `Class.name` stands for."""
        variable = None
        if isinstance(node, ast.Name):
            variable = self.variable(scope, scope.owner if node.id == "cls" else node.id)
        elif isinstance(node, ast.Attribute):
            if (module := module_named(node.value, scope.namespace)) and is_own(vars(module), scope.namespace):
                variable = self.variable(self.module(vars(module)), node.attr)
            elif owner := self._definition(node.value, scope):
                variable = owner.variables.get(node.attr)
        found, home = variable.origins[-1] if variable and variable.origins else (None, scope)
        return home.module.inner[found] if isinstance(found, ast.FunctionDef | ast.ClassDef) else None

    def _is_steady_call(self, call: ast.Call, scope: Scope, is_ordered: bool) -> bool:
        name, callee = last_name(call.func), call.func
        defined = self._definition(callee, scope)
        if name in _PARSERS or (not defined and _reads_file(call)):
            return True
        if defined and isinstance(defined.node, ast.FunctionDef):
            return self.is_setting(defined.variables["return"], is_ordered)
        given: list[ast.AST | None] = [*call.args, *call.keywords]
        if name in ("field", "Option", "Argument") and not defined:
            is_pure, given = True, [*call.args[:1], *fallbacks(call)]
        elif isinstance(callee, ast.Attribute) and module_named(callee.value, scope.namespace) is None:
            is_pure = name in _PURE_METHODS and self._is_steady(callee.value, scope, is_ordered)
            given = [argument for argument in given if not _is_empty(argument)]
        else:
            is_pure = name in _PURE or bool(defined) or (name in _SETS and not is_ordered)
        is_ordered = is_ordered and name not in _ORDERLESS
        return is_pure and all(self._is_steady(argument, scope, is_ordered) for argument in given)


def _is_empty(node: ast.AST | None) -> bool:
    return (isinstance(node, ast.List) and not node.elts) or (isinstance(node, ast.Dict) and not node.keys)


def _reads_file(call: ast.Call) -> bool:
    """What a file holds is a setting wherever it lies, as beside `__file__`. A path's `open` takes only a mode."""
    if isinstance(call.func, ast.Name):
        return call.func.id == "open"
    has_mode_only = all(getattr(argument, "value", None) in ("r", "rb", "rt") for argument in call.args)
    return last_name(call.func) == "read_text" or (last_name(call.func) == "open" and has_mode_only)


@functools.lru_cache(maxsize=32)
def parse(source: str) -> ast.Module:
    return ast.parse(source)


def _sources(namespace: Namespace) -> Iterator[str]:
    if isinstance(cells := namespace.get("_ih"), list):  # IPython's history.
        yield from cells
    elif isinstance(file := namespace.get("__file__"), str):
        linecache.checkcache(file)
        yield "".join(linecache.getlines(file, dict(namespace)))
    elif namespace.get("__name__") == "__main__" and sys.argv[:1] == ["-c"]:
        yield from sys.orig_argv[-len(sys.argv) :][:1]


def _imported(node: ast.ImportFrom, namespace: Namespace) -> Namespace:
    try:
        name = importlib.util.resolve_name("." * node.level + (node.module or ""), namespace.get("__package__"))
    except ImportError:
        return {}
    return getattr(sys.modules.get(name), "__dict__", {})
