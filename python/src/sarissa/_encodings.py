"""Decodes dictionaries and views of strings, and widens narrow decimals, before they are sent.

The server takes the first two. But a slice of one carries all of its values, so they cannot be cut into messages.
"""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

_DECODED_BYTES_MAX = 64 << 20
_VIEW_WORDS = 4


def decoded_schema(schema: pa.Schema) -> pa.Schema:
    return pa.schema(map(_decoded_field, schema), schema.metadata)


def decoded(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    """The batch under its `decoded_schema`, in pieces if it would be large."""
    schema = decoded_schema(batch.schema)
    if schema.equals(batch.schema):
        yield batch
    elif batch.num_rows > 1 and sum(map(_decoded_bytes, batch.columns)) > _DECODED_BYTES_MAX:
        yield from decoded(batch.slice(0, batch.num_rows // 2))
        yield from decoded(batch.slice(batch.num_rows // 2))
    else:
        yield pa.RecordBatch.from_arrays(list(map(_decode, batch.columns)), schema=schema)


def _decoded_field(field: pa.Field) -> pa.Field:
    return field.with_type(_decoded_type(field.type))


def _decoded_type(kind: pa.DataType) -> pa.DataType:
    """What lies within any other type is left to the server."""
    if pa.types.is_dictionary(kind):
        return _decoded_type(kind.value_type)
    if pa.types.is_string_view(kind):
        return pa.string()
    if pa.types.is_binary_view(kind):
        return pa.binary()
    if pa.types.is_decimal(kind) and kind.bit_width < 128:
        return pa.decimal128(kind.precision, kind.scale)
    if pa.types.is_struct(kind):
        return pa.struct(list(map(_decoded_field, kind)))
    if pa.types.is_map(kind):
        return pa.map_(_decoded_field(kind.key_field), _decoded_field(kind.item_field), kind.keys_sorted)
    if pa.types.is_list(kind):
        return pa.list_(_decoded_field(kind.value_field))
    if pa.types.is_large_list(kind):
        return pa.large_list(_decoded_field(kind.value_field))
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(_decoded_field(kind.value_field), kind.list_size)
    return kind


def _decode(array: pa.Array) -> pa.Array:
    """pyarrow's cast would decode all that a sliced list refers to, and not every kind of dictionary."""
    kind = _decoded_type(array.type)
    if kind == array.type:
        return array
    if pa.types.is_dictionary(array.type):
        values = array.dictionary
        if len(values) > len(array) and not _has_views(values.type):
            return _decode(values.take(array.indices))
        return _decode(values).take(array.indices)
    if not kind.num_fields:
        return array.cast(kind)
    nulls = array.is_null() if array.null_count else None
    if pa.types.is_struct(kind):
        fields = [_decode(array.field(i)) for i in range(kind.num_fields)]
        return pa.StructArray.from_arrays(fields, fields=list(kind), mask=nulls)
    buffers = [None if nulls is None else pc.invert(nulls).buffers()[1]]
    if not pa.types.is_fixed_size_list(kind):
        buffers.append(pc.subtract(array.offsets, array.offsets[0]).buffers()[1])
    return pa.Array.from_buffers(kind, len(array), buffers, children=[_decode(_items(array))])


def _is_view(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string_view(kind) or pa.types.is_binary_view(kind))


def _has_views(kind: pa.DataType) -> bool:
    return _is_view(kind) or any(_has_views(kind.field(i).type) for i in range(kind.num_fields))


def _items(lists: pa.Array) -> pa.Array:
    if pa.types.is_fixed_size_list(lists.type):
        return lists.values.slice(lists.offset * lists.type.list_size, len(lists) * lists.type.list_size)
    return lists.values[lists.offsets[0].as_py() : lists.offsets[-1].as_py()] if len(lists) else lists.values[:0]


def _decoded_bytes(array: pa.Array) -> int:
    """The bytes that decoding makes anew."""
    if _decoded_type(array.type) == array.type or not len(array):
        return 0
    if pa.types.is_dictionary(array.type):
        lengths = _lengths(array.dictionary)
        if lengths is None:
            return len(array) * int(array.dictionary.get_total_buffer_size()) // max(1, len(array.dictionary))
        return int(pc.sum(lengths.take(array.indices), min_count=0).as_py())
    if _is_view(array.type):
        return int(pc.sum(_lengths(array), min_count=0).as_py())
    if pa.types.is_decimal(array.type):
        return len(array) * int(_decoded_type(array.type).byte_width)
    if pa.types.is_struct(array.type):
        return sum(_decoded_bytes(array.field(i)) for i in range(array.type.num_fields))
    return _decoded_bytes(_items(array))


def _lengths(values: pa.Array) -> pa.Array | None:
    """The bytes of each string or binary, or None for values of another type."""
    if _is_view(values.type):
        words = _VIEW_WORDS * len(values)
        views = pa.Array.from_buffers(
            pa.int32(), words, [None, values.buffers()[1]], offset=_VIEW_WORDS * values.offset
        )
        return pc.list_element(pa.FixedSizeListArray.from_arrays(views, _VIEW_WORDS), 0)
    packed = (pa.string(), pa.binary(), pa.large_string(), pa.large_binary())
    return pc.binary_length(values) if values.type in packed else None
