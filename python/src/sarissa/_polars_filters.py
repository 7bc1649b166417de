"""Reads Polars' expressions, from their JSON. Polars does not promise that form, so any other shape pushes nothing."""

import json
from decimal import Decimal
from typing import Any

import polars as pl
import pyarrow as pa

from ._conditions import MIRRORED, UNKNOWN, Column, Condition

_COMPARISONS = {"Eq": "=", "NotEq": "!=", "Lt": "<", "LtEq": "<=", "Gt": ">", "GtEq": ">="}
_BETWEEN = {"Both": (">=", "<="), "Left": (">=", "<"), "Right": (">", "<="), "None": (">", "<")}
_UNITS = {"Milliseconds": "ms", "Microseconds": "us", "Nanoseconds": "ns"}
_TYPES = {
    **{f"{sign}Int{bits}": pa.type_for_alias(f"{sign}int{bits}") for sign in ("", "U") for bits in (8, 16, 32, 64)},
    "Float32": pa.float32(),
    "Float64": pa.float64(),
    "Boolean": pa.bool_(),
    "String": pa.string(),
    "Date": pa.date32(),
}


def condition(predicate: Any, schema: pa.Schema) -> Condition:
    try:
        return _condition(json.loads(predicate.meta.serialize(format="json")), schema)
    except (pl.exceptions.PolarsError, pa.ArrowException, ValueError, OverflowError, RecursionError):
        return UNKNOWN


def _condition(node: Any, schema: pa.Schema) -> Condition:
    """`node` is boolean, so its `And`, `Or` and `Not` are not those on bits."""
    match node:
        case {"BinaryExpr": {"left": left, "op": "And" | "LogicalAnd", "right": right}}:
            return _condition(left, schema) & _condition(right, schema)
        case {"BinaryExpr": {"left": left, "op": "Or" | "LogicalOr", "right": right}}:
            return _condition(left, schema) | _condition(right, schema)
        case {"BinaryExpr": {"left": left, "op": str(name), "right": right}} if name in _COMPARISONS:
            if column := _column(left, schema):
                return _compare(column, _COMPARISONS[name], right)
            if column := _column(right, schema):
                return _compare(column, MIRRORED[_COMPARISONS[name]], left)
        case {"Function": {"input": [operand], "function": {"Boolean": "Not"}}}:
            return ~_condition(operand, schema)
        case {"Function": {"input": [first, *rest], "function": function}} if column := _column(first, schema):
            if (found := _on_column(column, function, rest)) is not UNKNOWN:
                return found
    return column.is_true() if (column := _column(node, schema)) else UNKNOWN


def _on_column(column: Column, function: Any, arguments: list[Any]) -> Condition:
    match function, arguments:
        case {"Boolean": "IsNull"}, []:
            return column.is_null()
        case {"Boolean": "IsNotNull"}, []:
            return ~column.is_null()
        case {"Boolean": "IsNan"}, []:
            return column.is_nan()
        case {"Boolean": "IsNotNan"}, []:
            return ~column.is_nan()
        case {"Boolean": {"IsBetween": {"closed": str(closed)}}}, [low, high] if closed in _BETWEEN:
            return _compare(column, _BETWEEN[closed][0], low) & _compare(column, _BETWEEN[closed][1], high)
        case {"Boolean": {"IsIn": _}}, [{"Literal": {"Scalar": {"List": list(stream)}}}]:
            values = pl.read_ipc_stream(bytes(stream)).to_series().rechunk().to_arrow()
            return column.is_in(values) if _has_unit_of(column, values.type) else UNKNOWN
        case {"StringExpr": "StartsWith"}, [{"Literal": {"Scalar": {"String": str(prefix)}}}]:
            return column.starts_with(pa.scalar(prefix))
    return UNKNOWN


def _compare(column: Column, operator: str, node: Any) -> Condition:
    value = _scalar(node)
    return column.compare(operator, value) if value is not None and _has_unit_of(column, value.type) else UNKNOWN


def _has_unit_of(column: Column, kind: pa.DataType) -> bool:
    """Polars compares times in the coarser of two units. It holds seconds as milliseconds."""
    if not (pa.types.is_timestamp(column.type) and pa.types.is_timestamp(kind)):
        return True
    return bool(kind.unit == ("ms" if column.type.unit == "s" else column.type.unit))


def _column(node: Any, schema: pa.Schema, fields: tuple[str, ...] = ()) -> Column | None:
    match node:
        case {"Column": str(name)}:
            return Column.find(schema, (name, *fields))
        case {"Function": {"input": [parent], "function": {"StructExpr": {"FieldByName": str(name)}}}}:
            return _column(parent, schema, (name, *fields))
    return None


def _scalar(node: Any) -> pa.Scalar | None:
    match node:
        case {"Literal": {"Scalar": {"Datetime": [int(count), str(unit), zone]}}} if unit in _UNITS:
            return pa.scalar(count, pa.timestamp(_UNITS[unit], None if zone is None else "UTC"))
        case {"Literal": {"Scalar": {"Decimal": [int(digits), int(precision), int(scale)]}}}:
            return pa.scalar(Decimal(f"{digits}e{-scale}"), pa.decimal128(precision, scale))
        case {"Literal": {"Scalar": {"Binary": list(octets)}}}:
            return pa.scalar(bytes(octets))
        case {"Literal": {"Scalar": dict(typed)}}:
            for name, value in typed.items():
                if name in _TYPES and isinstance(value, int | float | str):
                    return pa.scalar(value, _TYPES[name])
    return None
