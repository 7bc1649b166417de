"""Turns what a function returns, or a caller gives, into columns, and refuses what does not fit."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from . import _exact

Types = Mapping[str, pa.DataType | None]


class WrongValues(Exception):
    """The message says what was given, to follow a word such as "returned"."""


def to_columns(result: Any, types: Types, rows: int) -> list[pa.Array]:
    """The columns in the order of `types`. One whose type is None takes that of its values."""
    columns = _by_name(result, types)
    if columns.keys() != types.keys():
        raise WrongValues(f"the columns {list(columns)}, but the job writes {list(types)}")
    for name in types:
        _check_order(name, columns[name])
    return [to_array(name, columns[name], kind, rows) for name, kind in types.items()]


def _check_order(name: str, values: Any) -> None:
    """Values go by position, whereas pandas would put those of a sorted or grouped series back on their rows."""
    if hasattr(values, "iloc") and not values.index.is_monotonic_increasing:
        if set(values.index) == set(range(len(values))):
            raise WrongValues(f"a series for '{name}' whose rows are out of order. Call sort_index() on it")


def _by_name(result: Any, types: Types) -> Mapping[str, Any]:
    if isinstance(result, Mapping):
        return result
    if isinstance(result, pa.RecordBatch | pa.Table):
        return dict(zip(_distinct(result.schema.names), result.columns, strict=True))
    if hasattr(result, "columns"):
        return frame_columns(result)
    if len(types) == 1:
        return dict.fromkeys(types, result)
    if isinstance(result, tuple) and len(result) == len(types):
        return dict(zip(types, result, strict=True))
    raise WrongValues(f"a {type(result).__name__}, but {list(types)} take a dict, a batch or a tuple")


def frame_columns(frame: Any) -> dict[str, Any]:
    return {name: frame[name] for name in _distinct(list(frame.columns))}


def _distinct(names: list[str]) -> list[str]:
    if len(set(names)) != len(names):
        raise WrongValues(f"the columns {names}, with a name twice")
    return names


def to_array(name: str, values: Any, wanted: pa.DataType | None, rows: int | None) -> pa.Array:
    if values is None or isinstance(values, str | bytes | Mapping | set):
        raise WrongValues(f"{type(values).__name__} for '{name}', which takes an array")
    try:
        array = _array(values, wanted)
        if rows is not None and len(array) != rows:
            raise WrongValues(f"{len(array)} values of '{name}' for a batch of {rows} rows")
        wanted = storable(array.type) if wanted is None else wanted
        if array.type == wanted:
            return array
        if not _same_values(array.type, wanted):
            raise WrongValues(f"{array.type} for '{name}', which is {wanted}. Cast the values")
        return array.cast(wanted)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
        raise WrongValues(f"values for '{name}' that are no array of {wanted or 'one type'}: {error}") from None


def _array(values: Any, wanted: pa.DataType | None) -> pa.Array:
    if isinstance(values, pa.Array):
        return values
    if isinstance(values, pa.ChunkedArray):
        return values.combine_chunks()
    if hasattr(values, "__arrow_c_stream__") and not hasattr(values, "iloc"):
        return pa.chunked_array(values).combine_chunks()
    if hasattr(values, "__array__") and not hasattr(values, "iloc") and not hasattr(values, "mask"):
        values = values.__array__()
    if getattr(values, "ndim", 1) == 2:
        return pa.FixedSizeListArray.from_arrays(pa.array(values.reshape(-1)), values.shape[1])
    if getattr(values, "dtype", object) != object:  # noqa: E721 (NumPy's types compare equal to Python's)
        return pa.array(values)
    # Python's objects have no width, so they take the column's.
    values = values if hasattr(values, "__len__") else list(values)
    if wanted is not None and (pa.types.is_integer(wanted) or wanted.num_fields):
        try:
            _check_fit(pa.infer_type(values, from_pandas=True), wanted)
        except pa.ArrowException:
            # Tuples of mixed types have no type of their own, and could hide a float.
            if _has_integers(wanted):
                raise
    array = pa.array(values, wanted)
    if wanted is not None:
        _exact.check(values, array)
    return array


def storable(kind: pa.DataType) -> pa.DataType:
    """The type with its dictionaries and views decoded, since a table stores neither."""
    if pa.types.is_dictionary(kind):
        return storable(kind.value_type)
    if pa.types.is_string_view(kind):
        return pa.string()
    if pa.types.is_binary_view(kind):
        return pa.binary()
    if pa.types.is_struct(kind):
        return pa.struct([storable_field(field) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(storable_field(kind.value_field))
    if pa.types.is_large_list(kind):
        return pa.large_list(storable_field(kind.value_field))
    return kind


def storable_field(field: pa.Field) -> pa.Field:
    return field.with_type(storable(field.type))


def _is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def _has_integers(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or any(_has_integers(kind.field(i).type) for i in range(kind.num_fields))


def _check_fit(given: pa.DataType, wanted: pa.DataType) -> None:
    """Refuses the Python values that pyarrow would cut, drop or take apart unseen."""
    if _is_list(given) and _is_list(wanted):
        _check_fit(given.value_type, wanted.value_type)
    elif pa.types.is_struct(given) and pa.types.is_struct(wanted):
        types = {field.name: field.type for field in wanted}
        for field in given:
            if field.name not in types:
                raise WrongValues(f"the key '{field.name}', which {wanted} lacks")
            _check_fit(field.type, types[field.name])
    elif pa.types.is_integer(wanted) and (pa.types.is_floating(given) or pa.types.is_decimal(given)):
        raise WrongValues(f"floats or decimals for values of {wanted}. Round them")
    elif _is_list(wanted) and pa.types.is_string(given):
        raise WrongValues(f"strings for values of {wanted}. Put each in a list")


def _same_values(given: pa.DataType, wanted: pa.DataType) -> bool:
    """Whether two types differ only in layout, so that a cast changes no value."""
    given = storable(given)
    if given == wanted or pa.types.is_null(given):
        return True
    if _is_list(given) and _is_list(wanted):
        return _same_values(given.value_type, wanted.value_type)
    if pa.types.is_struct(given) and pa.types.is_struct(wanted):
        return [field.name for field in given] == [field.name for field in wanted] and all(
            _same_values(a.type, b.type) for a, b in zip(given, wanted, strict=True)
        )
    return {given, wanted} in ({pa.string(), pa.large_string()}, {pa.binary(), pa.large_binary()})


def is_settled(kind: pa.DataType) -> bool:
    """Whether values of this type show what their column's should be. Nulls and empty lists do not."""
    return not pa.types.is_null(kind) and all(is_settled(kind.field(i).type) for i in range(kind.num_fields))
