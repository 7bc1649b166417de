"""Reads pyarrow's expressions, which are also what DuckDB pushes down.

pyarrow shows an expression's parts only in its pickled form: an IPC file whose schema's metadata lists the nodes in
prefix order, and whose one row holds the literals and options. Its Substrait form lacks many types, and not every
build has it.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ._conditions import MIRRORED, UNKNOWN, Column, Condition

COMPARISONS = {"equal": "=", "not_equal": "!=", "less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">="}


@dataclass(frozen=True)
class Call:
    function: str
    arguments: list[Any]
    options: Any


def condition(expression: Any, schema: pa.Schema) -> Condition:
    try:
        return _condition(parse(expression), schema)
    except (LookupError, RecursionError):
        return UNKNOWN


def columns(expression: Any) -> set[str] | None:
    """The columns that an expression reads, or None if that is not known."""
    found, nodes = set(), [parse(expression)]
    while nodes:
        node = nodes.pop()
        if node is None:
            return None
        if isinstance(node, tuple):
            found.add(node[0])
        elif isinstance(node, Call):
            nodes += node.arguments
    return found


def _condition(node: Any, schema: pa.Schema) -> Condition:
    if isinstance(node, tuple):
        return column.is_true() if (column := Column.find(schema, node)) else UNKNOWN
    if not isinstance(node, Call):
        return UNKNOWN
    match node.function, node.arguments:
        case "and_kleene" | "and", [left, right]:
            return _condition(left, schema) & _condition(right, schema)
        case "or_kleene" | "or", [left, right]:
            return _condition(left, schema) | _condition(right, schema)
        case "invert", [operand]:
            return ~_condition(operand, schema)
        case name, [pa.Scalar() as value, tuple() as path] if name in COMPARISONS:
            return (
                column.compare(MIRRORED[COMPARISONS[name]], value) if (column := Column.find(schema, path)) else UNKNOWN
            )
        case _, [tuple() as path, *_] if column := Column.find(schema, path):
            return _on_column(node, column)
    return UNKNOWN


def _on_column(call: Call, column: Column) -> Condition:
    match call.function, call.arguments[1:]:
        case name, [pa.Scalar() as value] if name in COMPARISONS:
            return column.compare(COMPARISONS[name], value)
        case "is_in", [] if call.options is not None:
            return column.is_in(call.options["value_set"].values)
        case "is_valid", []:
            return ~column.is_null()
        case "is_null", [] if call.options is None or not call.options["nan_is_null"].as_py():
            return column.is_null()
        case "is_nan", []:
            return column.is_nan()
        case "starts_with", [] if call.options is not None and not call.options["ignore_case"].as_py():
            return column.starts_with(call.options["pattern"])
    return UNKNOWN


def parse(expression: Any) -> Any:
    """A `Call`, a scalar or a tuple of names. It is None if the expression has no such form."""
    try:
        file = pa.ipc.open_file(expression.__reduce__()[1][0])
        entries = _metadata(file.schema)
        return _node(next(entries), entries, file.get_batch(0))
    except (pa.ArrowException, ValueError, LookupError, TypeError, StopIteration, RecursionError, struct.error):
        return None


def _node(entry: tuple[str, str], rest: Iterator[tuple[str, str]], values: pa.RecordBatch) -> Any:
    key, text = entry
    if key == "literal":
        return values.column(int(text))[0]
    if key == "field_ref":
        return (text,)
    if key == "nested_field_ref":
        return sum([_node(next(rest), rest, values) for _ in range(int(text))], ())
    if key != "call":
        raise ValueError(key)
    arguments, options = [], None
    while (entry := next(rest))[0] != "end":
        if entry[0] == "options":
            options = values.column(int(entry[1]))[0]
        else:
            arguments.append(_node(entry, rest, values))
    return Call(text, arguments, options)


def _metadata(schema: pa.Schema) -> Iterator[tuple[str, str]]:
    """Reads the schema's FlatBuffer, since `Schema.metadata` keeps only one entry of each key."""
    data = pa.ipc.read_message(schema.serialize()).metadata.to_pybytes()

    def number(form: str, at: int) -> int:
        return int(struct.unpack_from(form, data, at)[0])

    def follow(at: int) -> int:
        return at + number("<I", at)

    def member(table: int, slot: int) -> int:
        return follow(table + number("<H", table - number("<i", table) + 4 + 2 * slot))

    def text(at: int) -> str:
        return str(data[at + 4 : at + 4 + number("<I", at)].decode())

    # Message.header, then Schema.custom_metadata.
    vector = member(member(follow(0), 2), 2)
    for position in range(number("<I", vector)):
        pair = follow(vector + 4 + 4 * position)
        yield text(member(pair, 0)), text(member(pair, 1))
