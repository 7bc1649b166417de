"""Reads from a program's source which of its variables are settings, and so have the same value in every run.

A setting is made of literals, the command line, the environment and files. Whatever else a value may come from, such as
the clock or a library, could differ when the same script is run again. Nothing here runs the user's code.
"""

import ast
import builtins
import contextlib
import importlib.util
import linecache
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ._modules import Namespace, is_own
from ._scopes import (
    Call,
    Function,
    Origin,
    Scope,
    Variable,
    fallbacks,
    filling,
    last_name,
    module_named,
    parse,
    setting_in_environment,
)

# Their results depend on their arguments alone. Those of the first kind do not depend on the order of a set either.
_ORDERLESS = {"sorted", "len", "min", "max", "any", "all"}
_PURE = _ORDERLESS | {
    *"bool int float complex str bytes tuple list dict range abs round sum pow zip enumerate vars".split(),
    *"compile escape dedent join sqrt log exp float32 float64 Path Decimal Fraction date datetime timedelta".split(),
    *"Namespace SimpleNamespace open load loads safe_load reader DictReader map filter reversed".split(),
    *"OrderedDict Counter MappingProxyType deepcopy".split(),
}
_PURE_METHODS = {
    *"get items keys values read read_text format join split splitlines strip lstrip rstrip".split(),
    *"lower upper casefold replace encode decode startswith endswith removeprefix removesuffix".split(),
    *"readlines copy fromkeys union difference intersection tolist to_list to_dict".split(),
}
_GETTERS = ("get", "setdefault", "values", "items")
_SETS = ("set", "frozenset")
_MODULES_OF_CONSTANTS = ("math", "re", "string", "yaml")
PARSERS = ("parse_args", "parse_known_args")
_DEPTH_MAX = 48

# These say where and as whom a function runs. They differ between the processes of one job, wherever they come from.
_CIRCUMSTANCE = re.compile(
    r"_*((num_)?(device|gpu|worker|thread)s?(_ids?)?|(local_|global_|node_)?rank|world_size"
    r"|(\w+_)?(api_key|password|secret)|(access|api|auth|hf)_token)",
    re.IGNORECASE,
)
_HARDWARE = re.compile(r"\b(cuda|[cgthnx]pu|mps|xla|auto|meta)\d*\b|^(None|[\W\d]*)$", re.IGNORECASE)


def may_be_circumstance(name: object) -> bool:
    return isinstance(name, str) and bool(_CIRCUMSTANCE.fullmatch(name))


class Origins:
    """Answers for one fingerprint, and reads each module once. `callers` are the modules that have led to the call."""

    def __init__(self, callers: Iterable[Namespace]) -> None:
        self._scopes: dict[int, Scope] = {}
        self._callers = list(callers)
        self._verdicts: dict[tuple[ast.AST, bool], bool] = {}
        self._depth = 0
        # The names of the functions that a backfill runs. What they change is a cache or a counter.
        self.running: set[str] = set()

    def module(self, namespace: Namespace) -> Scope:
        if id(namespace) not in self._scopes:
            scope = self._scopes[id(namespace)] = Scope(ast.Module([], []), None, namespace)
            for source in _texts(namespace):
                # In a notebook, the last cell to assign a variable decides.
                earlier, scope.variables = scope.variables, defaultdict(Variable)
                with contextlib.suppress(SyntaxError, ValueError, RecursionError):
                    scope.read(parse(source))
                scope.variables = defaultdict(Variable, {**earlier, **scope.variables})
            scope.mark_state()
        return self._scopes[id(namespace)]

    def modules(self, namespace: Namespace) -> list[Scope]:
        return list(dict.fromkeys(map(self.module, [namespace, *self._callers])))

    def attribute(self, namespace: Namespace, owners: Iterable[str], name: str) -> list[Variable]:
        """Each assignment to an attribute of this name, of these owners as `Scope.attributes` has them."""
        keys = [(owner, name) for owner in owners]
        return [found for module in self.modules(namespace) for key in keys if (found := module.attributes.get(key))]

    def member(self, namespace: Namespace, owner: str, name: str) -> list[Variable]:
        """What the body of a class assigns to a name."""
        bodies = [body for kind, body in _classes([self.module(namespace)]) if kind.name == owner]
        return [body.variables[name] for body in bodies if name in body.variables]

    def arguments(self, namespace: Namespace, callee: str, position: int | None, name: str | None) -> Variable:
        """What the calls of a function or a class give for one parameter."""
        given = Variable()
        for arguments, keywords, scope in self.calls(namespace, callee):
            found = [keyword.value for keyword in keywords if keyword.arg in (name, None)]
            if position is not None and position >= 0:
                is_spread = any(isinstance(argument, ast.Starred) for argument in arguments[: position + 1])
                found += arguments if is_spread else arguments[position : position + 1]
            given.origins += [(argument, scope) for argument in found]
        return given

    def calls(self, namespace: Namespace, callee: str) -> list[Call]:
        """They include the calls under another name, and those of the classes that inherit a constructor."""
        modules, names = self.modules(namespace), [callee]
        for name in names:
            names += [heir for module in modules for heir in module.heirs.get(name, ()) if heir not in names]
        return [call for module in modules for name in names for call in module.calls.get(name, ())]

    def is_circumstance(self, name: str, variables: list[Variable]) -> bool:
        """Only literals show that a name means something else, as in `rank = 8` or `DEVICES = ["phone"]`."""
        if not may_be_circumstance(name):
            return False
        try:
            values = [ast.literal_eval(node) for node, _ in self.sources(variables)]  # type: ignore[arg-type]
        except (ValueError, TypeError):
            return True
        if name.strip("_").lower() == "rank":
            return not values or not all(type(value) is int and value > 0 for value in values)
        is_device = name.strip("_").lower() in ("device", "devices")
        return not (is_device and values) or any(_HARDWARE.search(str(value)) for value in values)

    def behind(self, node: ast.AST | None, scope: Scope) -> list[Variable]:
        """The variables whose value an expression only passes on."""
        if isinstance(node, ast.arg):
            return [self._parameter(node, scope)]
        if isinstance(node, ast.Name):
            return list(filter(None, [self.variable(scope, node.id)]))
        if isinstance(node, ast.Call) and (callee := self.definition(node.func, scope)):
            return [callee.variables["return"]] if isinstance(callee.node, Function) else []
        if isinstance(node, ast.Attribute) and (module := module_named(node.value, scope.namespace)):
            is_readable = is_own(vars(module), scope.namespace)
            return self.behind(ast.Name(node.attr), self.module(vars(module))) if is_readable else []
        return self._assigned(node, scope) if isinstance(node, ast.Attribute) else []

    def sources(self, variables: list[Variable]) -> list[Origin]:
        """The expressions that make the value of these variables, through whichever names it has come."""
        found: list[Origin] = []
        seen, queue = set(), list(variables)
        for variable in queue:
            for node, scope in variable.origins:
                if node not in seen:
                    seen.add(node)
                    behind = self.behind(node, scope)
                    # An attribute may also be a field or an option, which is given and not assigned.
                    is_given = isinstance(node, ast.Attribute) and not scope.is_self(node.value)
                    if is_given or not any(variable.origins for variable in behind):
                        found.append((node, scope))
                    elif all(map(self.is_fixed, behind)):
                        queue += behind
                    else:
                        found.append((None, scope))
        return found

    def _aliases(self, origins: list[Origin], depth: int) -> dict[ast.AST | None, int]:
        """The expressions that may give the same container, or hold it at some depth."""
        found: dict[ast.AST | None, int] = {}
        queue: list[tuple[Any, Scope, int]] = [(*origin, depth) for origin in origins]
        for node, scope, depth in queue:
            if node in found or not isinstance(node, ast.expr | ast.arg) or type(node) is ast.Constant:
                continue
            found[node] = depth
            behind = self.behind(node, scope) + (self.field(node.attr, scope) if type(node) is ast.Attribute else [])
            queue += [(*origin, depth) for variable in behind for origin in variable.origins]
            if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
                queue.append((node.value, scope, depth + 1))
            elif isinstance(node, ast.Attribute) and not behind:
                queue.append((node.value, scope, depth + 1))
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _GETTERS:
                queue.append((node.func.value, scope, depth + 1))
            elif isinstance(node, ast.IfExp | ast.BoolOp):
                queue += [(part, scope, depth) for part in ast.iter_child_nodes(node)]
            elif depth and isinstance(node, ast.Dict | ast.List | ast.Tuple):
                queue += [(part, scope, depth - 1) for part in ast.iter_child_nodes(node)]
        return found

    def field(self, name: str, scope: Scope) -> list[Variable]:
        """What is given for the fields of this name, as of a dataclass."""
        found = []
        for kind, _ in _classes(self.modules(scope.namespace)):
            fields = [last_name(step.target) for step in kind.body if isinstance(step, ast.AnnAssign)]
            if name in fields:
                found.append(self.arguments(scope.namespace, kind.name, fields.index(name), name))
        return found

    def environment(self, functions: list[Function], namespace: Namespace) -> list[str]:
        """The settings that functions read from the environment as they run."""
        read = {setting_in_environment(part) for function in functions for part in ast.walk(function)}
        names = sorted(name for name in read if name and name in os.environ and self._keeps(name, namespace))
        return [f"{name}={os.environ[name]}" for name in names]

    def _keeps(self, name: str, namespace: Namespace) -> bool:
        """Whether the program leaves a variable of the environment alone, or gives it a setting before a backfill."""
        changes = [one for module in self.modules(namespace) for one in module.changes]
        return all(
            not self._is_running(one.scope) and all(self._is_steady(cause, one.scope, True) for cause in one.causes)
            for one in changes
            if last_name(one.container) == "environ" and getattr(one.key, "value", None) == name
        )

    def _is_running(self, scope: Scope) -> bool:
        return isinstance(scope.node, Function) and getattr(scope.node, "name", "<lambda>") in self.running

    def contents(self, variables: list[Variable]) -> Variable:
        """All that a container is made of or changed by. A running function could put anything into it."""
        origins = [origin for variable in variables for origin in variable.origins]
        same, within = self._aliases(origins, 0), self._aliases(origins, _DEPTH_MAX)
        found = self.sources(variables)
        for node, scope in list(found):
            # The entries of `vars(args)` have the defaults of its options.
            if isinstance(node, ast.Call) and last_name(node.func) == "vars":
                found += [
                    (filling(ast.Constant(name), (default,)), home)
                    for module in self.modules(scope.namespace)
                    for (owner, name), option in module.attributes.items()
                    for default, home in (() if owner else option.origins)
                ]
        for container, depth, key, causes, scope in [one for top in self._scopes.values() for one in top.changes]:
            changed = self._aliases([(container, scope)], depth)
            if shared := changed.keys() & within.keys():
                # The key is one of this container only if neither lies within the other.
                is_same = all(changed[node] == depth and same.get(node) == 0 for node in shared)
                causes = (None,) if self._is_running(scope) and not scope.constructs(container) else causes
                found.append((filling(key if is_same else None, causes), scope))
        return Variable(found)

    def holds_setting(self, variable: Variable, value: Any) -> bool:
        """A parameter that some call gives this very literal has it from there, whatever other calls give."""
        given = variable
        if len(variable.origins) == 1 and isinstance(parameter := variable.origins[0][0], ast.arg):
            given = self._parameter(parameter, variable.origins[0][1])
        literals = [node.value for node, _ in given.origins if isinstance(node, ast.Constant) and not given.assignments]
        is_literal = any(type(literal) is type(value) and literal == value for literal in literals)
        return is_literal or self.is_setting(variable, type(value) not in (set, frozenset))

    def is_fixed(self, variable: Variable) -> bool:
        """Whether the same assignment is the last in every run, whatever it assigns."""
        tests = [(node.test, scope) for node, scope in variable.origins if isinstance(node, ast.IfExp)]
        conditions = variable.conditions if variable.assignments > 1 else []
        return not variable.is_state and all(self._is_steady(*test, True) for test in [*tests, *conditions])

    def is_setting(self, variable: Variable, is_ordered: bool = True) -> bool:
        """The order of a set differs between processes, so only a value that has no order may be made of one."""
        # An empty container is there to be filled, so it takes the source to show with what.
        origins = [origin for origin in variable.origins if not _is_empty(origin[0])] or variable.origins
        return self.is_fixed(variable) and all(self._is_steady(*origin, is_ordered) for origin in origins)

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
        if may_be_circumstance(last_name(node)) and self.is_circumstance(last_name(node), [Variable([(node, scope)])]):
            return False
        if name := setting_in_environment(node):
            defaults = getattr(node, "args", ())
            return self._keeps(name, scope.namespace) and all(self._is_steady(d, scope, is_ordered) for d in defaults)
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
            keyed, _ = Variable(self.sources([Variable([(node.value, scope)])])).entries()
            if node.slice.value in keyed and not may_be_circumstance(last_name(node.value)):
                return self.is_setting(keyed[node.slice.value], is_ordered)
        if isinstance(node, ast.arg):
            return self._passes_setting(node, scope, is_ordered)
        if isinstance(node, ast.Name):
            is_builtin = node.id not in scope.namespace and not scope.find(node.id) and hasattr(builtins, node.id)
            return is_builtin or node.id == "__name__" or self._passes_setting(node, scope, is_ordered)
        if isinstance(node, ast.Attribute):
            return self._is_steady_attribute(node, scope, is_ordered)
        if isinstance(node, ast.Call):
            return self._is_steady_call(node, scope, is_ordered)
        if isinstance(node, ast.Import | ast.ImportFrom) or (is_ordered and _is_set(node)):
            return False
        scope = scope.module.inner.get(node, scope)
        parts = node.elts if isinstance(node, ast.Tuple) else ast.iter_child_nodes(node)  # A filling may hold None.
        return not _is_empty(node) and all(self._is_steady(part, scope, is_ordered) for part in parts)

    def _passes_setting(self, node: ast.AST, scope: Scope, is_ordered: bool) -> bool:
        variables = self.behind(node, scope)
        return bool(variables) and all(self.is_setting(variable, is_ordered) for variable in variables)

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
            for arguments, keywords, caller in self.calls(scope.namespace, callee):
                given.origins += [(argument, caller) for argument in [*arguments, *keywords]]
        return given

    def _is_steady_attribute(self, node: ast.Attribute, scope: Scope, is_ordered: bool) -> bool:
        if (module := module_named(node.value, scope.namespace)) is not None:
            if module is sys:
                return node.attr == "argv"
            if not is_own(vars(module), scope.namespace):
                return vars(module).get("__name__") in _MODULES_OF_CONSTANTS
            return self._passes_setting(node, scope, is_ordered)
        assigned = self._assigned(node, scope)
        if any(isinstance(origin, Function) for variable in assigned for origin, _ in variable.origins):
            return False  # A property can give anything.
        is_assigned_settings = all(self.is_setting(variable, is_ordered) for variable in assigned)
        return is_assigned_settings and self._is_steady(node.value, scope, is_ordered)

    def _assigned(self, node: ast.Attribute, scope: Scope) -> list[Variable]:
        # A class that has `self.model` says nothing of `args.model`.
        modules = [] if self._is_given(node.value, scope, set()) else self.modules(scope.namespace)
        owners = ["", *(owner for module in modules for owner, _ in module.attributes)]
        members = [body.variables[node.attr] for _, body in _classes(modules) if node.attr in body.variables]
        return self.attribute(scope.namespace, dict.fromkeys(owners), node.attr) + members

    def _is_given(self, node: ast.AST | None, scope: Scope, seen: set[ast.AST | None]) -> bool:
        """Whether it comes from the command line or from a framework, and so is of no class of the user's."""
        if node in seen or (isinstance(node, ast.Call) and last_name(node.func) in PARSERS):
            return True
        seen.add(node)
        if isinstance(node, ast.Attribute):
            return self._is_given(node.value, scope, seen)
        is_self = isinstance(node, ast.arg) and scope.owner and node in scope.parameters[:1]
        variables = [] if is_self or len(seen) > _DEPTH_MAX else self.behind(node, scope)
        return bool(variables) and all(self._is_given(*origin, seen) for origin in variables[0].origins)

    def definition(self, node: ast.AST, scope: Scope) -> Scope | None:
        """The user's function or class that `name`, `module.name` or `Class.name` stands for."""
        variable = None
        if isinstance(node, ast.Name):
            variable = self.variable(scope, scope.owner if node.id == "cls" else node.id)
        elif isinstance(node, ast.Attribute) and module_named(node.value, scope.namespace):
            variable = next(iter(self.behind(node, scope)), None)
        elif isinstance(node, ast.Attribute) and (owner := self.definition(node.value, scope)):
            variable = owner.variables.get(node.attr)
        found, home = variable.origins[-1] if variable and variable.origins else (None, scope)
        return home.module.inner[found] if isinstance(found, ast.FunctionDef | ast.ClassDef) else None

    def _is_steady_call(self, call: ast.Call, scope: Scope, is_ordered: bool) -> bool:
        name, callee = last_name(call.func), call.func
        defined = self.definition(callee, scope)
        if name in PARSERS or (not defined and _reads_file(call)):
            return True
        if defined and isinstance(defined.node, ast.FunctionDef):
            return self.is_setting(defined.variables["return"], is_ordered)
        given: list[ast.AST | None] = [*call.args, *call.keywords]
        if name in ("field", "Field", "Option", "Argument") and not defined:
            is_pure, given = True, [*call.args[:1], *fallbacks(call)]
        elif isinstance(callee, ast.Attribute) and module_named(callee.value, scope.namespace) is None:
            is_pure = name in _PURE_METHODS and self._is_steady(callee.value, scope, is_ordered)
            given = [argument for argument in given if not _is_empty(argument)]
        else:
            is_pure = name in _PURE or bool(defined) or (name in _SETS and not is_ordered)
        has_ties = any(keyword.arg == "key" for keyword in call.keywords)  # They keep the order that they had.
        is_ordered = is_ordered and (name not in _ORDERLESS or has_ties)
        return is_pure and all(self._is_steady(argument, scope, is_ordered) for argument in given)


def _classes(modules: list[Scope]) -> list[tuple[ast.ClassDef, Scope]]:
    return [(node, body) for one in modules for node, body in one.inner.items() if isinstance(node, ast.ClassDef)]


def _is_set(node: ast.AST) -> bool:
    """An operator makes one of a dict's views, as in `a.keys() & b.keys()`."""
    operands = (node.left, node.right) if isinstance(node, ast.BinOp) else ()
    has_view = any(isinstance(one, ast.Call) and last_name(one.func) in ("keys", "items") for one in operands)
    return has_view or isinstance(node, ast.Set | ast.SetComp)


def _is_empty(node: ast.AST | None) -> bool:
    if isinstance(node, ast.Call) and not node.args and not node.keywords:
        return last_name(node.func) in ("list", "dict", "set", "OrderedDict", "Counter")
    return (isinstance(node, ast.List) and not node.elts) or (isinstance(node, ast.Dict) and not node.keys)


def _reads_file(call: ast.Call) -> bool:
    """What a file holds is a setting wherever it lies, as beside `__file__`. A path's `open` takes only a mode."""
    if isinstance(call.func, ast.Name):
        return call.func.id == "open"
    has_mode_only = all(getattr(argument, "value", None) in ("r", "rb", "rt") for argument in call.args)
    name = last_name(call.func)
    is_corpus = name == "words" and last_name(getattr(call.func, "value", call)) == "stopwords"  # It is NLTK's.
    return is_corpus or name in ("read_text", "read_bytes", "read_csv") or (name == "open" and has_mode_only)


def _texts(namespace: Namespace) -> Iterator[str]:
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
