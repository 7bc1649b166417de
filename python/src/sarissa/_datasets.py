"""Reads pyarrow's datasets and scanners.

pyarrow takes a dataset's schema from its first file, and drops or rounds what later files have no place for in it.
"""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from . import _exact
from ._errors import InvalidInputError
from ._optional import is_a

_AHEAD = {"batch_readahead": 2, "fragment_readahead": 1}
_ADVICE = "The dataset has the schema of its first file. Open it with a schema= that holds every file."
_SCANNER_ADVICE = (
    "Open the dataset with a schema= that holds every file. If its schema is meant, give the dataset or its filter() "
    "in place of the scanner."
)


def batches(dataset: Any) -> Iterator[pa.RecordBatch]:
    """A file or a row group at a time, since one scan of them all runs far ahead of a slow writer."""
    if is_a(dataset, "sarissa._dataset", "TableDataset"):
        return iter(dataset.to_batches())
    # A filtered dataset has no public way to its filter or its files.
    return _filtered(dataset, getattr(dataset, "_scan_options", {}).get("filter"))


def _filtered(dataset: Any, filter: Any) -> Iterator[pa.RecordBatch]:
    if is_a(dataset, "pyarrow.dataset", "FileSystemDataset"):
        found = _of_files(dataset, filter)
    elif is_a(dataset, "pyarrow.dataset", "UnionDataset"):
        found = _of_children(dataset, filter)
    else:
        found = dataset.scanner(**_AHEAD).to_reader()
    for batch in found:
        yield from [batch] if filter is None else pa.Table.from_batches([batch]).filter(filter).to_batches()


def _of_children(union: Any, filter: Any) -> Iterator[pa.RecordBatch]:
    schema = union.schema
    for child in union.children:
        for batch in _filtered(child, filter if child.schema == schema else None):
            yield _conformed("A dataset of the union", batch, schema, _ADVICE)


def _of_files(dataset: Any, filter: Any) -> Iterator[pa.RecordBatch]:
    """The filter only prunes files and row groups."""
    schema, first = dataset.schema, None
    for file in dataset._get_fragments(filter):
        if first is None:
            first = _own_schema(next(dataset._get_fragments(None)), schema)
        scanned = _scanned_schema(file.path, schema, first, _own_schema(file, schema))
        parts = [file]
        if hasattr(file, "split_by_row_group"):
            parts = file.split_by_row_group(filter if scanned == schema else None, scanned)
        for part in parts:
            for batch in part.to_batches(schema=scanned, **_AHEAD):
                yield _conformed(f"The file {file.path}", batch, schema, _ADVICE)


def _own_schema(fragment: Any, schema: pa.Schema) -> pa.Schema:
    """A file of text has no types of its own."""
    own = fragment.physical_schema
    if not is_a(fragment.format, "pyarrow.dataset", "CsvFileFormat", "JsonFileFormat"):
        return own
    return pa.schema(schema.field(field.name) if field.name in schema.names else field for field in own)


def _scanned_schema(path: str, schema: pa.Schema, first: pa.Schema, own: pa.Schema) -> pa.Schema:
    """The file's own types for those that pyarrow has guessed. What the caller's own schema asks is done."""
    if further := [name for name in own.names if name not in schema.names and name not in first.names]:
        raise InvalidInputError(f"The file {path} has a further column '{further[0]}'. {_ADVICE}")
    guessed = {field.name for field in first if field.name in schema.names and schema.field(field.name) == field}
    return pa.schema(own.field(f.name) if f.name in guessed and f.name in own.names else f for f in schema)


def scanned_batches(scanner: Any) -> Iterator[pa.RecordBatch]:
    """A scanner shows neither its filter nor its dataset, so each file is checked as its first rows come."""
    checked = None
    for batch, fragment in scanner.scan_batches():
        if is_a(fragment, "pyarrow.dataset", "FileFragment") and fragment.path != checked:
            _check_scanned(fragment, scanner.dataset_schema, scanner.projected_schema)
            checked = fragment.path
        yield batch


def _check_scanned(file: Any, schema: pa.Schema, projected: pa.Schema) -> None:
    own, source = _own_schema(file, schema), f"The file {file.path}"
    if projected.names == schema.names and (further := [name for name in own.names if name not in schema.names]):
        raise InvalidInputError(f"{source} has a further column '{further[0]}'. {_SCANNER_ADVICE}")
    # A computed column may read any other.
    read = projected.names if set(projected) <= set(schema) else schema.names
    cast = pa.schema(schema.field(name) for name in read if name in own.names and own.field(name) != schema.field(name))
    if cast.names:
        for part in file.split_by_row_group() if hasattr(file, "split_by_row_group") else [file]:
            for batch in part.to_batches(schema=own, columns=cast.names, **_AHEAD):
                _conformed(source, batch, cast, _SCANNER_ADVICE)


def _conformed(source: str, batch: pa.RecordBatch, schema: pa.Schema, advice: str) -> pa.RecordBatch:
    columns, names = [], set(batch.schema.names)
    for field in schema:
        try:
            given = batch[field.name] if field.name in names else pa.nulls(batch.num_rows, field.type)
            columns.append(_exact.cast(given, field.type))
        except _exact.REFUSALS as error:
            raise InvalidInputError(
                f"{source} has values for '{field.name}' that {field.type} cannot hold: {error}. {advice}"
            ) from None
    return pa.RecordBatch.from_arrays(columns, schema=schema)
