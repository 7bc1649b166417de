"""Tells one function from another by its source, or else by its bytecode."""

import __future__

import ast
import contextlib
import dis
import functools
import hashlib
import inspect
import linecache
from collections.abc import Iterator
from types import CodeType
from typing import Any

# Fields that say nothing of what the code does, or that only some releases of Python have.
_IGNORED_FIELDS = {"ctx", "kind", "type_comment", "annotation", "returns"}

_LOADS_OF_METHODS = {"LOAD_ATTR", "LOAD_METHOD", "PUSH_NULL"}

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def fingerprint(function: Any) -> str:
    """A digest of the code that ignores comments, docstrings and layout. It is empty for a native function.

    It covers the function's own text, or the methods of a class, and neither what they call nor any variable's value.
    """
    codes = list(_codes(function))
    # Bytecode changes with the release of Python, so it counts only where there is no source, as under python -c.
    words = [word for code in codes for word in _source_words(code)] or [repr(_shape(code)) for code in codes]
    return hashlib.sha256("\0".join(words).encode(errors="backslashreplace")).hexdigest()[:32] if words else ""


def _codes(function: Any) -> Iterator[CodeType]:
    function = inspect.unwrap(function)
    if isinstance(function, functools.partial | functools.partialmethod | functools.cached_property):
        yield from _codes(function.func)
    elif isinstance(function, property):
        yield from _codes(function.fget) if function.fget else ()
    elif inspect.isroutine(function):
        if isinstance(code := getattr(function, "__code__", None), CodeType):
            yield code
            yield from _decorated(function, set())
    else:
        kind = function if isinstance(function, type) else type(function)
        # A library's base classes change with its releases.
        for own in (base for base in kind.__mro__ if base.__module__ == kind.__module__):
            for _, member in sorted(vars(own).items()):
                if inspect.isroutine(member) or isinstance(member, property):
                    yield from _codes(member)
        if function is not kind:
            yield from _decorated(function, set())


def _decorated(wrapper: Any, seen: set[int]) -> Iterator[CodeType]:
    """The functions inside a decorator's wrapper, which has no `__wrapped__` unless it used `functools.wraps`."""
    held = list(getattr(wrapper, "__dict__", {}).values())
    for cell in getattr(wrapper, "__closure__", None) or ():
        with contextlib.suppress(ValueError):  # The variable has no value yet.
            held.append(cell.cell_contents)
    for inner in held:
        if inspect.isfunction(inner) and id(inner) not in seen:
            seen.add(id(inner))
            if any(getattr(node, "decorator_list", None) for node in _definitions(inner.__code__)):
                yield inner.__code__
            else:
                yield from _decorated(inner, seen)


def _source_words(code: CodeType) -> list[str]:
    if not _source(code):
        return []
    # With no definition, the file has been edited since it was loaded. Its text must not vouch for the old code.
    return [word for node in _definitions(code) for word in _words(node)] or [repr(_shape(code))]


def _source(code: CodeType) -> str:
    linecache.checkcache(code.co_filename)
    return "".join(linecache.getlines(code.co_filename, getattr(inspect.getmodule(code), "__dict__", None)))


def _definitions(code: CodeType) -> list[_Function]:
    """The definition that compiles to the code. If several lambdas on its line cannot be told apart, it is all."""
    try:
        tree, module = _parse(_source(code), code.co_flags & __future__.annotations.compiler_flag)
    except (SyntaxError, ValueError):
        return []
    shape = _shape(code)
    lines = [own.co_firstlineno for own in _nested(module) if own.co_name == code.co_name and _shape(own) == shape]
    line = min(lines, key=lambda line: abs(line - code.co_firstlineno), default=0)
    found = [node for node in ast.walk(tree) if isinstance(node, _Function) and _begins(node, code.co_name, line)]
    return found if len(found) < 2 else [node for node in found if _compiles_to(node, code)][:1] or found


@functools.lru_cache(maxsize=8)
def _parse(source: str, flags: int) -> tuple[ast.Module, CodeType]:
    """The source is compiled, and never run."""
    tree = ast.parse(source)
    return tree, compile(tree, "", "exec", flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)


def _nested(code: CodeType) -> Iterator[CodeType]:
    for value in code.co_consts:
        if isinstance(value, CodeType):
            yield value
            yield from _nested(value)


def _begins(node: _Function, name: str, line: int) -> bool:
    first_line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    return first_line == line and getattr(node, "name", "<lambda>") == name


def _compiles_to(node: _Function, code: CodeType) -> bool:
    """It is compiled, and never run, inside a function that has its free variables."""
    scope = compile(f"lambda {', '.join(code.co_freevars)}: {ast.unparse(node)}", "", "eval")
    return _shape(code) in _shape(scope.co_consts[0])[2]


def _shape(code: CodeType) -> tuple[list[str], tuple[str, ...], list[Any]]:
    """What code does, apart from where it stands. How it loads a method depends on that too."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in _LOADS_OF_METHODS]
    constants = [value for value in code.co_consts if not (isinstance(value, str) and "<locals>" in value)]
    return (
        [
            step.opname + (step.argrepr if step.opname.endswith("_OP") or step.opcode in dis.haslocal else "")
            for step in steps
        ],
        code.co_names + code.co_varnames,
        [_shape(value) if isinstance(value, CodeType) else _spelling(value) for value in constants],
    )


def _spelling(constant: Any) -> str:
    """A set's order differs between processes."""
    return repr(sorted(map(repr, constant))) if isinstance(constant, frozenset) else repr(constant)


def _words(node: Any, is_top: bool = True) -> Iterator[str]:
    """The tree in a form that does not depend on the release of Python, as that of `ast.dump` does."""
    if isinstance(node, list):
        for item in node:
            if not (isinstance(item, ast.Expr) and isinstance(item.value, ast.Constant)):
                yield from _words(item, False)
    elif isinstance(node, ast.AST):
        yield type(node).__name__
        for name, value in sorted(ast.iter_fields(node)):
            if name not in _IGNORED_FIELDS and value not in (None, []) and not (is_top and name == "name"):
                yield name
                yield from _words(value, False)
        yield ")"
    else:
        yield repr(node)
