"""Turns what a caller gives as rows into record batches."""

import functools
import itertools
import os
from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa

from . import _datasets, _hugging_face, _pieces, _row_dicts, _streams, _values
from ._errors import InvalidInputError
from ._frames import Inputs
from ._optional import is_a
from ._pieces import Target

Source = tuple[pa.Schema, Iterable[pa.RecordBatch]]

_ROWS = "Give an Arrow table, reader or dataset, a data frame, a dict of columns, a list of dicts or a generator."


def source(
    data: Any,
    target: Callable[[], pa.Schema],
    *,
    adds_columns: bool = True,
    fills_gaps: bool = False,
    inputs: Inputs | None = None,
) -> Source:
    """The rows' schema and batches, which are a list if they can be read again.

    Args:
        target: Gives the columns' types. It is asked at most once, and before this returns.
        adds_columns: Whether a column that `target` lacks may be made, so that its values must show its type.
        fills_gaps: Whether an item of a stream that lacks a column of `target` gets null there, as it may in an
            append. In a merge that would overwrite a value.
        inputs: Gives the rows to which these go by position, so that a pandas index can be checked against them.
    """
    try:
        return _given(data, Target(target, adds_columns, fills_gaps, inputs and functools.cache(inputs)))
    except _values.WrongValues as wrong:
        raise InvalidInputError(f"The rows have {wrong}.") from None


def check_no_gaps(data: Any, target: Callable[[], pa.Schema]) -> None:
    """Refuses a list of dicts of which only some have a column of the table, since the others would get null there."""
    if _pieces.is_row_list(data) and (gap := _pieces.first_gap(data, Target(target))):
        raise InvalidInputError(
            f"Row {gap[0]} has no '{gap[1]}', which others have, so a merge would overwrite its cell with null. "
            "Merge rows with other columns separately, or give None there."
        )


def _given(data: Any, target: Target) -> Source:
    if isinstance(data, pa.RecordBatch):
        return _table(pa.Table.from_batches([data]), target)
    if isinstance(data, pa.Table):
        return _table(data, target)
    if is_a(data, "sarissa", "Table"):
        raise _unreadable(data, "Give its scan().")
    if isinstance(data, str | os.PathLike):
        raise _unreadable(data, f"{_ROWS} For files, give pyarrow.dataset.dataset(path).")
    if isinstance(data, pa.RecordBatchReader):
        return data.schema, itertools.chain.from_iterable(map(_streams.copied, data))
    if is_a(data, "pyarrow.dataset", "Dataset"):
        return data.schema, _datasets.batches(data)
    if is_a(data, "pyarrow.dataset", "Scanner"):
        return data.projected_schema, _datasets.scanned_batches(data)
    if is_a(data, "polars", "LazyFrame"):
        return _streams.stream(itertools.chain([data.clear().collect()], data.collect_batches()), target)
    if is_a(data, "datasets", "Dataset", "IterableDataset"):
        return _streams.stream(_hugging_face.items(data, target), target)
    if is_a(data, "datasets", "DatasetDict", "IterableDatasetDict"):
        raise _unreadable(data, f"Give one of its splits: {list(data)}.")
    if (columns := _pieces.columns_of(data)) is not None:
        table = _pieces.to_table(columns or dict.fromkeys(target.types, ()), target, is_whole=True)
        for name, values in columns.items():
            if not isinstance(values, pa.Array | pa.ChunkedArray):
                target.check_settled(name, table[name].type)
        return table.schema, table.to_batches()
    return _others(data, target)


def _table(table: pa.Table, target: Target) -> Source:
    for i, field in enumerate(table.schema):
        # A column with no values has whatever type its library gives by default.
        if _values.is_blank(table.column(i)) and target.types.get(field.name, field.type) != field.type:
            table = table.set_column(i, field.name, pa.nulls(table.num_rows))
    return table.schema, table.to_batches()


def _others(data: Any, target: Target) -> Source:
    if hasattr(data, "__arrow_c_stream__"):
        try:
            reader = pa.RecordBatchReader.from_stream(data)
        except pa.ArrowException as error:
            raise _unreadable(data, f"{error}. {_ROWS}") from error
        return reader.schema, reader
    if is_a(data, "numpy", "ndarray") and data.dtype.kind != "O":
        raise _unreadable(data, "It has no column names. Give a dict such as {'vector': array}, or a structured array.")
    if not isinstance(data, Iterable) or isinstance(data, bytes):
        raise _unreadable(data, _ROWS)
    if not isinstance(data, list | tuple):
        return _streams.stream(_row_dicts.grouped(data, target), target)
    if all(isinstance(item, pa.RecordBatch) and item.schema.equals(data[0].schema) for item in data):
        return _table(pa.Table.from_batches(data), target)
    schema, batches = _streams.stream(_row_dicts.grouped(data, target), target)
    return schema, list(batches)


def _unreadable(data: Any, advice: str) -> InvalidInputError:
    return InvalidInputError(f"Cannot read rows from this {type(data).__name__}. {advice}")
