"""Turns objects that have no parts into an Arrow array, of a type that their classes choose and that holds them."""

import contextlib
import datetime
import decimal
import numbers
import uuid
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from . import _exact, _times
from ._optional import classes_of

_TEXTS = (pa.string(), pa.large_string())
_BINARIES = (pa.binary(), pa.large_binary())


def to_arrow(values: Sequence[Any], classes: set[type], wanted: pa.DataType) -> pa.Array:
    """`classes` are those of the values that are not None, and `wanted` is the null type if there is no column yet."""
    sorts = set(map(_sort, classes))
    if sorts <= {"text", "bytes"} and (wanted in _TEXTS or wanted in _BINARIES):
        return _packed(values, classes, wanted)
    if len(sorts) > 1:
        raise ValueError(f"they mix {' and '.join(sorted(each.__name__ for each in classes))}")
    match sorts.pop():
        case "truth":
            return pa.array(values, pa.bool_())
        case "text":
            return _packed(values, classes, pa.string())
        case "bytes":
            return _packed(values, classes, pa.binary())
        case "uuid":
            ids = pa.array([None if value is None else value.bytes for value in values], pa.binary(16))
            return pa.ExtensionArray.from_storage(pa.uuid(), ids) if pa.types.is_null(wanted) else ids
        case "time":
            dtypes = {getattr(value, "dtype", None) for value in values if value is not None}
            if len(dtypes) == 1 and (dtype := dtypes.pop()) is not None and is_arrows_unit(dtype):
                return pa.array(values, pa.from_numpy_dtype(dtype))
            return _times.to_arrow(values, keeps_zone=pa.types.is_null(wanted))
    return _numbers(values, classes, wanted)


def is_arrows_unit(dtype: Any) -> bool:
    """Whether Arrow counts in the same unit as this type of NumPy's times."""
    return bool(dtype.str.endswith(("[s]", "[ms]", "[us]", "[ns]")))


def _sort(kind: type) -> str:
    sorts: dict[str, tuple[type, ...]] = {
        "truth": (bool, *classes_of("numpy", "bool_")),
        "text": (str,),
        "bytes": (bytes, bytearray, memoryview),
        "uuid": (uuid.UUID,),
        "time": (datetime.date, datetime.time, datetime.timedelta, *classes_of("numpy", "datetime64", "timedelta64")),
        "number": (numbers.Real, decimal.Decimal),
    }
    for sort, members in sorts.items():
        if issubclass(kind, members):
            return sort
    raise ValueError(f"no column holds an object of the class {kind.__name__}")


def _packed(values: Sequence[Any], classes: set[type], kind: pa.DataType) -> pa.Array:
    if memoryview in classes:
        values = [bytes(value) if isinstance(value, memoryview) else value for value in values]
    array = pa.array(values, kind)
    if isinstance(array, pa.ChunkedArray):
        # Strings or binaries of over 2 GiB in all.
        return array.cast(pa.large_string() if kind in _TEXTS else pa.large_binary()).combine_chunks()
    return array


def _numbers(values: Sequence[Any], classes: set[type], wanted: pa.DataType) -> pa.Array:
    if pa.types.is_temporal(wanted):
        if others := [each.__name__ for each in classes if not issubclass(each, numbers.Integral)]:
            raise ValueError(f"a {min(others)} is not a time")
        return pa.array([None if value is None else int(value) for value in values], wanted)
    own = _numpy_type(classes)
    if not classes <= {int, float, decimal.Decimal}:
        values = [None if value is None else _plain(value) for value in values]
        classes = set(map(type, values)) - {type(None)}
    if classes == {float}:
        return _exact.narrowed(pa.array(values, pa.float64()), own if pa.types.is_null(wanted) else wanted)
    if classes == {int}:
        for kind in (pa.int64(), pa.uint64()):
            with contextlib.suppress(OverflowError, pa.ArrowInvalid):
                return _exact.narrowed(pa.array(values, kind), own if pa.types.is_null(wanted) else wanted)
    elif classes == {int, float}:
        try:
            return _floats(values, wanted)
        except ValueError:
            if not (pa.types.is_integer(wanted) or pa.types.is_decimal(wanted)):
                raise
    decimals = [None if value is None else _exact.as_decimal(value) for value in values]
    if endless := [value for value in decimals if value is not None and not value.is_finite()]:
        raise ValueError(f"no decimal is {endless[0]}")
    return _exact.checked(values, pa.array(decimals))


def _numpy_type(classes: set[type]) -> pa.DataType:
    """The type that holds these numbers if they are all NumPy's, and otherwise the null type."""
    if all(issubclass(each, classes_of("numpy", "number")) for each in classes):
        import numpy as np

        with contextlib.suppress(pa.ArrowNotImplementedError):
            return pa.from_numpy_dtype(np.result_type(*classes))
    return pa.null()


def _plain(number: Any) -> int | float | decimal.Decimal:
    if isinstance(number, decimal.Decimal):
        return decimal.Decimal(number)
    if isinstance(number, numbers.Integral):
        return int(number)
    if float(number) != number and number == number:
        raise ValueError(f"no float64 is {number!r}")
    return float(number)


def _floats(values: Sequence[Any], wanted: pa.DataType) -> pa.Array:
    """Floats among integers. Only the floats may be rounded."""
    array = _exact.narrowed(pa.array([None if v is None else float(v) for v in values], pa.float64()), wanted)
    is_integer = pa.array([type(value) is int for value in values], pa.bool_())
    _exact.checked([value for value in values if type(value) is int], array.filter(is_integer))
    return array
