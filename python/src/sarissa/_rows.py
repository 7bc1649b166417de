"""Turns what a caller gives as rows into record batches."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pyarrow as pa

from ._errors import InvalidInputError
from ._values import WrongValues, frame_columns, to_array

Source = tuple[pa.Schema, Iterable[pa.RecordBatch]]


def source(data: Any, target: Callable[[], pa.Schema]) -> Source:
    """The rows' schema and batches, which are a list if they can be read again.

    `target` is asked for the columns' types only if the rows are not Arrow's already.
    """
    try:
        return _given(data, target)
    except WrongValues as wrong:
        raise InvalidInputError(f"The rows have {wrong}.") from None
    except (pa.ArrowException, TypeError) as error:
        raise InvalidInputError(
            f"Cannot read rows from this {type(data).__name__}: {error}. "
            "Give an Arrow table, batch or reader, a data frame, a dict of columns or a list of dicts."
        ) from error


def check_no_gaps(data: Any, target: Callable[[], pa.Schema]) -> None:
    """Refuses a list of dicts of which only some have a column of the table, since the others would get null there."""
    if not (isinstance(data, list) and all(isinstance(row, Mapping) for row in data)):
        return
    counts = Counter(name for row in data for name in row)
    if partial := {name for name, count in counts.items() if count < len(data)}:
        for name in filter(partial.__contains__, target().names):
            position = next(i for i, row in enumerate(data) if name not in row)
            raise InvalidInputError(
                f"Row {position} has no '{name}', which others have, so a merge would overwrite its cell with null. "
                "Merge rows with other columns separately, or give None there."
            )


def _given(data: Any, target: Callable[[], pa.Schema]) -> Source:
    if isinstance(data, pa.RecordBatch):
        return data.schema, [data]
    if isinstance(data, pa.RecordBatchReader):
        return data.schema, data
    if isinstance(data, pa.Table):
        return data.schema, data.to_batches()
    if isinstance(data, list) and all(isinstance(row, Mapping) for row in data):
        # pyarrow would take the columns from the first row alone, and drop the others unseen.
        names = dict.fromkeys(name for row in data for name in row) if data else target().names
        data = {name: [row.get(name) for row in data] for name in names}
    elif hasattr(data, "iloc") or hasattr(data, "get_column"):
        # A frame of pandas or of Polars. An index that has no name only numbers the rows.
        frame = data.reset_index() if hasattr(data, "iloc") and any(data.index.names) else data
        data = frame_columns(frame)
    if isinstance(data, Mapping):
        types = {field.name: field.type for field in target()}
        columns = {name: to_array(name, values, types.get(name), None) for name, values in data.items()}
        return _given(pa.table(columns), target)
    if isinstance(data, list):
        return _given(pa.Table.from_batches(data), target)
    return _given(pa.RecordBatchReader.from_stream(data), target)
