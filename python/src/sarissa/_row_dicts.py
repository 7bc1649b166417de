"""Gathers the dicts of a stream that are single rows, and tells them from dicts of columns."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any

import pyarrow as pa

from . import _layouts
from ._errors import InvalidInputError
from ._optional import is_a
from ._pieces import Target

_GROUP_BYTES = 8 << 20
_OBJECT_BYTES = 32
_NUMBERS = {bool, int, float, type(None)}


def grouped(items: Iterable[Any], target: Target, are_rows: bool | None = None) -> Iterator[Any]:
    """The same items, with each run of rows in lists of a bounded size. The first dict shows what all dicts are."""
    rows: list[Any] = []
    size = 0
    for item in items:
        if isinstance(item, Mapping) and are_rows is None:
            are_rows = _is_row(item, target)
        is_row = are_rows if isinstance(item, Mapping) else is_a(item, "numpy", "void") and item.dtype.names
        if is_row:
            row, row_size = _copy(item if isinstance(item, Mapping) else dict(zip(item.dtype.names, item, strict=True)))
            rows.append(row)
            size += row_size
        if rows and (size > _GROUP_BYTES or not is_row):
            yield rows
            rows, size = [], 0
        if not is_row:
            yield item
    if rows:
        yield rows


def _is_row(item: Mapping[str, Any], target: Target) -> bool:
    """Arrays of one length may be columns, or the lists of one row. The table's types tell, or else their kind."""
    if not all(map(_is_array, item.values())) or len(set(map(len, item.values()))) != 1:
        return True
    known = [(values, target.types[name]) for name, values in item.items() if name in target.types]
    if known:
        return all(_may_be_one(values, kind) for values, kind in known)
    if target.adds_columns and not any(map(_is_column, item.values())):
        raise InvalidInputError(
            f"The first dict is ambiguous: its values for {list(item)} are lists of one length, so it may be one row "
            "or several. For one row, yield [row]. For several, yield pyarrow.table(columns). Or make the table from "
            "a schema, and append to it."
        )
    return False


def _is_column(value: Any) -> bool:
    is_series = is_a(value, "pandas", "Series") or is_a(value, "polars", "Series")
    return is_series or isinstance(value, pa.Array | pa.ChunkedArray)


def _is_array(value: Any) -> bool:
    is_other = isinstance(value, str | bytes | bytearray | memoryview | Mapping | set | frozenset)
    return isinstance(value, Sized) and not is_other and getattr(value, "ndim", 1) > 0


def _may_be_one(value: Any, kind: pa.DataType) -> bool:
    """Whether it is nested no deeper than one value of this type."""
    if isinstance(value, pa.Scalar):
        value = value.as_py()
    if not _is_array(value):
        return True
    if isinstance(kind, pa.FixedShapeTensorType) and getattr(value, "ndim", 1) > 1:
        return tuple(sorted(value.shape)) == tuple(sorted(kind.shape))
    kind = getattr(kind, "storage_type", kind)
    if pa.types.is_struct(kind):
        is_tuple = isinstance(value, tuple) and len(value) == kind.num_fields
        return is_tuple and all(_may_be_one(each, field.type) for each, field in zip(value, kind, strict=True))
    if not _layouts.is_list(kind):
        return False
    item = kind.field(0).type
    if pa.types.is_map(kind):
        return all(isinstance(each, tuple | list) and _may_be_one(tuple(each), item) for each in value)
    return all(_may_be_one(each, item) for each in value)


def _copy(value: Any) -> tuple[Any, int]:
    """A generator may fill the same dict, list or array again for its next row. This also gives about its bytes."""
    if isinstance(value, str | bytes):
        return value, _OBJECT_BYTES + len(value)
    if type(value) in _NUMBERS:
        return value, _OBJECT_BYTES
    if isinstance(value, Mapping):
        values, size = _copy(list(value.values()))
        return dict(zip(value, values, strict=True)), size
    if isinstance(value, list | tuple):
        if set(map(type, value)) <= _NUMBERS:
            return value[:] if isinstance(value, list) else value, _OBJECT_BYTES * (1 + len(value))
        values, sizes = zip(*map(_copy, value), strict=True)
        make = list if isinstance(value, list) else getattr(value, "_make", tuple)
        return make(values), _OBJECT_BYTES + sum(sizes)
    if isinstance(value, bytearray | memoryview):
        return _copy(bytes(value))
    if isinstance(value, pa.Array):
        return pa.concat_arrays([value]), _OBJECT_BYTES + value.nbytes
    if isinstance(value, Iterator):
        return _copy(list(value))
    if is_a(value, "torch", "Tensor"):
        value = value.__array__()
    if not _is_array(value) and not hasattr(value, "__array__") and not isinstance(value, set):
        return value, _OBJECT_BYTES
    size = getattr(value, "nbytes", None) or (_OBJECT_BYTES * len(value) if _is_array(value) else 0)
    return copy.deepcopy(value), _OBJECT_BYTES + size
