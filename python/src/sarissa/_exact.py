"""The one place that decides whether a conversion has kept its values.

pyarrow's own conversions cut fractions and times, wrap integers and read text as numbers, with no error. So values
first get a type that holds them as they are, and leave it only by `cast`, by `narrowed`, or by the server's exact cast.
"""

import decimal
import math
import operator
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from . import _layouts

REFUSALS = (pa.ArrowException, TypeError, ValueError, ArithmeticError, NotImplementedError)


def checked(numbers: Sequence[Any], array: pa.Array) -> pa.Array:
    """The array, if it reads back as these numbers. Otherwise it raises ValueError."""
    for given, stored in zip(numbers, _numbers(array), strict=True):
        if not _is_same(given, stored):
            raise ValueError(f"{given} would become {stored}")
    return array


def _numbers(array: pa.Array) -> list[Any]:
    return list((array.cast(pa.float64()) if pa.types.is_floating(array.type) else array).to_pylist())


def _is_same(one: Any, other: Any) -> bool:
    """Python compares numbers of any two classes exactly. Beside a decimal, a float stands for its spelling too."""
    if one == other or (one != one and other != other):
        return True
    return {type(one), type(other)} == {float, decimal.Decimal} and as_decimal(one) == as_decimal(other)


def as_decimal(number: Any) -> decimal.Decimal:
    is_fraction = isinstance(number, float) and not number.is_integer()
    return decimal.Decimal(repr(number) if is_fraction else number)


def narrowed(numbers: pa.Array, wanted: pa.DataType) -> pa.Array:
    """Python's numbers have no width, so they take the column's, unless one is beyond its range.

    This rounds floats, and is the only change that a value ever undergoes.
    """
    if pa.types.is_integer(numbers.type) and pa.types.is_integer(wanted):
        try:
            return numbers.cast(wanted)
        except pa.ArrowInvalid:
            return numbers
    if pa.types.is_floating(numbers.type) and pa.types.is_floating(wanted) and numbers.type != wanted:
        rounded = numbers.cast(wanted, safe=False)
        overflows = pc.and_(pc.is_inf(rounded.cast(pa.float64())), pc.is_finite(numbers.cast(pa.float64())))
        # Only those that overflow keep their value, so that the refusal names one of them.
        if pc.any(overflows).as_py():
            return pc.if_else(overflows, numbers.cast(pa.float64()), rounded.cast(pa.float64()))
        return rounded
    return numbers


def cast(array: pa.Array, kind: pa.DataType) -> pa.Array:
    """Casts by the server's rules, for a stream, whose batches must all have one type. Raises one of `REFUSALS`."""
    given = array.type
    if given == kind:
        return array
    if pa.types.is_dictionary(given):
        return cast(array.dictionary_decode(), kind)
    if pa.types.is_run_end_encoded(given):
        return cast(pc.run_end_decode(array), kind)
    if isinstance(kind, pa.BaseExtensionType) and not isinstance(given, pa.BaseExtensionType):
        return pa.ExtensionArray.from_storage(kind, cast(array, kind.storage_type))
    if isinstance(given, pa.BaseExtensionType) and not isinstance(kind, pa.BaseExtensionType):
        return cast(array.storage, kind)
    if array.null_count == len(array):
        return pa.nulls(len(array), kind)
    if pa.types.is_dictionary(kind):
        return cast(array, kind.value_type).dictionary_encode().cast(kind)
    if _family(given) != _family(kind):
        raise ValueError(f"no {given} is cast to {kind}")
    if pa.types.is_struct(kind):
        return _cast_structs(array, kind)
    if _layouts.is_list(kind):
        return _cast_lists(array, kind)
    if _family(kind) == "number":
        return _cast_numbers(array, kind)
    result = array.cast(kind)
    if pa.types.is_temporal(kind) and not result.cast(given).equals(array):
        raise ValueError(f"it is finer than {kind}")
    return result


def _family(kind: pa.DataType) -> object:
    """Casts stay within a family."""
    types = pa.types
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
        return "number"
    if kind in (pa.string(), pa.large_string(), pa.string_view()):
        return "text"
    if kind in (pa.binary(), pa.large_binary(), pa.binary_view()) or types.is_fixed_size_binary(kind):
        return "bytes"
    if types.is_timestamp(kind) or types.is_date(kind):
        return "instant" if getattr(kind, "tz", None) else "local time"
    tests = (types.is_time, types.is_duration, types.is_struct, _layouts.is_list)
    return next((test for test in tests if test(kind)), kind)


def _cast_numbers(array: pa.Array, kind: pa.DataType) -> pa.Array:
    if pa.types.is_integer(array.type) and pa.types.is_integer(kind):
        return array.cast(kind)
    if pa.types.is_decimal(array.type) or pa.types.is_decimal(kind):
        return _cast_decimals(array, kind)
    wide = array.cast(pa.float64(), safe=False)
    result = wide.cast(kind, safe=False)
    # A float64 holds every float, and every integer below 2^53.
    is_kept = pc.and_(pc.equal(result.cast(pa.float64(), safe=False), wide), pc.less(pc.abs(wide), 2.0**53))
    doubtful = pc.invert(is_kept)
    checked(_numbers(array.filter(doubtful)), result.filter(doubtful))
    return result


def _cast_decimals(array: pa.Array, kind: pa.DataType) -> pa.Array:
    """Arrow's casts to and from decimals miss the nearest float, and refuse by the types rather than by the values."""
    numbers = _numbers(array)
    if pa.types.is_floating(kind):
        result = pa.array([None if number is None else float(number) for number in numbers], pa.float64()).cast(kind)
        checked(numbers, pc.if_else(_are_equal(numbers, result), result.cast(pa.float64()), _spelled(result)))
        return result
    if pa.types.is_floating(array.type):
        fits = [x is None or not math.isfinite(x) or x.as_integer_ratio()[1] <= 2**kind.scale for x in numbers]
        spelled = _numbers(_spelled(array))
        numbers = [decimal.Decimal(x) if x and fit else y for x, y, fit in zip(numbers, spelled, fits, strict=True)]
    convert = as_decimal if pa.types.is_decimal(kind) else int
    return checked(numbers, pa.array([None if number is None else convert(number) for number in numbers], kind))


def _are_equal(numbers: list[Any], array: pa.Array) -> pa.Array:
    return pa.array(map(operator.eq, numbers, _numbers(array)), pa.bool_())


def _spelled(floats: pa.Array) -> pa.Array:
    """The float64 of each float's shortest spelling, which Arrow knows only for a float32."""
    return (floats.cast(pa.string()) if floats.type == pa.float32() else floats).cast(pa.float64())


def _cast_structs(array: pa.Array, kind: pa.StructType) -> pa.Array:
    members = dict(zip((field.name for field in array.type), array.flatten(), strict=True))
    if len(members) < array.type.num_fields or members.keys() - {field.name for field in kind}:
        raise ValueError(f"{kind} has no place for a field of {array.type}")
    fields = [cast(members.get(field.name, pa.nulls(len(array))), field.type) for field in kind]
    return pa.StructArray.from_arrays(fields, fields=list(kind), mask=_layouts.nulls(array))


def _cast_lists(array: pa.Array, kind: pa.DataType) -> pa.Array:
    lengths, items = _layouts.split(array)
    item = kind.field(0).type
    is_map = pa.types.is_map(kind) or pa.types.is_map(array.type)
    if is_map and all(pa.types.is_struct(entry) and entry.num_fields == 2 for entry in (item, items.type)):
        # Libraries differ in what they call a map's key and value.
        names = [field.name for field in item]
        if not {field.name for field in items.type} <= set(names):
            items = pa.StructArray.from_arrays(items.flatten(), names, mask=_layouts.nulls(items))
    return _layouts.join(lengths, cast(items, item), kind)
