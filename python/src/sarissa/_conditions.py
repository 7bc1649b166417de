"""Writes other libraries' filters as SQL.

Libraries differ from SQL, and from each other, on nulls, NaN and casts. So the SQL only ever drops rows that the
library is sure to drop, and the library then applies its whole filter to the rest. What is not understood drops none.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa

# Well within the service's limits, which leaves room for a condition of the user's own.
_LENGTH_MAX = 200_000
_DEPTH_MAX = 24
_TERMS_MAX = 1000

_OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
MIRRORED = {"=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_NANOS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


@dataclass(frozen=True)
class _Sql:
    text: str
    joined_by: str = ""
    depth: int = 0
    terms: int = 1


def _join(word: str, left: _Sql | None, right: _Sql | None) -> _Sql | None:
    """None stands for all rows."""
    if left is None or right is None:
        return (left or right) if word == "AND" else None
    sides = [
        side if side.joined_by in ("", word) else _Sql(f"({side.text})", "", side.depth + 1, side.terms)
        for side in (left, right)
    ]
    text = f" {word} ".join(side.text for side in sides)
    joined = _Sql(text, word, max(side.depth for side in sides), left.terms + right.terms)
    fits = len(text) <= _LENGTH_MAX and joined.depth <= _DEPTH_MAX and joined.terms <= _TERMS_MAX
    return joined if fits else left if word == "AND" else None


@dataclass(frozen=True)
class Condition:
    """SQL that holds at least wherever a library's condition is true, and SQL for wherever it is false."""

    if_true: _Sql | None = None
    if_false: _Sql | None = None

    @property
    def sql(self) -> str | None:
        return None if self.if_true is None else self.if_true.text

    def __and__(self, other: "Condition") -> "Condition":
        return Condition(_join("AND", self.if_true, other.if_true), _join("OR", self.if_false, other.if_false))

    def __or__(self, other: "Condition") -> "Condition":
        return ~(~self & ~other)

    def __invert__(self) -> "Condition":
        return Condition(self.if_false, self.if_true)


UNKNOWN = Condition()


def _any(*texts: str) -> _Sql | None:
    text = " OR ".join(texts) or "FALSE"
    return _Sql(text, "OR" if len(texts) > 1 else "", 0, len(texts)) if len(text) <= _LENGTH_MAX else None


@dataclass(frozen=True)
class Column:
    """A column, or a field of a struct, and the conditions on it."""

    name: str
    type: pa.DataType

    @staticmethod
    def find(schema: pa.Schema, path: Sequence[str]) -> "Column | None":
        if not all(path) or any("\0" in name for name in path):
            return None
        kind = schema
        for name in path:
            if not isinstance(kind, pa.Schema | pa.StructType) or (position := kind.get_field_index(name)) < 0:
                return None
            kind = kind.field(position).type
        return Column(".".join(_quoted(name, '"') for name in path), kind)

    def compare(self, operator: str, value: pa.Scalar) -> Condition:
        if (literal := _literal(value, self.type)) is None:
            return UNKNOWN
        opposite = [f"{self.name} {_OPPOSITE[operator]} {literal}"]
        if pa.types.is_floating(self.type) and operator in (">", ">="):
            # In SQL a NaN is above every number. In Arrow it is not.
            opposite.append(f"{self.name} = 'NaN'")
        return Condition(_any(f"{self.name} {operator} {literal}"), _any(*opposite))

    def is_in(self, values: pa.Array) -> Condition:
        """Whether a null is in the values, is not, or gives null, is left to the library."""
        if len(values) > _LENGTH_MAX // 8:
            return UNKNOWN
        literals = [_literal(value, self.type) for value in values if value.is_valid]
        if None in literals:
            return UNKNOWN
        listed, null = ", ".join(filter(None, literals)), f"{self.name} IS NULL"
        found = [f"{self.name} IN ({listed})"] if literals else []
        # Arrow tells -0.0 from 0.0 here, and SQL does not.
        is_exact = literals and not pa.types.is_floating(self.type)
        return Condition(
            _any(*found, *[null] * (values.null_count > 0)),
            _any(f"{self.name} NOT IN ({listed})", null) if is_exact else None,
        )

    def is_null(self) -> Condition:
        return Condition(_any(f"{self.name} IS NULL"), _any(f"{self.name} IS NOT NULL"))

    def is_nan(self) -> Condition:
        if self.type not in (pa.float32(), pa.float64()):
            return UNKNOWN
        return Condition(_any(f"{self.name} = 'NaN'"), _any(f"{self.name} != 'NaN'"))

    def is_true(self) -> Condition:
        return self.compare("=", pa.scalar(True))

    def starts_with(self, prefix: pa.Scalar) -> Condition:
        if not _is_text(self.type) or _literal(prefix, self.type) is None:
            return UNKNOWN
        escaped = "".join(f"!{letter}" if letter in "!%_" else letter for letter in prefix.as_py())
        pattern = _quoted(f"{escaped}%", "'") + " ESCAPE '!'"
        return Condition(_any(f"{self.name} LIKE {pattern}"), _any(f"{self.name} NOT LIKE {pattern}"))


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, quote * 2) + quote


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _is_bytes(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view())


def _literal(value: pa.Scalar, column: pa.DataType) -> str | None:
    """None unless the column could hold this very value, so that no cast, of either side, can change the outcome."""
    kind, types = value.type, pa.types
    if not value.is_valid:
        return None
    try:
        if types.is_boolean(column) and types.is_boolean(kind):
            return "TRUE" if value.as_py() else "FALSE"
        if types.is_integer(column) and types.is_integer(kind):
            return str(value.cast(column).as_py())
        if column in (pa.float32(), pa.float64()) and (types.is_integer(kind) or kind in (pa.float32(), pa.float64())):
            number = value.cast(column).as_py()
            return f"{number:.17e}" if math.isfinite(number) and number == value.as_py() else None
        if types.is_decimal128(column) and types.is_decimal128(kind):
            return f"{Decimal(value.cast(column).as_py()):f}"
        if _is_text(column) and _is_text(kind):
            return None if "\0" in value.as_py() else _quoted(value.as_py(), "'")
        if _is_bytes(column) and _is_bytes(kind):
            return f"X'{value.as_py().hex()}'"
        if types.is_date32(column) and types.is_date32(kind):
            return f"DATE '{date(1970, 1, 1) + timedelta(days=value.value)}'"
        if types.is_timestamp(column) and types.is_timestamp(kind) and (column.tz is None) == (kind.tz is None):
            return _timestamp(value.cast(column).value * _NANOS[column.unit], column.tz is not None)
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass
    return None


def _timestamp(nanos: int, is_instant: bool) -> str:
    seconds, fraction = divmod(nanos, 10**9)
    text = f"{datetime(1970, 1, 1) + timedelta(seconds=seconds)}" + f".{fraction:09}".rstrip("0").rstrip(".")
    return f"TIMESTAMPTZ '{text}+00:00'" if is_instant else f"TIMESTAMP '{text}'"
