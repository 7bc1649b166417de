"""Takes Arrow's lists apart and puts them together, whatever their layout."""

import pyarrow as pa
import pyarrow.compute as pc

_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType, pa.MapType)


def is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, _LISTS)


def nulls(array: pa.Array) -> pa.Array | None:
    return array.is_null() if array.null_count else None


def split(lists: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Each list's length, which is null for a null, and the items of those that are not null."""
    if pa.types.is_map(lists.type):
        kind = pa.list_(lists.type.field(0))
        lists = pa.Array.from_buffers(kind, len(lists), lists.buffers()[:2], -1, lists.offset, [lists.values])
    return pc.list_value_length(lists), lists.flatten()


def join(lengths: pa.Array, items: pa.Array, kind: pa.DataType) -> pa.Array:
    """The reverse of `split`. Raises ValueError for lists that the type cannot hold."""
    if pa.types.is_fixed_size_list(kind):
        if pc.any(pc.not_equal(lengths, kind.list_size)).as_py():
            raise ValueError(f"a list does not have {kind.list_size} items")
        lists = pa.FixedSizeListArray.from_arrays(items, type=kind)
        if not lengths.null_count:
            return lists
        present = lengths.is_valid()
        return lists.take(pc.if_else(present, pc.subtract(pc.cumulative_sum(present.cast(pa.int64())), 1), None))
    if pa.types.is_map(kind) and (items.null_count or items.field(0).null_count):
        raise ValueError("a map has a null key")
    sizes = pa.concat_arrays([pa.array([0], pa.int64()), lengths.cast(pa.int64()).fill_null(0)])
    offsets = pc.cumulative_sum(sizes).cast(pa.int64() if pa.types.is_large_list(kind) else pa.int32())
    validity = lengths.is_valid().buffers()[1] if lengths.null_count else None
    return pa.Array.from_buffers(kind, len(lengths), [validity, offsets.buffers()[1]], children=[items])
