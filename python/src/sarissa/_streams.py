"""Turns the items of an iterable into batches of one schema, in bounded memory."""

import bisect
import contextlib
import itertools
import reprlib
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from . import _exact, _pieces, _values
from ._encodings import decoded
from ._errors import InvalidInputError
from ._pieces import Target
from ._values import WrongValues

# The types of new columns are taken from so much of a stream.
_AHEAD_BYTES = 16 << 20
_AHEAD_BATCHES = 1024
_COPIED_BYTES = 16 << 20
_EXTENSION_KEYS = (b"ARROW:extension:name", b"ARROW:extension:metadata")


def stream(items: Iterable[Any], target: Target) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    """Each item is rows in memory. What the iterable itself raises is passed on as it is."""
    known = target.types.keys()
    batches = _batches(items, target)
    ahead: deque[pa.RecordBatch] = deque()
    size = 0
    for batch in batches:
        ahead.append(batch)
        size += batch.get_total_buffer_size()
        if known >= set(batch.schema.names) or size > _AHEAD_BYTES or len(ahead) == _AHEAD_BATCHES:
            break
    schema = _schema([batch.schema for batch in ahead], target)
    return schema, _conformed(itertools.chain((ahead.popleft() for _ in range(len(ahead))), batches), schema, target)


def empty(schema: pa.Schema) -> pa.RecordBatch:
    """`Schema.empty_table` cannot make every type."""
    return pa.RecordBatch.from_arrays([pa.nulls(0, kind) for kind in schema.types], schema=schema)


def copied(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    """Its plain values in memory of their own. Batches are held for a while, and a generator may reuse its arrays."""
    for plain in decoded(batch):
        rows = max(1, _COPIED_BYTES * plain.num_rows // max(1, plain.get_total_buffer_size()))
        for start in range(0, max(1, plain.num_rows), rows):
            try:
                piece = pa.concat_batches([plain.slice(start, rows)])
            except pa.ArrowException as error:
                raise InvalidInputError(f"A batch is not valid Arrow data: {error}. Build it again.") from None
            yield piece


def _batches(items: Iterable[Any], target: Target) -> Iterator[pa.RecordBatch]:
    position = 0
    try:
        for item in items:
            table = _table(item, target, position)
            position += table.num_rows
            if table.num_columns:
                for batch in table.to_batches() or [empty(table.schema)]:
                    yield from copied(batch)
    except WrongValues as wrong:
        raise InvalidInputError(f"The rows from row {position:,} on have {wrong}.") from None


def _table(item: Any, target: Target, position: int) -> pa.Table:
    if isinstance(item, pa.RecordBatch | pa.Table):
        _values.distinct(item.schema.names)
        return item if isinstance(item, pa.Table) else pa.Table.from_batches([item])
    columns = _pieces.columns_of(item)
    if columns is None:
        raise InvalidInputError(
            f"Cannot read rows from an item that is a {type(item).__name__}. "
            "Give Arrow batches or tables, data frames, dicts of columns, or a dict for each row."
        )
    if not target.fills_gaps and _pieces.is_row_list(item) and (gap := _pieces.first_gap(item, target)):
        raise _gap(position + gap[0], gap[1])
    return _pieces.to_table(columns, target, is_whole=False)


def _gap(row: int, name: str) -> InvalidInputError:
    return InvalidInputError(f"Row {row:,} has no '{name}', which other rows have. To write null, give None there.")


def _schema(schemas: list[pa.Schema], target: Target) -> pa.Schema:
    """A column of the table has the table's type, so that whatever fits it can be sent."""
    if not schemas:
        return pa.schema(target.types)
    fields: dict[str, pa.Field] = {}
    for field in itertools.chain.from_iterable(schemas):
        first = fields.setdefault(field.name, field)
        if field.name in target.types:
            fields[field.name] = first.with_type(target.types[field.name]).with_nullable(True)
        elif first != field:
            # Types that do not unite are left to the cast, which names the value.
            with contextlib.suppress(pa.ArrowException):
                pair = [pa.schema([first]), pa.schema([field])]
                fields[field.name] = pa.unify_schemas(pair, promote_options="permissive").field(0)
    for name, field in fields.items():
        target.check_settled(name, field.type)
    return pa.schema(fields.values(), schemas[0].metadata)


def _conformed(batches: Iterable[pa.RecordBatch], schema: pa.Schema, target: Target) -> Iterator[pa.RecordBatch]:
    position = 0
    for batch in batches:
        if not batch.num_rows:
            continue
        if further := [name for name in batch.schema.names if name not in schema.names]:
            raise InvalidInputError(
                f"The rows from row {position:,} on have a column '{further[0]}', which the first rows lack. "
                "Give those the column too, with None."
            )
        yield pa.RecordBatch.from_arrays([_column(batch, field, target, position) for field in schema], schema=schema)
        position += batch.num_rows


def _column(batch: pa.RecordBatch, field: pa.Field, target: Target, position: int) -> pa.Array:
    if field.name not in batch.schema.names:
        if field.name in target.types and not target.fills_gaps:
            raise _gap(position, field.name)
        return pa.nulls(batch.num_rows, field.type)
    column = batch[field.name]
    if None not in (given := _extension(batch.schema.field(field.name)), kept := _extension(field)) and given != kept:
        raise InvalidInputError(f"Column '{field.name}' changes its extension type in row {position:,}. Cast it first.")
    try:
        return _exact.cast(column, field.type)
    except _exact.REFUSALS as error:
        row = bisect.bisect_left(range(len(column) - 1), True, key=lambda last: not _fits(column[: last + 1], field))
        advice = "Correct the value, or cast it first."
        if field.name not in target.types:
            advice = "That type was taken from the first rows. Make the table from a schema, and append to it."
        raise InvalidInputError(
            f"Column '{field.name}' is {field.type}, and cannot hold the {column.type} {_shown(column[row])} exactly, "
            f"in row {position + row:,} (counting from 0). {advice}"
        ) from error


def _extension(field: pa.Field) -> list[bytes | None] | None:
    """An extension type that pyarrow does not know is only in the field's metadata."""
    metadata = field.metadata or {}
    return list(map(metadata.get, _EXTENSION_KEYS)) if _EXTENSION_KEYS[0] in metadata else None


def _fits(values: pa.Array, field: pa.Field) -> bool:
    try:
        _exact.cast(values, field.type)
    except _exact.REFUSALS:
        return False
    return True


def _shown(scalar: pa.Scalar) -> str:
    try:
        value = scalar.as_py()
    except _exact.REFUSALS:
        return "value"
    return reprlib.repr(value) if isinstance(value, str | bytes | list | dict) else str(value)
