"""Turns Python's objects into Arrow arrays, guided by a column's type and losing nothing.

pyarrow's own conversion cuts fractions and times, and drops keys, with no error. Here an object that the column's type
may not hold gets a type that does. The server then casts it exactly, or refuses it with its row and value.
"""

import datetime
import itertools
import uuid
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_CLOCKS = (datetime.datetime, datetime.time, datetime.timedelta)
_REFUSALS = (pa.ArrowException, TypeError, OverflowError)


def to_arrow(values: Sequence[Any], wanted: pa.DataType, nan_is_null: bool) -> pa.Array:
    """Raises ValueError, TypeError or one of pyarrow's errors if the objects are of no one type."""
    if isinstance(wanted, pa.FixedShapeTensorType):
        return to_arrow([_flat(value, wanted) for value in values], wanted.storage_type, nan_is_null)
    if isinstance(wanted, pa.BaseExtensionType):
        stored = [value.bytes if isinstance(value, uuid.UUID) else value for value in values]
        return to_arrow(stored, wanted.storage_type, nan_is_null)
    if not wanted.num_fields:
        return _scalars(values, wanted, nan_is_null)
    rows = [_row(value, nan_is_null) for value in values]
    if pa.types.is_struct(wanted):
        return _structs(rows, wanted, nan_is_null)
    if pa.types.is_map(wanted):
        entry = pa.struct([("key", wanted.key_type), ("value", wanted.item_type)])
        return _lists([row.items() if isinstance(row, Mapping) else row for row in rows], entry, nan_is_null)
    return _lists(rows, wanted.field(0).type, nan_is_null)


def _row(value: Any, nan_is_null: bool) -> Any:
    if isinstance(value, pa.Scalar):
        return value.as_py()
    if nan_is_null and not isinstance(value, Iterable) and not pa.scalar(value, from_pandas=True).is_valid:
        return None
    return value


def _flat(value: Any, tensor: pa.FixedShapeTensorType) -> Any:
    return stored_tensors(value.__array__()[None], tensor)[0] if getattr(value, "ndim", 1) > 1 else value


def stored_tensors(tensors: Any, kind: pa.FixedShapeTensorType) -> Any:
    """A NumPy array of tensors as a matrix, whose rows have their items in the order that the type stores them."""
    order = kind.permutation or list(range(len(kind.shape)))
    shape = [kind.shape[axis] for axis in order]
    if list(tensors.shape[1:]) != shape:
        raise ValueError(f"a tensor has the shape {list(tensors.shape[1:])}, and the column {shape}")
    stored = tensors.transpose([0, *(1 + order.index(axis) for axis in range(len(order)))])
    return stored.reshape(len(tensors), kind.storage_type.list_size)


def _nulls(rows: Sequence[Any]) -> pa.Array | None:
    return pa.array([row is None for row in rows], pa.bool_()) if any(row is None for row in rows) else None


def _structs(rows: Sequence[Any], wanted: pa.StructType, nan_is_null: bool) -> pa.Array:
    names = [field.name for field in wanted]
    members: list[Mapping[str, Any]] = []
    for row in rows:
        if isinstance(row, tuple):
            members.append(dict(zip(names, row, strict=True)))
        else:
            members.append(row if isinstance(row, Mapping) else dict(() if row is None else row))
    unknown = set().union(*members) - set(names)
    if unknown:
        raise ValueError(f"there is no field for the key {min(map(repr, unknown))}")
    fields = [to_arrow([member.get(field.name) for member in members], field.type, nan_is_null) for field in wanted]
    return pa.StructArray.from_arrays(fields, names, mask=_nulls(rows))


def _lists(rows: Sequence[Any], item: pa.DataType, nan_is_null: bool) -> pa.Array:
    if any(isinstance(row, str | Mapping) for row in rows):
        raise ValueError("strings and dicts are not lists. Put each in a list")
    present = [row for row in rows if row is not None]
    if present and all(_is_typed(row) and row.dtype == present[0].dtype for row in present) and not item.num_fields:
        items = _narrowed(pa.concat_arrays([pa.array(row, from_pandas=nan_is_null) for row in present]), item)
    else:
        items = to_arrow(list(itertools.chain.from_iterable(present)), item, nan_is_null)
    offsets = itertools.accumulate((0 if row is None else len(row) for row in rows), initial=0)
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), items, mask=_nulls(rows))


def _is_typed(row: Any) -> bool:
    """Whether it is a NumPy vector of numbers, which needs no visit to each."""
    return getattr(row, "ndim", 0) == 1 and getattr(row.dtype, "kind", "O") in "biuf"


def _scalars(values: Sequence[Any], wanted: pa.DataType, nan_is_null: bool) -> pa.Array:
    if pa.types.is_temporal(wanted) and any(isinstance(value, _CLOCKS) for value in values):
        return _times(values, nan_is_null)
    if pa.types.is_temporal(wanted) and any(isinstance(value, float) and value == value for value in values):
        raise ValueError("a float is not a time")
    # pyarrow would cut a fraction to fit an integer, so numbers first get their own type.
    is_number = pa.types.is_integer(wanted) or pa.types.is_floating(wanted)
    first, second = (None, wanted) if is_number else (wanted, None)
    try:
        array = pa.array(values, first, from_pandas=nan_is_null)
    except _REFUSALS:
        if pa.types.is_integer(wanted) and not all(value is None or hasattr(value, "__index__") for value in values):
            raise
        array = pa.array(values, second, from_pandas=nan_is_null)
    if isinstance(array, pa.ChunkedArray):
        # Strings or binaries of over 2 GiB in all.
        return array.cast(pa.large_string() if pa.types.is_string(array.type) else pa.large_binary()).combine_chunks()
    return _narrowed(array, wanted)


def _narrowed(numbers: pa.Array, wanted: pa.DataType) -> pa.Array:
    """Python's numbers have no width, so they take the column's, unless one is beyond its range."""
    if pa.types.is_integer(numbers.type) and pa.types.is_integer(wanted):
        try:
            return numbers.cast(wanted)
        except pa.ArrowInvalid:
            return numbers
    if pa.types.is_floating(numbers.type) and pa.types.is_floating(wanted) and numbers.type != wanted:
        rounded = numbers.cast(wanted, safe=False)
        overflows = pc.and_(pc.is_inf(rounded.cast(pa.float64())), pc.is_finite(numbers.cast(pa.float64())))
        # Only those that overflow keep their value, so that the server names one of them.
        if pc.any(overflows).as_py():
            return pc.if_else(overflows, numbers.cast(pa.float64()), rounded.cast(pa.float64()))
        return rounded
    return numbers


def _times(values: Sequence[Any], nan_is_null: bool) -> pa.Array:
    # The missing time of pandas is a datetime too, and differs from itself.
    times = [None if (time := _row(value, nan_is_null)) is None or time != time else _clock(time) for value in values]
    kinds = {_time_type(time) for time in times if time is not None}
    if len(kinds) > 1:
        raise ValueError("they mix kinds of time, or times with and without a time zone")
    kind = kinds.pop() if kinds else pa.null()
    if any(getattr(time, "nanosecond", 0) or getattr(time, "nanoseconds", 0) for time in times):
        kind = pa.timestamp("ns", kind.tz) if pa.types.is_timestamp(kind) else pa.duration("ns")
    return pa.array(times, kind)


def _clock(time: Any) -> Any:
    return datetime.datetime.combine(time, datetime.time()) if type(time) is datetime.date else time


def _time_type(time: Any) -> pa.DataType:
    if isinstance(time, datetime.datetime):
        return pa.timestamp("us", None if time.tzinfo is None else "UTC")
    if isinstance(time, datetime.timedelta):
        return pa.duration("us")
    if isinstance(time, datetime.time) and time.tzinfo is None:
        return pa.time64("us")
    raise ValueError(f"{time!r} is not a datetime, a timedelta or a time with no time zone")
