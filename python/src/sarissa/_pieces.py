"""Turns rows that are in memory into an Arrow table: all that a caller gives, or one item of a stream."""

import functools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from . import _frames, _values
from ._errors import InvalidInputError
from ._frames import Inputs
from ._values import WrongValues


@dataclass(frozen=True)
class Target:
    """Where rows go. `_rows.source` describes the attributes."""

    get_schema: Callable[[], pa.Schema]
    adds_columns: bool = True
    fills_gaps: bool = False
    inputs: Inputs | None = None

    @functools.cached_property
    def types(self) -> dict[str, pa.DataType]:
        return {field.name: field.type for field in self.get_schema()}

    def check_settled(self, name: str, kind: pa.DataType) -> None:
        if self.adds_columns and name not in self.types and not _values.is_settled(kind):
            raise InvalidInputError(
                f"The values of the new column '{name}' do not show its type, as they have only None, [] or {{}} in "
                f"{kind}. Give them as pyarrow.array(values, type), or make the table from a schema and append to it."
            )


def is_row_list(data: Any) -> bool:
    return isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data)


def columns_of(data: Any) -> Mapping[str, Any] | None:
    """The columns as they were given, or None if these are not rows in memory."""
    if isinstance(data, Mapping):
        return data
    if is_row_list(data):
        # pyarrow would take the columns from the first row alone, and drop the others unseen.
        names = dict.fromkeys(name for row in data for name in row)
        if data and not names:
            raise WrongValues("no columns. Give None for at least one")
        return {name: [row.get(name) for row in data] for name in names}
    columns = _values.named_columns(data)
    return columns if columns is None or not hasattr(data, "iloc") else {**_levels(data, columns), **columns}


def _levels(frame: Any, columns: Mapping[str, Any]) -> dict[str, Any]:
    """The columns in a pandas index. One that has no name only numbers the rows."""
    if not any(frame.index.names):
        return {}
    names = _values.distinct([name or f"level_{i}" for i, name in enumerate(frame.index.names)])
    levels = {name: frame.index.get_level_values(i) for i, name in enumerate(names)}
    for name in levels.keys() & columns.keys():
        if not levels[name].to_series(index=frame.index).equals(columns[name]):
            raise WrongValues(f"an index and a column that differ, and are both named '{name}'. Rename or drop one")
    return levels


def to_table(columns: Mapping[str, Any], target: Target, is_whole: bool) -> pa.Table:
    """`is_whole` says that no other rows come with these."""
    for name in columns:
        if not isinstance(name, str):
            raise WrongValues(f"a column named {name!r}. Give each column a string as its name")
    _check_indexes(columns, target, is_whole)
    arrays = {name: _values.to_array(name, values, target.types.get(name), None) for name, values in columns.items()}
    if len(set(map(len, arrays.values()))) > 1:
        lengths = {name: len(array) for name, array in arrays.items()}
        raise InvalidInputError(f"Cannot read rows from columns of different lengths: {lengths}. Give each every row.")
    return pa.table(arrays)


def _check_indexes(columns: Mapping[str, Any], target: Target, is_whole: bool) -> None:
    series = [(name, values) for name, values in columns.items() if hasattr(values, "iloc")]
    for name, values in series[1:]:
        if _frames.are_shuffled(series[0][1].index, values.index):
            raise WrongValues(
                f"series for '{series[0][0]}' and '{name}' whose indexes are in different orders. "
                "Put them in one data frame, which aligns them"
            )
    if target.inputs is not None:
        for name, values in series:
            _values.check_order(name, values, target.inputs if is_whole else None)


def first_gap(rows: Sequence[Mapping[str, Any]], target: Target) -> tuple[int, str] | None:
    """A row that lacks a column of the table which others have, and that column."""
    counts = Counter(name for row in rows for name in row)
    if partial := {name for name, count in counts.items() if count < len(rows)}:
        for name in filter(partial.__contains__, target.types):
            return next(i for i, row in enumerate(rows) if name not in row), name
    return None
