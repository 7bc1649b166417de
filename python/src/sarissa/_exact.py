"""Finds the Python values that pyarrow changes, with no error, to fit a type of time or a narrow float."""

import datetime
import math
import numbers
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_UNIT_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
# The least magnitude that rounds to infinity, by the float's width in bits.
_OVERFLOW = {16: 65520.0, 32: 2.0**128 - 2.0**103}


def check(values: Iterable[Any], converted: pa.Array) -> None:
    """Raises ValueError if the conversion lost more than a float's last digits."""
    if _may_have_changed(converted):
        for value in values:
            _check_value(value, converted.type)


def _may_have_changed(array: pa.Array) -> bool:
    """Spares vectors a visit to each of their numbers."""
    if pa.types.is_struct(array.type):
        return any(map(_may_have_changed, array.flatten()))
    if array.type.num_fields:
        return _may_have_changed(array.values)
    if pa.types.is_floating(array.type) and array.type.bit_width in _OVERFLOW:
        return bool(pc.any(pc.is_inf(array.cast(pa.float32()))).as_py())
    return bool(pa.types.is_temporal(array.type))


def _check_value(value: Any, kind: pa.DataType) -> None:
    if kind.num_fields and isinstance(value, Iterable):
        if not pa.types.is_struct(kind):
            for item in value:
                _check_value(item, kind.field(0).type)
            return
        items = [value.get(field.name) for field in kind] if isinstance(value, Mapping) else value
        for item, field in zip(items, kind, strict=False):
            _check_value(item, field.type)
    elif pa.types.is_floating(kind):
        if isinstance(value, numbers.Real) and _OVERFLOW.get(kind.bit_width, math.inf) <= abs(float(value)) < math.inf:
            raise ValueError(f"{value} is too large")
    # The missing time of pandas is a datetime too, and differs from itself.
    elif isinstance(value, datetime.datetime | datetime.time | datetime.timedelta) and value == value:
        _check_time(value, kind)


def _check_time(value: datetime.datetime | datetime.time | datetime.timedelta, kind: pa.DataType) -> None:
    if isinstance(value, datetime.timedelta):
        nanoseconds = 1000 * value.microseconds + getattr(value, "nanoseconds", 0)
    else:
        nanoseconds = 1000 * value.microsecond + getattr(value, "nanosecond", 0)
        if pa.types.is_date(kind):
            if value.hour or value.minute or value.second or nanoseconds:
                raise ValueError(f"{value} has a time of day. Take its date()")
            return
        if (value.tzinfo is None) != (getattr(kind, "tz", None) is None):
            raise ValueError(f"{value} has {'no' if value.tzinfo is None else 'a'} time zone, unlike the column")
    if nanoseconds % _UNIT_NANOSECONDS[getattr(kind, "unit", "ns")]:
        raise ValueError(f"{value} has finer parts of a second than the column. Round it")
