"""Lists what a module's source assigns to each of its variables and attributes, and what it gives to each call."""

import ast
import functools
import re
from collections import defaultdict
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

from ._modules import Namespace

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_CONSTRUCTORS = ("__init__", "__post_init__")
_CHANGERS = {
    *"add append extend insert setdefault __setitem__ sort reverse move_to_end".split(),
    *"pop popitem remove discard clear difference_update intersection_update".split(),
}
_CHANGERS_OF_ARGUMENT = ("shuffle", "heappush", "heappop", "heappushpop", "heapreplace", "insort")
# A variable of the environment with such a word tells of the machine, the run or the user, and not of the results.
_AMBIENT = re.compile(
    r"(^|_)(RANK|WORLD|DEVICE|GPU|CPU|CUDA|WORKER|THREAD|PROC|NODE|POD|HOST|HOSTNAME|ADDR|ADDRESS|PORT|URL|URI|ENDPOINT"
    r"|PROXY|JOB|RUN|PID|SHARD|ATTEMPT|SLURM|PBS|OMPI|RAY|TORCHELASTIC|AWS|SARISSA|USER|HOME|PWD|TMP|TMPDIR|TEMP|CACHE"
    r"|LOG|DEBUG|KEY|SECRET|PASSWORD|CREDENTIAL)S?(_|$)|TOKEN$|^PATH$",
    re.IGNORECASE,
)

# Where a value comes from: an expression, an import, a parameter or a definition. None stands for anywhere.
Origin: TypeAlias = tuple[ast.AST | None, "Scope"]
Call: TypeAlias = tuple[list[ast.expr], list[ast.keyword], "Scope"]
_Conditions: TypeAlias = tuple[ast.AST | None, ...]


@dataclass
class Variable:
    """`is_state` says that running code assigns it, as it does a counter or a model that is loaded on first use."""

    origins: list[Origin] = field(default_factory=list)
    conditions: list[Origin] = field(default_factory=list)
    assignments: int = 0
    is_state: bool = False

    def entries(self) -> tuple[dict[Any, "Variable"], "Variable"]:
        """The origins of each entry of a dict that the source gives under a literal key, and of all others."""
        keyed: dict[Any, list[Origin]] = defaultdict(list)
        rest: list[Origin] = []
        for node, scope in self.origins:
            for key, value in _pairs(node):
                if isinstance(key, ast.Constant):
                    keyed[key.value].append((value, scope))
                else:
                    rest += [(key, scope), (value, scope)] if key else [(value, scope)]
        return {key: Variable(origins + rest, assignments=1) for key, origins in keyed.items()}, Variable(rest)


class Change(NamedTuple):
    """A change to a container, or to one that lies `depth` subscripts within it, of which `key` is the first."""

    container: ast.AST
    depth: int
    key: ast.AST | None
    causes: _Conditions
    scope: "Scope"


class Scope:
    """The variables of a module, a class or a function. Only a module's has the attributes below.

    Attributes:
        attributes: By owner and name. The owner is the class whose method assigns it, "module M", or else empty.
        calls: By the last name of what is called.
        heirs: By a name, those that it is imported as, and the classes that derive from it and have no `__init__`.
        changes: All that its code does to lists, dicts and sets.
        inner: Each scope within it, by its definition.
    """

    def __init__(self, node: ast.AST, parent: "Scope | None", namespace: Namespace) -> None:
        self.node, self.parent, self.namespace = node, parent, namespace
        self.module: Scope = parent.module if parent else self
        self.variables: defaultdict[str, Variable] = defaultdict(Variable)
        self.attributes: defaultdict[tuple[str, str], Variable] = defaultdict(Variable)
        self.calls: defaultdict[str, list[Call]] = defaultdict(list)
        self.heirs: defaultdict[str, list[str]] = defaultdict(list)
        self.changes: list[Change] = []
        self.inner: dict[ast.AST, Scope] = {}
        # The names that it declares global, and as False those that it declares nonlocal.
        self.shared: dict[str, bool] = {}
        self.parameters = [*node.args.posonlyargs, *node.args.args] if isinstance(node, Function) else []
        self.owner = parent.node.name if parent and isinstance(parent.node, ast.ClassDef) else ""

    def find(self, name: str) -> Variable | None:
        if name in self.variables and name not in self.shared:
            return self.variables[name]
        outer = self.module if self.shared.get(name) else self.parent
        while outer and isinstance(outer.node, ast.ClassDef):
            outer = outer.parent
        return outer.find(name) if outer and outer is not self else None

    def default(self, parameter: str) -> Variable:
        """The default of one of this function's parameters."""
        assert isinstance(self.node, Function) and self.parent
        signature = self.node.args
        positional = zip(reversed(self.parameters), reversed(signature.defaults), strict=False)
        pairs = [*positional, *zip(signature.kwonlyargs, signature.kw_defaults, strict=True)]
        return Variable([(value, self.parent) for name, value in pairs if name.arg == parameter and value])

    def options(self, parameter: ast.arg) -> list[Origin]:
        """What click's decorators or typer's annotation give a parameter that the command line leaves out."""
        calls = [part for part in ast.walk(parameter) if isinstance(part, ast.Call)]
        decorators = getattr(self.node, "decorator_list", ())
        calls += [call for call in decorators if isinstance(call, ast.Call) and parameter.arg in _option_names(call)]
        return [(origin, self.parent or self) for call in calls for origin in fallbacks(call)]

    def read(self, node: ast.AST, conditions: _Conditions = ()) -> None:
        if isinstance(node, Function | ast.ClassDef):
            self._define(node, conditions)
            return
        if hasattr(node, "generators") and node not in self.module.inner and not isinstance(self.node, ast.ClassDef):
            inner = self.module.inner[node] = Scope(self.node, self, self.namespace)
            inner.owner = self.owner
            inner.read(node, conditions)  # A comprehension has its own variables.
            return
        if isinstance(node, ast.Global | ast.Nonlocal) and self.parent:
            self.shared |= dict.fromkeys(node.names, isinstance(node, ast.Global))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                self._bind(ast.Name(alias.asname or alias.name.partition(".")[0]), node, conditions)
                self.module.heirs[alias.name] += [alias.asname] if alias.asname else []
        elif isinstance(node, ast.Assign):
            for target in node.targets:
                self._bind(target, node.value, conditions)
        elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
            self._bind(node.target, node.value, conditions)
        elif isinstance(node, ast.AugAssign):
            is_text = isinstance(node.value, ast.JoinedStr) or isinstance(getattr(node.value, "value", None), str)
            self._bind(node.target, node.value if is_text else None, conditions)
        elif isinstance(node, ast.For | ast.AsyncFor | ast.comprehension):
            has_try = any(isinstance(step, ast.Try) for step in getattr(node, "body", ()))
            counts_tries = has_try and isinstance(node.iter, ast.Call) and last_name(node.iter.func) == "range"
            self._bind(node.target, None if counts_tries else node.iter, conditions)
        elif isinstance(node, ast.withitem) and node.optional_vars:
            self._bind(node.optional_vars, node.context_expr, conditions)
        elif isinstance(node, ast.MatchAs) and node.name:
            self._bind(ast.Name(node.name), None, conditions)
        elif isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) and node.value:
            self._bind(ast.Name("return"), node.value, conditions)
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Del):
            self._change(node.value, node.slice, [], conditions)
        elif isinstance(node, ast.Call):
            self._note_call(node)
            if (name := last_name(node.func)) in _CHANGERS_OF_ARGUMENT and node.args:
                self._change(node.args[0], None, [None], conditions)
            elif name == "update" and isinstance(node.func, ast.Attribute):
                for key, value in [pair for part in [*node.args, *node.keywords] for pair in _pairs(part)]:
                    self._change(node.func.value, key, [value], conditions)
            elif name in _CHANGERS and isinstance(node.func, ast.Attribute):
                key = node.args[0] if name in ("pop", "setdefault") and node.args else None
                self._change(node.func.value, key, [*node.args, *node.keywords], conditions)
        if isinstance(node, ast.If | ast.While | ast.Match | ast.ExceptHandler):
            conditions = (*conditions, getattr(node, "test", getattr(node, "subject", None)))
        for child in ast.iter_child_nodes(node):
            self.read(child, conditions)

    def _define(self, node: Function | ast.ClassDef, conditions: _Conditions) -> None:
        inner = self.module.inner[node] = Scope(node, self, self.namespace)
        if not isinstance(node, ast.Lambda):
            self._bind(ast.Name(node.name), node, conditions)
        if not isinstance(node, ast.ClassDef):
            others = [*node.args.kwonlyargs, node.args.vararg, node.args.kwarg]
            for parameter in filter(None, [*inner.parameters, *others]):
                inner._bind(ast.Name(parameter.arg), parameter, ())
        for step in node.body if isinstance(node.body, list) else [ast.Return(node.body)]:
            inner.read(step)
        if isinstance(node, ast.ClassDef) and "__init__" not in inner.variables:
            for base in node.bases:
                self.module.heirs[last_name(base)].append(node.name)

    def _note_call(self, call: ast.Call) -> None:
        name, arguments = last_name(call.func), call.args
        given = {keyword.arg: keyword.value for keyword in call.keywords}
        if name in ("partial", "partialmethod", "submit") and arguments:
            name, arguments = last_name(arguments[0]), arguments[1:]
        elif "target" in given and isinstance(given.get("args"), ast.Tuple):  # It is a thread or a process.
            name, arguments = last_name(given["target"]), getattr(given["args"], "elts", [])
        callees = [self.owner if name == "cls" else name]
        if name == "__init__" and isinstance(call.func, ast.Attribute):
            if isinstance(call.func.value, ast.Call):  # It is super().
                callees = [last_name(base) for base in getattr(self.parent and self.parent.node, "bases", ())]
            else:
                callees, arguments = [last_name(call.func.value)], arguments[1:]
        elif name == "remote" and isinstance(call.func, ast.Attribute):  # It is a task of Ray.
            callees = [last_name(call.func.value)]
        for callee in callees:
            self.module.calls[callee].append((arguments, call.keywords, self))
        if name == "add_argument" and "default" in given:
            for attribute in _option_names(call):
                self.module.attributes["", attribute].origins += [(origin, self) for origin in fallbacks(call)]

    def _bind(self, target: ast.AST, origin: ast.AST | None, conditions: _Conditions) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            items = origin.elts if isinstance(origin, ast.Tuple) else []
            for position, part in enumerate(target.elts):
                self._bind(part, items[position] if len(items) == len(target.elts) else origin, conditions)
            return
        if isinstance(target, ast.Subscript):
            self._change(target.value, target.slice, [origin], conditions)
            return
        target = target.value if isinstance(target, ast.Starred) else target
        if isinstance(target, ast.Name):
            variable = self.variables[target.id]
        elif isinstance(target, ast.Attribute):
            is_own = self.is_self(target.value)
            module = module_named(target.value, self.namespace)
            owner = self.owner if is_own else f"module {module.__name__}" if module else ""
            variable = self.module.attributes[owner, target.attr]
            variable.is_state |= bool(self.parent) and not self.constructs(target)
        else:
            return
        variable.origins.append((origin, self))
        variable.conditions += [(condition, self) for condition in conditions]
        variable.assignments += 1

    def _change(self, target: ast.AST, key: ast.AST | None, given: list[ast.AST | None], tests: _Conditions) -> None:
        depth, causes = 0, (*given, *tests, *filter(None, [key]))
        while isinstance(target, ast.Subscript):
            key, target, depth = target.slice, target.value, depth + 1
        self.module.changes.append(Change(target, depth, key, causes, self))
        if isinstance(target, ast.Name) and target.id in self.variables:
            self.variables[target.id].origins.append((filling(key, causes), self))

    def is_self(self, node: ast.AST) -> bool:
        return bool(self.owner and self.parameters) and last_name(node) == self.parameters[0].arg

    def constructs(self, node: ast.AST) -> bool:
        """Whether it is an attribute of the object that this function makes."""
        is_constructor = getattr(self.node, "name", "") in _CONSTRUCTORS
        return is_constructor and isinstance(node, ast.Attribute) and self.is_self(node.value)

    def mark_state(self) -> None:
        for scope in self.inner.values():
            for name in scope.shared.keys() & scope.variables.keys():
                (scope.find(name) or self.variables[name]).is_state = True


@functools.lru_cache(maxsize=32)
def parse(source: str) -> ast.Module:
    return ast.parse(source)


def _pairs(node: ast.AST | None) -> list[tuple[ast.AST | None, ast.AST | None]]:
    """The keys and values that an expression gives a dict. What it does not spell out has no key."""
    if isinstance(node, ast.Dict):
        return list(zip(node.keys, node.values, strict=True))
    if isinstance(node, ast.keyword):
        return [(ast.Constant(node.arg) if node.arg else None, node.value)]
    if isinstance(node, ast.Call) and last_name(node.func) == "dict":
        return [pair for part in [*node.args, *node.keywords] for pair in _pairs(part)]
    return [(None, node)]


def filling(key: ast.AST | None, causes: _Conditions) -> ast.expr:
    """An origin for what is put into a container. Under a literal key, it leaves the other entries as they are."""
    parts = ast.Tuple(list(causes))  # type: ignore[arg-type]
    return ast.Dict([key], [parts]) if isinstance(key, ast.Constant) else parts


def setting_in_environment(node: ast.AST) -> str | None:
    """The name that `os.environ[name]`, `os.environ.get(name)` or `os.getenv(name)` reads, unless it is ambient."""
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load) and last_name(node.value) == "environ":
        return _unless_ambient(node.slice)
    if isinstance(node, ast.Call) and node.args and last_name(node.func) in ("get", "getenv"):
        return _unless_ambient(node.args[0]) if ast.unparse(node.func).endswith(("environ.get", "getenv")) else None
    return None


def _unless_ambient(node: ast.AST) -> str | None:
    name = getattr(node, "value", None)
    return name if isinstance(name, str) and not is_ambient(name) else None


def is_ambient(name: str) -> bool:
    return bool(_AMBIENT.search(name))


def _option_names(call: ast.Call) -> list[str]:
    options = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg == "dest")]
    return [str(getattr(option, "value", "")).partition("/")[0].lstrip("-").replace("-", "_") for option in options]


def fallbacks(call: ast.Call) -> list[ast.AST | None]:
    """Where the option or the field that a call declares has its value from, if it is given none."""
    keywords = [word for word in call.keywords if word.arg in ("default", "default_factory", "factory", "envvar")]
    keywords = [word for word in keywords if word.arg != "envvar" or not _unless_ambient(word.value)]
    return [_fallback(word.value, word.arg == "default") for word in keywords]


def _fallback(node: ast.expr, is_value: bool) -> ast.AST | None:
    if isinstance(node, ast.Lambda):
        return node.body if isinstance(node.body, ast.List | ast.Dict | ast.Set) else None
    return node if is_value or last_name(node) in ("list", "dict", "set") else None


def last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def module_named(node: ast.AST, namespace: Namespace) -> ModuleType | None:
    if isinstance(node, ast.Attribute):
        namespace = getattr(module_named(node.value, namespace), "__dict__", {})
    found = namespace.get(last_name(node))
    return found if issubclass(type(found), ModuleType) else None
