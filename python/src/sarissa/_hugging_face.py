"""Reads the datasets of Hugging Face as the items of a stream."""

from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from . import _exact, _layouts, _pieces, _row_dicts, _streams, _values
from ._optional import is_a
from ._pieces import Target

_BATCH_BYTES = 16 << 20
_BATCH_ROWS_MAX = 4096
_STREAMED_ROWS = 64


def items(dataset: Any, target: Target) -> Iterator[Any]:
    """Its rows in its own order, whatever has selected, shuffled or filtered them. Its format has no effect."""
    features = dataset.features
    if is_a(dataset, "datasets", "Dataset"):
        rows = max(1, min(_BATCH_ROWS_MAX, _BATCH_BYTES * dataset.data.num_rows // max(1, dataset.data.nbytes)))
        if dataset.format["type"] == "custom":
            yield from dataset.iter(rows)
            return
        tables = dataset.with_format("arrow").iter(rows)
    elif not features:
        yield from _examples(dataset, target)
        return
    elif dataset._ex_iterable.iter_arrow:
        tables = dataset.with_format("arrow").iter(_STREAMED_ROWS)
    else:
        tables = (_typed(rows, features) for rows in _examples(dataset, target))
    yield _stored_table(pa.Table.from_batches([_streams.empty(features.arrow_schema)]), features)
    for table in tables:
        yield _stored_table(table, features)


def _examples(dataset: Any, target: Target) -> Iterator[list[dict[str, Any]]]:
    """Lists of rows as they are made. To apply a format or features, the library would trust pyarrow's conversion."""
    bare = dataset.with_format(None)  # A copy, whereas copy.copy() would share the attributes.
    bare._info, bare._formatting = type(dataset.info)(), None
    return _row_dicts.grouped(bare, target, are_rows=True)


def _typed(rows: list[dict[str, Any]], features: Any) -> pa.Table:
    given = _pieces.columns_of(rows) or {}
    columns = {name: _values.to_array(name, given[name], None, None) for name in given if name not in features}
    for field in features.arrow_schema:
        values = [_encoded(row.get(field.name), features[field.name]) for row in rows]
        try:
            columns[field.name] = _exact.cast(_values.to_array(field.name, values, field.type, None), field.type)
        except _exact.REFUSALS as error:
            raise _values.WrongValues(f"values for '{field.name}' that its feature cannot hold: {error}") from None
    return pa.table(columns)


def _encoded(value: Any, feature: Any) -> Any:
    """A label as its number, and media as bytes and a path. The library's own call would cut fractions too."""
    if value is None or feature is None or is_a(feature, "datasets", "Value"):
        return value
    if isinstance(feature, Mapping) and isinstance(value, Mapping):
        return {name: _encoded(member, feature.get(name)) for name, member in value.items()}
    if hasattr(feature, "feature") and isinstance(value, list) and not is_a(feature.feature, "datasets", "Value"):
        return [_encoded(item, feature.feature) for item in value]
    is_encoded = isinstance(value, Mapping) and value.keys() <= {"bytes", "path"}
    return feature.encode_example(value) if hasattr(feature, "encode_example") and not is_encoded else value


def _stored_table(table: pa.Table, features: Any) -> pa.Table:
    batches = table.combine_chunks().to_batches() or [_streams.empty(table.schema)]
    stored = ({name: _stored(batch[name], features.get(name)) for name in table.column_names} for batch in batches)
    return pa.concat_tables(pa.table(columns, metadata=table.schema.metadata) for columns in stored)


def _stored(array: pa.Array, feature: Any) -> pa.Array:
    """With lists for the library's own array types, and with the bytes of media that it knows only by their path."""
    kind = array.type
    if isinstance(kind, pa.ExtensionType) and kind.extension_name.startswith("datasets."):
        return array.storage
    if pa.types.is_struct(kind):
        fields = dict(zip((field.name for field in kind), array.flatten(), strict=True))
        if not hasattr(feature, "embed_storage"):
            members = feature if isinstance(feature, Mapping) else {}
            fields = {name: _stored(values, members.get(name)) for name, values in fields.items()}
        elif pc.any(pc.and_(fields["bytes"].is_null(), fields["path"].is_valid())).as_py():
            fields["bytes"] = feature.embed_storage(array).flatten()[0]
        return pa.StructArray.from_arrays(list(fields.values()), list(fields), mask=_layouts.nulls(array))
    if _layouts.is_list(kind) and not pa.types.is_primitive(kind.field(0).type):
        lengths, given = _layouts.split(array)
        stored = _stored(given, getattr(feature, "feature", None))
        if pa.types.is_large_list(kind):
            return _layouts.join(lengths, stored, pa.large_list(stored.type))
        return _layouts.join(lengths, stored, pa.list_(stored.type, getattr(kind, "list_size", -1)))
    return array
