"""Reads Ray Data's expressions. Only a Ray that has them pushes any down, so only then is this module imported."""

from typing import Any

import pyarrow as pa
from ray.data.expressions import AliasExpr, BinaryExpr, ColumnExpr, LiteralExpr, UnaryExpr

from ._conditions import MIRRORED, UNKNOWN, Column, Condition

_COMPARISONS = {"EQ": "=", "NE": "!=", "LT": "<", "LE": "<=", "GT": ">", "GE": ">="}


def condition(expression: Any, schema: pa.Schema) -> Condition:
    try:
        return _condition(expression, schema)
    except RecursionError:
        return UNKNOWN


def columns(expression: Any) -> set[str] | None:
    """The columns that an expression reads, or None if that is not known."""
    found, nodes = set(), [expression]
    while nodes:
        node = nodes.pop()
        if isinstance(node, ColumnExpr):
            found.add(node.name)
        elif isinstance(node, BinaryExpr):
            nodes += [node.left, node.right]
        elif isinstance(node, UnaryExpr):
            nodes.append(node.operand)
        elif isinstance(node, AliasExpr):
            nodes.append(node.expr)
        elif not isinstance(node, LiteralExpr):
            return None
    return found


def copies_a_column(projection: list[Any]) -> bool:
    """Whether it gives a column another name other than by a plain rename."""
    sources = []
    for output in projection:
        source = output
        while isinstance(source, AliasExpr):
            source = source.expr
        if isinstance(source, ColumnExpr):
            if source is not output and not getattr(output, "_is_rename", False):
                return True
            sources.append(source.name)
    return len(set(sources)) < len(sources)


def _condition(node: Any, schema: pa.Schema) -> Condition:
    if isinstance(node, BinaryExpr):
        if node.op.name == "AND":
            return _condition(node.left, schema) & _condition(node.right, schema)
        if node.op.name == "OR":
            return _condition(node.left, schema) | _condition(node.right, schema)
        return _with_literal(node, schema)
    if isinstance(node, UnaryExpr):
        if node.op.name == "NOT":
            return ~_condition(node.operand, schema)
        if node.op.name in ("IS_NULL", "IS_NOT_NULL") and (column := _column(node.operand, schema)):
            return column.is_null() if node.op.name == "IS_NULL" else ~column.is_null()
    return column.is_true() if (column := _column(node, schema)) else UNKNOWN


def _with_literal(node: Any, schema: pa.Schema) -> Condition:
    name, left, right = node.op.name, node.left, node.right
    try:
        if isinstance(right, LiteralExpr) and (column := _column(left, schema)):
            if name in _COMPARISONS:
                return column.compare(_COMPARISONS[name], pa.scalar(right.value))
            if name in ("IN", "NOT_IN") and isinstance(right.value, list):
                found = column.is_in(pa.array(right.value))
                return found if name == "IN" else ~found
        elif isinstance(left, LiteralExpr) and name in _COMPARISONS and (column := _column(right, schema)):
            return column.compare(MIRRORED[_COMPARISONS[name]], pa.scalar(left.value))
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass
    return UNKNOWN


def _column(node: Any, schema: pa.Schema) -> Column | None:
    return Column.find(schema, [node.name]) if isinstance(node, ColumnExpr) else None
