"""Reads the series of pandas and Polars, and what the index of one says about its order."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import pyarrow as pa

from . import _exact, _objects
from ._optional import is_a

Inputs: TypeAlias = Callable[[], pa.RecordBatch | pa.Table]


def is_frame(data: Any) -> bool:
    return hasattr(data, "get_column") or (hasattr(data, "iloc") and hasattr(data, "columns"))


def is_pandas(values: Any) -> bool:
    """Whether it is a series, an index or one of pandas' own arrays."""
    return is_a(values, "pandas", "Series", "Index") or is_a(values, "pandas.api.extensions", "ExtensionArray")


def from_pandas(values: Any, wanted: pa.DataType) -> pa.Array | pa.ChunkedArray:
    """What pandas calls missing is null. That is so of a NaN, but not of one within a list or a dict."""
    import numpy as np
    import pandas as pd

    series = values if isinstance(values, pd.Series) else pd.Series(values, dtype=values.dtype)
    if isinstance(series.dtype, pd.SparseDtype):
        return from_pandas(series.sparse.to_dense(), wanted)
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        categories = from_pandas(series.cat.categories, wanted)
        return pa.DictionaryArray.from_arrays(
            pa.array(codes, mask=codes < 0),
            categories.combine_chunks() if isinstance(categories, pa.ChunkedArray) else categories,
        )
    if not isinstance(series.dtype, np.dtype):
        return pa.array(series)
    missing = series.isna().to_numpy()
    plain = series.to_numpy()
    if missing.any():
        plain = plain.view(np.ma.MaskedArray)
        plain.mask = missing
    return _objects.from_numpy(plain, wanted)


def from_polars(series: Any, wanted: pa.DataType) -> pa.Array | pa.ChunkedArray:
    """Arrow has no such integers, and for objects it would be given their addresses."""
    if str(series.dtype) in ("Object", "Int128", "UInt128"):
        return _objects.to_arrow(series.to_list(), wanted)
    return pa.chunked_array(series)


def is_in_order(index: Any, inputs: Inputs | None) -> bool:
    """Whether values with this pandas index can go by position to the rows that they were computed from.

    Labels with a name must be those of an input, row by row. Others must not be a shuffle of an input or of 0 to n.
    """
    names = list(getattr(index, "names", [None]))
    if names == [None]:
        labels = list(index)
        if labels == list(range(len(labels))):
            return True
        if set(labels) == set(range(len(labels))):
            return False
        if inputs is None:
            return all(label == 0 or _follows(last, label) for last, label in itertools.pairwise(labels))
        given, columns = _labels(index), list(_comparable(inputs().columns))
        return given in columns or not any(Counter(given) == Counter(column) for column in columns)
    if inputs is None:
        return False
    rows = inputs()
    candidates = ([rows[name]] if name in rows.schema.names else rows.columns for name in names)
    return all(_labels(index.get_level_values(i)) in _comparable(columns) for i, columns in enumerate(candidates))


def _follows(last: Any, label: Any) -> bool:
    return isinstance(last, int) and isinstance(label, int) and last < label


def _labels(index: Any) -> list[Any]:
    try:
        return _hashable(from_pandas(index, pa.null()))
    except _exact.REFUSALS:
        return list(index)


def _comparable(columns: Iterable[pa.Array | pa.ChunkedArray]) -> Iterable[list[Any]]:
    return (_hashable(column) for column in columns if not getattr(column.type, "storage_type", column.type).num_fields)


def _hashable(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    return [
        None if value != value else tuple(value) if isinstance(value, list) else value for value in column.to_pylist()
    ]


def are_shuffled(one: Any, other: Any) -> bool:
    """Whether two indexes have the same labels in another order."""
    return not one.equals(other) and Counter(one) == Counter(other)
