"""Turns what a function returns, or a caller gives, into columns. The server casts them to the table's types."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import pyarrow as pa

from . import _objects

Types = Mapping[str, pa.DataType | None]
Column: TypeAlias = pa.Array | pa.ChunkedArray


class WrongValues(Exception):
    """The message says what was given, to follow a word such as "returned"."""


def to_table(result: Any, types: Types, rows: int, ignores_others: bool = False) -> pa.Table:
    """The columns in the order of `types`, which guide only the conversion of Python's own objects."""
    columns = _by_name(result, types)
    if not (columns.keys() >= types.keys() if ignores_others else columns.keys() == types.keys()):
        raise WrongValues(f"the columns {list(columns)}, but the job writes {list(types)}")
    for name in types:
        _check_order(name, columns[name])
    return pa.table({name: to_array(name, columns[name], kind, rows) for name, kind in types.items()})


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


def to_array(name: str, values: Any, wanted: pa.DataType | None, rows: int | None) -> Column:
    if values is None or isinstance(values, str | bytes | Mapping | set):
        raise WrongValues(f"{type(values).__name__} for '{name}', which takes an array")
    try:
        array = _array(values, wanted)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
        raise WrongValues(f"values for '{name}' that are no array of {wanted or 'one type'}: {error}") from None
    if rows is not None and len(array) != rows:
        raise WrongValues(f"{len(array)} values of '{name}' for a batch of {rows} rows")
    return array


def _array(values: Any, wanted: pa.DataType | None) -> Column:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    is_series = hasattr(values, "iloc")
    if hasattr(values, "__arrow_c_stream__") and not is_series:
        return pa.chunked_array(values)
    if hasattr(values, "__array__") and not is_series and not hasattr(values, "mask"):
        values = values.__array__()
    if getattr(values, "ndim", 1) > 1:
        return _vectors(values, wanted)
    if getattr(values, "dtype", object) != object:  # noqa: E721 (NumPy's types compare equal to Python's)
        return pa.array(values)
    if wanted is None:
        return pa.array(values if hasattr(values, "__len__") else list(values))
    return _objects.to_arrow(list(values), wanted, nan_is_null=is_series)


def _vectors(values: Any, wanted: pa.DataType | None) -> pa.Array:
    """Each further dimension of a NumPy array is a level of fixed-size lists, unless the column holds tensors."""
    if isinstance(wanted, pa.FixedShapeTensorType) and values.ndim > 2:
        values = _objects.stored_tensors(values, wanted)
    array = pa.array(values.reshape(-1))
    for size in reversed(values.shape[1:]):
        array = pa.FixedSizeListArray.from_arrays(array, size)
    return array


def is_settled(kind: pa.DataType) -> bool:
    """Whether values of this type show what their column's should be. Nulls and empty lists do not."""
    return not pa.types.is_null(kind) and all(is_settled(kind.field(i).type) for i in range(kind.num_fields))
