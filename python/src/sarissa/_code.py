"""Spells out one function's code by its source, or else by its bytecode."""

import __future__

import ast
import dis
import functools
import inspect
import linecache
from collections.abc import Iterator
from types import CodeType
from typing import Any

from ._scopes import Function, parse

# Fields that say nothing of what the code does, or that only some releases of Python have.
_IGNORED_FIELDS = {"ctx", "kind", "type_comment", "annotation", "returns"}

_LOADS_OF_METHODS = {"LOAD_ATTR", "LOAD_METHOD", "PUSH_NULL"}


def code_words(code: CodeType, nodes: list[Function]) -> list[str]:
    """Bytecode changes with the release of Python, so it counts only where there is no source, as under python -c.

    It does too if the file has been edited since it was loaded, since that text must not vouch for the old code.
    """
    return [word for node in nodes for word in tree_words(node)] or [repr(_shape(code))]


def _source(code: CodeType) -> str:
    linecache.checkcache(code.co_filename)
    return "".join(linecache.getlines(code.co_filename, getattr(inspect.getmodule(code), "__dict__", None)))


def definitions(code: CodeType) -> list[Function]:
    """The definition that compiles to the code. If several lambdas on its line cannot be told apart, it is all."""
    try:
        functions, module = _parse(_source(code), code.co_flags & __future__.annotations.compiler_flag)
    except (SyntaxError, ValueError, RecursionError):
        return []
    shape = _shape(code)
    lines = [own.co_firstlineno for own in nested(module) if own.co_name == code.co_name and _shape(own) == shape]
    line = min(lines, key=lambda line: abs(line - code.co_firstlineno), default=0)
    found = [node for node in functions if _begins(node, code.co_name, line)]
    return found if len(found) < 2 else [node for node in found if _compiles_to(node, code)][:1] or found


@functools.lru_cache(maxsize=32)
def _parse(source: str, flags: int) -> tuple[list[Function], CodeType]:
    """The source is compiled, and never run."""
    tree = parse(source)
    functions = [node for node in ast.walk(tree) if isinstance(node, Function)]
    return functions, compile(tree, "", "exec", flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)


def nested(code: CodeType) -> Iterator[CodeType]:
    for value in code.co_consts:
        if isinstance(value, CodeType):
            yield value
            yield from nested(value)


def _begins(node: Function, name: str, line: int) -> bool:
    first_line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    return first_line == line and getattr(node, "name", "<lambda>") == name


def _compiles_to(node: Function, code: CodeType) -> bool:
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


def tree_words(top: ast.AST) -> Iterator[str]:
    """The tree in a form that does not depend on the release of Python, as that of `ast.dump` does.

    It does not recurse, since a long chain of `elif` is a deep tree.
    """
    stack: list[tuple[str, Any]] = [("", top)]
    while stack:
        word, node = stack.pop()
        if word:
            yield word
        if isinstance(node, list):
            steps = [item for item in node if not (isinstance(item, ast.Expr) and isinstance(item.value, ast.Constant))]
            stack += [("", step) for step in reversed(steps)]
        elif isinstance(node, ast.AST):
            yield type(node).__name__
            stack.append((")", []))
            for name, value in sorted(ast.iter_fields(node), reverse=True):
                if name not in _IGNORED_FIELDS and value not in (None, []) and not (node is top and name == "name"):
                    stack.append((name, value))
        else:
            yield ascii(node)
