"""Reads pyarrow's datasets."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from . import _exact
from ._errors import InvalidInputError
from ._optional import is_a

_AHEAD = {"batch_readahead": 2, "fragment_readahead": 1}
_ADVICE = "The dataset has the schema of its first file. Open it with a schema= that holds every file."


def batches(dataset: Any) -> Iterator[pa.RecordBatch]:
    """A file or a row group at a time, since one scan of them all runs ahead of a slow writer without bound."""
    has_files = is_a(dataset, "pyarrow.dataset", "FileSystemDataset")
    try:
        files = dataset.get_fragments() if has_files and not is_a(dataset, "sarissa._dataset", "TableDataset") else None
    except ValueError:
        files = None  # A filtered dataset does not give them.
    if files is None:
        yield from dataset.scanner(**_AHEAD).to_reader()
        return
    schema, first = dataset.schema, None
    for file in files:
        # A file of text has no types of its own.
        own = (
            schema if is_a(file.format, "pyarrow.dataset", "CsvFileFormat", "JsonFileFormat") else file.physical_schema
        )
        first = own if first is None else first
        scanned = _scanned_schema(file.path, schema, first, own)
        for part in file.split_by_row_group() if hasattr(file, "split_by_row_group") else [file]:
            for batch in part.to_batches(schema=scanned, **_AHEAD):
                yield pa.RecordBatch.from_arrays([_cast(file.path, batch, field) for field in schema], schema=schema)


def _scanned_schema(path: str, schema: pa.Schema, first: pa.Schema, own: pa.Schema) -> pa.Schema:
    """pyarrow would drop and round what the first file has no place for. What the caller's own schema asks is done."""
    if further := [name for name in own.names if name not in schema.names and name not in first.names]:
        raise InvalidInputError(f"The file {path} has a further column '{further[0]}'. {_ADVICE}")
    guessed = {field.name for field in first if field.name in schema.names and schema.field(field.name) == field}
    return pa.schema(own.field(f.name) if f.name in guessed and f.name in own.names else f for f in schema)


def _cast(path: str, batch: pa.RecordBatch, field: pa.Field) -> pa.Array:
    try:
        return _exact.cast(batch[field.name], field.type)
    except _exact.REFUSALS as error:
        raise InvalidInputError(
            f"The file {path} has values for '{field.name}' that {field.type} cannot hold: {error}. {_ADVICE}"
        ) from None
