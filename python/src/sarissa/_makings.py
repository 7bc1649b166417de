"""Knows a library's object by the calls that made it: by their names, and the values of the settings that they got."""

import argparse
import ast
import builtins
import functools
import os
import re
import sys
from types import BuiltinFunctionType, FrameType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, TypeAlias

from ._configs import Configs, is_omegaconf, key_read
from ._modules import is_library
from ._origins import PARSERS, Origins, may_be_circumstance
from ._plain import DICTS, attributes_of, declared_fields, package_of, pydantic_fields, spelling
from ._scopes import Function, Origin, Scope, Variable, is_ambient, last_name, module_named, setting_in_environment

# The objects of these packages serve a run, and do not decide its results.
_SERVICES = {
    *"sarissa logging loguru structlog tqdm rich wandb mlflow tensorboardX prometheus_client".split(),
    *"threading _thread multiprocessing concurrent asyncio queue _queue filelock socket io _io tempfile _csv".split(),
}
_MOVES = ("to", "cuda", "cpu", "xpu", "to_device", "share_memory")
_PLACEMENT = re.compile(
    r"(^|_)(auth|headers|proxies|providers|verbose|timeout|retries|offload|max_memory|local_files_only"
    r"|download_root|api_base|region|use_cuda)(_|$)",
    re.IGNORECASE,
)
# These have a word of the environment's, and yet decide the results.
_NO_PLACEMENT = re.compile(
    r"path|temp|(?!(local|global|node)_)\w+_rank|(bos|eos|pad|unk|sep|cls|mask)_token", re.IGNORECASE
)
_PLACE = re.compile(
    r"(cuda|[cgtx]pu|mps|xla)(:\d+)?|(https?|wss?|grpc\S*|tcp|ray|redis|postgres\w*|mongodb\S*)://.*"
    r"|(localhost|\d+(\.\d+){3}):\d+"
)
# Only a keyword says that a library writes there. A model may well be loaded from a variable `output_dir`.
_OUTPUT = re.compile(r"(out|output|save)_(dir|path|folder)|local_dir")
_UNKNOWN: Any = object()
_DEPTH_MAX = 48
_STEPS_MAX = 10_000

# For each parameter of the user's functions that are being followed, what their call gave it.
_Bound: TypeAlias = dict[ast.AST, list[Origin]]


def is_placement(name: object) -> bool:
    """Whether an argument of this name says where or as whom a function runs."""
    if not isinstance(name, str) or _NO_PLACEMENT.fullmatch(name) or name == "rank":
        return False
    return may_be_circumstance(name) or is_ambient(name) or bool(_PLACEMENT.search(name))


def _is_service(value: Any) -> bool:
    parts = [value] if type(value) is FunctionType else type(value).__mro__
    return any(package_of(part) in _SERVICES for part in parts)


def is_made(value: Any) -> bool:
    """Whether it is an object whose contents cannot be read, as those of a plain value or a configuration can."""
    kind = type(value)
    is_readable = issubclass(kind, (type, ModuleType, functools.partial, argparse.Namespace, SimpleNamespace, *DICTS))
    if is_readable or vars(builtins).get(kind.__name__) is kind or is_omegaconf(value):
        return False
    return spelling(value) is None and not _is_service(value)


def extends_library(kind: type) -> bool:
    modules = [
        sys.modules.get(base.__module__) for base in kind.__mro__ if package_of(base) not in sys.stdlib_module_names
    ]
    return not declared_fields(kind) and any(is_library(vars(module)) for module in modules[1:] if module)


class Makings:
    """Answers for one fingerprint. `frames` are the user's that have led to the call, from the innermost."""

    def __init__(self, origins: Origins, frames: list[FrameType]) -> None:
        self._origins, self._configs, self._frames = origins, Configs(origins), frames
        self._path: list[ast.AST] = []
        self._steps = 0
        self._has_call = False

    def text(self, variables: list[Variable]) -> str:
        """It is empty unless calls make the value of these variables, before the backfill and in every run."""
        for variable in variables:
            are_calls = all(isinstance(node, ast.Call) for node, _ in variable.origins)
            if variable.is_state or not (are_calls or self._origins.is_fixed(variable)):
                return ""
        self._steps, self._has_call = 0, False
        text = self._variables(variables, {})
        return text if self._has_call else ""

    def holders(self, function: Any) -> list[Variable]:
        """The callers' variables that hold a backfill's function or its object, or else the argument that gives it."""
        owner = function.__self__ if type(function) in (MethodType, BuiltinFunctionType) else function
        places = [(self._scope(frame), frame.f_locals) for frame in self._frames]
        namespaces = [frame.f_globals for frame in self._frames]
        values = [value for names in [*namespaces, *(names for _, names in places)] for value in list(names.values())]
        namespaces += [vars(value) for value in values if type(value) is ModuleType and not is_library(vars(value))]
        for scope, names in [*places, *((None, namespace) for namespace in namespaces)]:
            for name in [name for name, value in list(names.items()) if value is owner or value is function]:
                if variable := self._origins.variable(scope or self._origins.module(names), name):
                    return [variable]
        return [Variable(self._handed_over(self._frames[0]))] if self._frames else []

    def _handed_over(self, frame: FrameType) -> list[Origin]:
        found: list[Origin] = []
        calls = self._origins.module(frame.f_globals).calls
        for arguments, keywords, scope in [*calls.get("backfill", ()), *calls.get("refresh", ())]:
            given = [*arguments[1:2], *(keyword.value for keyword in keywords if keyword.arg == "fn")]
            given += [value for first in arguments[:1] if isinstance(first, ast.Dict) for value in first.values]
            found += [(node, scope) for node in given]
        # A call may span lines, and its frame is at the first of them.
        later = [(node, scope) for node, scope in found if getattr(node, "lineno", 0) >= frame.f_lineno]
        return sorted(later, key=lambda origin: getattr(origin[0], "lineno", 0))[:1]

    def _scope(self, frame: FrameType) -> Scope:
        module, code = self._origins.module(frame.f_globals), frame.f_code
        for node, scope in reversed(module.inner.items()):
            if isinstance(node, Function) and getattr(node, "name", "<lambda>") == code.co_name:
                if min(part.lineno for part in [node, *getattr(node, "decorator_list", ())]) == code.co_firstlineno:
                    return scope
        return module

    def _variables(self, variables: list[Variable], bound: _Bound) -> str:
        """Of several assignments all count, with the settings that choose among them."""
        texts = [self._expression(*origin, bound) for variable in variables for origin in self._assigned(variable)]
        texts = list(dict.fromkeys(filter(None, texts)))
        if len(texts) > 1:
            tests = [test for variable in variables for test in variable.conditions if self._is_steady(*test)]
            texts += [self._expression(*test, bound) for test in tests]
        return "|".join(texts)

    def _assigned(self, variable: Variable) -> list[Origin]:
        """In `m = m.eval()` the first assignment stands for all, or else every order of them would be spelled out."""
        is_within = any(node in self._path for node, _ in variable.origins)
        return variable.origins[:1] if is_within else variable.origins

    def _is_steady(self, node: ast.AST | None, scope: Scope, is_ordered: bool = True) -> bool:
        return self._origins.is_setting(Variable([(node, scope)]), is_ordered)

    def _expression(self, node: ast.AST | None, scope: Scope, bound: _Bound) -> str:
        self._steps += 1
        if node is None or node in self._path or len(self._path) > _DEPTH_MAX or self._steps > _STEPS_MAX:
            return ""
        self._path.append(node)
        text = self._spell(node, scope, bound)
        self._path.pop()
        return text

    def _spell(self, node: ast.AST, scope: Scope, bound: _Bound) -> str:
        access, name = key_read(node), last_name(node)
        if not isinstance(node, ast.expr | ast.arg | ast.keyword | ast.comprehension) or name.startswith("__"):
            return type(node).__name__ if isinstance(node, ast.operator | ast.unaryop | ast.cmpop) else ""
        value = self._value(node, scope, bound)
        if is_placement(access[1] if access else getattr(node, "arg", name)) and not self._is_object(
            node, scope, value
        ):
            return ""
        if (read := setting_in_environment(node)) and self._is_steady(node, scope):
            defaults = [self._expression(default, scope, bound) for default in getattr(node, "args", ())[1:]]
            return _plain(os.environ[read]) if read in os.environ else "".join(defaults)
        if _is_service(value) or (name == "rank" and not self._is_steady(node, scope)):
            return ""
        if (text := self._setting(node, scope, bound, value)) is not None:
            # A variable that is assigned again may have had another value at the call.
            earlier = [one for one in self._origins.behind(node, scope) if one.assignments > 1]
            return text + (self._variables(earlier, bound) if text and isinstance(node, ast.Name) else "")
        if entry := self._entry(node, scope):
            return self._variables(entry, bound)
        if isinstance(node, ast.Call):
            return self._call(node, scope, bound)
        if isinstance(node, ast.Name | ast.arg | ast.Attribute):
            return self._named(node, scope, bound)
        if isinstance(node, ast.keyword):
            text = "" if _OUTPUT.fullmatch(node.arg or "") else self._expression(node.value, scope, bound)
            return f"{node.arg}={text}" if node.arg and text else text
        if isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
            kept = [pair for pair in pairs if not is_placement(getattr(pair[0], "value", None))]
            return self._listed([part for pair in kept for part in pair], scope, bound)
        parts = node.elts if isinstance(node, ast.Tuple) else list(ast.iter_child_nodes(node))
        return self._listed(list(parts), scope.module.inner.get(node, scope), bound)

    def _entry(self, node: ast.AST, scope: Scope) -> list[Variable]:
        """What the source gives the one entry or field that is read, of a dict or an object that is gone."""
        holder, key = _access(node) or (None, "")
        sources = self._origins.sources([Variable([(holder, scope)])])
        if not isinstance(node, ast.Attribute):
            keyed, _ = Variable(sources).entries()
            return [keyed[key]] if key in keyed else []
        are_own = [isinstance(one, ast.Call) and self._origins.definition(one.func, at) for one, at in sources]
        fields = self._origins.field(key, scope) if are_own and all(are_own) else []
        return fields + self._origins.behind(node, scope) if fields else []

    def _is_object(self, node: ast.AST, scope: Scope, value: Any) -> bool:
        """Such a one counts whatever its name, as a `gpu_model` or a `user_encoder` does."""
        if value is not _UNKNOWN:
            return is_made(value)
        sources = self._origins.sources(self._origins.behind(node, scope))
        return bool(sources) and all(type(one) is ast.Call and not self._is_steady(one, at) for one, at in sources)

    def _listed(self, nodes: list[ast.AST | None], scope: Scope, bound: _Bound) -> str:
        texts = [text for node in nodes if (text := self._expression(node, scope, bound))]
        return f"({','.join(texts)})" if texts else ""

    def _named(self, node: ast.Name | ast.arg | ast.Attribute, scope: Scope, bound: _Bound) -> str:
        if node in bound:
            return self._variables([Variable(bound[node])], bound)
        variables = self._origins.behind(node, scope)
        if any(variable.is_state for variable in variables):
            return ""
        text = self._variables(variables, bound)
        if not isinstance(node, ast.Attribute) or scope.is_self(node.value):
            return text
        if module_named(node.value, scope.namespace):
            return text or node.attr  # It is a library's constant, as `torch.float16` is.
        sources = self._origins.sources([Variable([(node.value, scope)])])
        if any(isinstance(one, ast.Call) and last_name(one.func) in PARSERS for one, _ in sources):
            value = self._value(node, scope, bound)
            if all(map(self._origins.is_setting, self._origins.attribute(scope.namespace, [""], node.attr))):
                return _plain(value) if spelling(value) else text + _plain(_option(node.attr))
            return ""
        return text or self._expression(node.value, scope, bound)

    def _call(self, call: ast.Call, scope: Scope, bound: _Bound) -> str:
        name, defined = last_name(call.func), self._origins.definition(call.func, scope)
        if defined and isinstance(defined.node, Function):
            return self._variables([defined.variables["return"]], bound | _parameters(call, scope, defined))
        if name in ("device", "getenv") or ast.unparse(call.func).endswith("environ.get"):
            return ""
        self._has_call = True
        owner = call.func.value if isinstance(call.func, ast.Attribute) else call.func
        head = self._expression(owner, scope, bound)
        if name in _MOVES:  # Only a type of numbers, as in `to(torch.float16)`, changes the results.
            texts = [self._expression(part, scope, bound) for part in [*call.args, *call.keywords]]
            return head + "".join(f".to({text})" for text in texts if re.search("float|half|double|int|[bf]p?16", text))
        if not head and isinstance(call.func, ast.Attribute):
            if not self._is_imported(owner, scope):
                return ""
            head = last_name(owner)
        return f"{head}.{name}{self._listed([*call.args, *call.keywords], scope, bound)}"

    def _is_imported(self, node: ast.AST, scope: Scope) -> bool:
        variables = self._origins.behind(node, scope)
        origins = [origin for variable in variables for origin, _ in variable.origins]
        return all(isinstance(origin, ast.Import | ast.ImportFrom | ast.ClassDef) for origin in origins)

    def _setting(self, node: ast.AST, scope: Scope, bound: _Bound, value: Any) -> str | None:
        """The text of a value that is known and is a setting."""
        home = scope.namespace
        if value is _UNKNOWN:
            return None
        holder, key = _access(node) or (None, "")
        owner = self._value(holder, scope, bound)
        if is_omegaconf(value) or pydantic_fields(type(value)):
            return _plain(self._fields(value, scope))
        if is_omegaconf(owner) or pydantic_fields(type(owner)):
            fields = self._fields(owner, scope)
            return _plain(fields[key]) if key in fields else ""
        if spelling(value, is_mutable=True) is None and type(value) not in DICTS:
            return None
        variables, is_ordered = [Variable([(node, scope)])], type(value) not in (set, frozenset)
        if isinstance(node, ast.Attribute):
            variables += self._origins.attribute(home, [""], node.attr)
        if spelling(value) is None:
            variables.append(self._origins.contents(variables))
        return _plain(value) if all(self._origins.is_setting(one, is_ordered) for one in variables) else None

    def _fields(self, config: Any, scope: Scope, depth: int = 0) -> Any:
        """The settings of a configuration, as a dict."""
        home, kind = scope.namespace, type(config)
        if is_omegaconf(config):
            pairs = [(*pair, self._configs.given(pair[0], home)) for pair in self._configs.entries(config, home)]
        elif (names := pydantic_fields(kind)) and depth < _DEPTH_MAX:
            values = attributes_of(config)
            pairs = [(name, values.get(name), self._configs.field(config, name, home)) for name in names]
            for name, _, variables in pairs:
                variables += [one for base in kind.__mro__ for one in self._origins.member(home, base.__name__, name)]
        else:
            return config
        kept = [(name, item) for name, item, variables in pairs if self._holds_setting(item, variables)]
        return {name: self._fields(item, scope, depth + 1) for name, item in kept}

    def _holds_setting(self, item: Any, variables: list[Variable]) -> bool:
        is_config = is_omegaconf(item) or bool(pydantic_fields(type(item)))
        return is_config or all(self._origins.holds_setting(variable, item) for variable in variables)

    def _value(self, node: ast.AST | None, scope: Scope, bound: _Bound, depth: int = 0) -> Any:
        """What an expression stands for, if look-ups alone can tell."""
        if isinstance(node, ast.Constant):
            return node.value
        if node is None or depth > _DEPTH_MAX:
            return _UNKNOWN
        if access := _access(node):
            holder = self._value(access[0], scope, bound, depth + 1)
            if is_omegaconf(holder):
                return dict(self._configs.entries(holder, scope.namespace)).get(access[1], _UNKNOWN)
            if isinstance(node, ast.Attribute):
                return attributes_of(holder).get(node.attr, _UNKNOWN)
            if type(holder) in (list, tuple) and type(access[1]) is int and access[1] < len(holder):
                return holder[access[1]]
            return holder.get(access[1], _UNKNOWN) if type(holder) in DICTS else _UNKNOWN
        if not isinstance(node, ast.Name | ast.arg):
            return _UNKNOWN
        variables = self._origins.behind(node, scope)
        origins = bound.get(node, [origin for variable in variables for origin in variable.origins])
        if isinstance(node, ast.Name) and not any(origin in bound for origin, _ in origins):
            if (value := self._variable(node.id, scope)) is not _UNKNOWN:
                return value
        is_sole = len(origins) == 1 and not any(variable.is_state for variable in variables)
        # A loop and an unpacking have the whole as the origin of a part, which `_named` spells out.
        value = self._value(*origins[0], bound, depth + 1) if is_sole else _UNKNOWN
        return _UNKNOWN if type(value) in (list, tuple) else value

    def _variable(self, name: str, scope: Scope) -> Any:
        """The value of a global, or of a local of a function that is still running."""
        variable, home = scope.find(name), scope
        while home.parent and (variable is None or home.variables.get(name) is not variable):
            home = home.parent
        if not home.parent:
            return home.namespace.get(name, _UNKNOWN)
        frames = [frame for frame in self._frames if frame.f_globals is home.namespace and self._scope(frame) is home]
        return frames[0].f_locals.get(name, _UNKNOWN) if frames else _UNKNOWN


def _access(node: ast.AST) -> tuple[ast.expr, Any] | None:
    return (node.value, node.attr) if isinstance(node, ast.Attribute) else key_read(node)


def _parameters(call: ast.Call, scope: Scope, callee: Scope) -> _Bound:
    """What a call gives each parameter. If it spreads its arguments, all calls of the function count instead."""
    assert isinstance(callee.node, Function)
    named = {keyword.arg: keyword.value for keyword in call.keywords}
    if None in named or any(isinstance(argument, ast.Starred) for argument in call.args):
        return {}
    positional = [parameter.arg for parameter in callee.parameters if parameter.arg != "cls"]
    named |= dict(zip(positional, call.args, strict=False))
    return {
        one: [(named[one.arg], scope)] if one.arg in named else callee.default(one.arg).origins
        for one in [*callee.parameters, *callee.node.args.kwonlyargs]
    }


def _option(name: str) -> list[str]:
    """What the command line gives an option, for when the namespace that held it is gone."""
    found, is_given = [], False
    for word in sys.argv[1:]:
        if word.startswith("-"):
            is_given = word.partition("=")[0].lstrip("-").replace("-", "_") == name
        found += [word] if is_given else []
    return found


def _plain(value: Any, depth: int = 0) -> str:
    """A value's text, without the devices, addresses and secrets in it."""
    if depth > 8 or (type(value) is str and _PLACE.fullmatch(value)):
        return ""
    if type(value) in DICTS:
        value = [pair for pair in value.items() if not is_placement(pair[0])]
    if type(value) in (list, tuple):
        texts = [text for item in value if (text := _plain(item, depth + 1))]
        return f"({','.join(texts)})" if texts else ""
    return spelling(value, is_mutable=True) or ""
