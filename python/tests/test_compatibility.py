"""Holds the package's public names to config/api/python.txt. Under scripts/record-api it then writes that anew."""

import dataclasses
import dis
import inspect
import os
from pathlib import Path

import sarissa

BASELINE = Path(__file__).resolve().parents[2] / "config/api/python.txt"
PROTOCOLS = {"__enter__", "__exit__", "__iter__", "__next__", "__len__", "__getitem__", "__contains__", "__call__"}
REQUIRES = " requires "


def function_lines(name, function):
    yield name
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name not in ("self", "cls")]
    for position, parameter in enumerate(parameters):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{name} takes any {parameter.kind.description} arguments"
            continue
        if parameter.kind != parameter.KEYWORD_ONLY:
            yield f"{name} takes {parameter.name} at {position}"
        if parameter.kind != parameter.POSITIONAL_ONLY:
            yield f"{name} takes {parameter.name}="
        if parameter.default is parameter.empty:
            yield f"{name}{REQUIRES}{parameter.name}"
        elif isinstance(parameter.default, bool | int | float | str):
            yield f"{name} defaults {parameter.name} to {parameter.default!r}"


def class_lines(name, kind):
    yield name
    yield from (f"{name} is a {base.__name__}" for base in kind.__mro__[1:-1] if not base.__name__.startswith("_"))
    # Users construct only the executors. The package makes all else.
    if kind in (sarissa.Ray, sarissa.Threads):
        yield from function_lines(f"{name}()", kind)
    if dataclasses.is_dataclass(kind):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(kind) if not field.name.startswith("_"))
    for owner in kind.__mro__:
        if owner.__module__ == "builtins":
            continue
        # Attributes that are set on each instance show in the code that sets them.
        setter = vars(owner).get("__init__")
        if inspect.isfunction(setter):
            stores = (step.argval for step in dis.get_instructions(setter) if step.opname == "STORE_ATTR")
            yield from (f"{name}.{attribute}" for attribute in stores if not attribute.startswith("_"))
        for member in vars(owner):
            if member in PROTOCOLS:
                yield f"{name}.{member}"
            elif not member.startswith("_"):
                value = getattr(kind, member)
                yield from function_lines(f"{name}.{member}()", value) if callable(value) else [f"{name}.{member}"]


def listing():
    lines = set()
    for name in sarissa.__all__:
        value = getattr(sarissa, name)
        if inspect.isclass(value):
            lines.update(class_lines(name, value))
        else:
            lines.update(function_lines(f"{name}()", value) if callable(value) else [name])
    return lines


def breaking(released, current):
    """Lines may be added and not removed. For "A requires B" it is the other way round, unless A is new."""
    gone = [f"gone: {line}" for line in released - current if REQUIRES not in line]
    new = [f"new: {line}" for line in current - released if REQUIRES in line and line.split(REQUIRES)[0] in released]
    return sorted(gone + new)


def test_the_api_keeps_what_was_released():
    recording = "SARISSA_RECORD_API" in os.environ
    current = listing()
    if BASELINE.exists() or not recording:
        assert breaking(set(BASELINE.read_text().splitlines()), current) == []
    if recording:
        BASELINE.write_text("".join(f"{line}\n" for line in sorted(current)))


def test_a_break_is_told_from_an_addition():
    def breaks(function):
        return breaking(set(function_lines("f", lambda a, b=1: None)), set(function_lines("f", function)))

    assert breaks(lambda a=0, b=1, c=2, *, d=3: None) == []
    assert breaks(lambda a, b=1, *, c: None) == ["new: f requires c"]
    assert breaks(lambda a, *, b=1: None) == ["gone: f takes b at 1"]
    assert breaks(lambda a, b=2: None) == ["gone: f defaults b to 1"]
    assert "gone: f takes a=" in breaks(lambda x, b=1: None)
