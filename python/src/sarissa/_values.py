"""Turns what a function returns, or a caller gives, into columns. The server casts them to the table's types."""

from collections.abc import Iterator, Mapping
from numbers import Number
from typing import Any, TypeAlias

import pyarrow as pa

from . import _exact, _frames, _objects
from ._frames import Inputs
from ._optional import is_a

Types = Mapping[str, pa.DataType | None]
Column: TypeAlias = pa.Array | pa.ChunkedArray


class WrongValues(Exception):
    """The message says what was given, to follow a word such as "returned"."""


def to_table(result: Any, types: Types, inputs: pa.RecordBatch, ignores_others: bool = False) -> pa.Table:
    """The columns in the order of `types`, which guide only the conversion of Python's own objects."""
    columns = _by_name(result, types)
    if not (columns.keys() >= types.keys() if ignores_others else columns.keys() == types.keys()):
        raise WrongValues(f"the columns {list(columns)}, but the job writes {list(types)}")
    for name in types:
        check_order(name, columns[name], lambda: inputs)
    return pa.table({name: to_array(name, columns[name], kind, inputs.num_rows) for name, kind in types.items()})


def check_order(name: str, values: Any, inputs: Inputs | None) -> None:
    """Values go by position, whereas pandas would put those of a sorted or grouped series back on their rows."""
    if hasattr(values, "iloc") and not _frames.is_in_order(values.index, inputs):
        raise WrongValues(
            f"a series for '{name}' whose index does not follow the input rows. Put it in their order, with "
            "sort_index() for row numbers or reindex() for labels. If it is in their order, call reset_index(drop=True)"
        )


def _by_name(result: Any, types: Types) -> Mapping[str, Any]:
    if isinstance(result, Mapping):
        return result
    if is_a(result, "polars", "LazyFrame"):
        result = result.collect()
    if (columns := named_columns(result)) is not None:
        # The fields of a structured array may be those of one struct.
        if not hasattr(result, "dtype") or len(types) > 1 or columns.keys() == types.keys():
            return columns
    if len(types) == 1:
        return dict.fromkeys(types, result)
    if isinstance(result, tuple) and set(getattr(result, "_fields", ())) & types.keys():
        return dict(zip(result._fields, result, strict=True))  # type: ignore[attr-defined]
    if isinstance(result, tuple) and len(result) == len(types):
        return dict(zip(types, result, strict=True))
    raise WrongValues(f"a {type(result).__name__}, but {list(types)} take a dict, a batch or a tuple")


def named_columns(data: Any) -> dict[str, Any] | None:
    """Those of a batch, a table, a frame or a structured array, and None for anything else."""
    if isinstance(data, pa.RecordBatch | pa.Table):
        return dict(zip(distinct(data.schema.names), data.columns, strict=True))
    if _frames.is_frame(data):
        return {name: data[name] for name in distinct(list(data.columns))}
    if is_a(data, "numpy", "ndarray") and data.dtype.names:
        return {name: data[name] for name in data.dtype.names}
    return None


def distinct(names: list[str]) -> list[str]:
    if len(set(names)) != len(names):
        raise WrongValues(f"the columns {names}, with a name twice")
    return names


def to_array(name: str, values: Any, wanted: pa.DataType | None, rows: int | None) -> Column:
    is_scalar = values is None or getattr(values, "ndim", 1) == 0 or isinstance(values, Number)
    if is_scalar or isinstance(values, str | bytes | bytearray | Mapping | set | frozenset):
        advice = ". Give a single row in a list, as [row]" if rows is None else ""
        raise WrongValues(f"{type(values).__name__} for '{name}', which takes an array{advice}")
    if isinstance(values, Iterator):
        values = list(values)  # What it raises is the caller's own error.
    try:
        array = _array(values, pa.null() if wanted is None else wanted)
    except _exact.REFUSALS as error:
        raise WrongValues(f"values for '{name}' that are no array of {wanted or 'one type'}: {error}") from None
    if rows is not None and len(array) != rows:
        raise WrongValues(f"{len(array)} values of '{name}' for a batch of {rows} rows")
    # A column with no values has whatever type its library gives by default.
    return pa.nulls(len(array)) if wanted not in (None, array.type) and is_blank(array) else array


def is_blank(column: Column) -> bool:
    return bool(column.null_count == len(column))


def _array(values: Any, wanted: pa.DataType) -> Column:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if _frames.is_pandas(values):
        return _frames.from_pandas(values, wanted)
    if is_a(values, "polars", "Series"):
        return _frames.from_polars(values, wanted)
    if _frames.is_frame(values):
        raise ValueError("they are a data frame. Give one of its columns, or its to_numpy()")
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        return pa.chunked_array(values) if hasattr(values, "__arrow_c_stream__") else pa.array(values)
    if hasattr(values, "__array__"):
        return _objects.from_numpy(_objects.as_numpy(values), wanted)
    return _objects.to_arrow(values if isinstance(values, list) else list(values), wanted)


def joined(parts: list[pa.RecordBatch]) -> pa.Table | None:
    """The results of several calls under types that hold them all, or None if Arrow finds no such types."""
    try:
        schema = pa.unify_schemas([part.schema for part in parts], promote_options="permissive")
        columns = [pa.chunked_array([_exact.cast(part[field.name], field.type) for part in parts]) for field in schema]
    except _exact.REFUSALS:
        return None
    return pa.table(columns, schema=schema)


def is_settled(kind: pa.DataType) -> bool:
    """Whether values of this type show what their column's should be. Nulls, empty lists and empty dicts do not."""
    if pa.types.is_dictionary(kind):
        return is_settled(kind.value_type)
    is_open = pa.types.is_null(kind) or kind == pa.struct([])
    return not is_open and all(is_settled(kind.field(i).type) for i in range(kind.num_fields))
