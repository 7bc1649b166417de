"""Turns Python's objects and NumPy's arrays into Arrow arrays, guided by a column's type and losing nothing.

An object that the column's type may not hold gets a type that does. An exact cast then stores it, or refuses it with
its row and value. Where there is no column yet, the null type stands for its type.
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from . import _exact, _layouts, _scalars
from ._optional import classes_of, is_a

_UNKNOWN = pa.null()
_PLAIN = {bool, int, float, str, bytes, list, tuple, dict}
_ATOMS = (str, bytes, bytearray, memoryview)


def to_arrow(values: Sequence[Any], wanted: pa.DataType) -> pa.Array:
    """Raises one of `_exact.REFUSALS` if the objects are of no one type."""
    classes = _classes(values)
    if classes and all(issubclass(each, pa.Scalar) for each in classes):
        if len(kinds := {str(value.type): value.type for value in values if value is not None}) == 1:
            return _of_scalars(values, kinds.popitem()[1], wanted)
    if not classes <= _PLAIN and any(map(_may_wrap, classes)):
        values = list(map(_unwrapped, values))
        classes = _classes(values)
    if not classes:
        return pa.nulls(len(values))
    if isinstance(wanted, pa.FixedShapeTensorType):
        return to_arrow([_flat(value, wanted) for value in values], wanted.storage_type)
    wanted = getattr(wanted, "storage_type", wanted)
    if pa.types.is_map(wanted):
        entry = pa.struct([("key", wanted.key_type), ("value", wanted.item_type)])
        return _lists([None if value is None else _entries(value) for value in values], entry)
    is_new = pa.types.is_null(wanted)
    if pa.types.is_struct(wanted) or (is_new and any(issubclass(each, Mapping) for each in classes)):
        return _structs(values, wanted)
    if _layouts.is_list(wanted) or (is_new and any(map(_is_sequence, classes))):
        return _lists(values, _item(wanted))
    return _scalars.to_arrow(values, classes, wanted)


def _classes(values: Iterable[Any]) -> set[type]:
    return set(map(type, values)) - {type(None)}


def _is_sequence(kind: type) -> bool:
    return issubclass(kind, Iterable) and not issubclass(kind, (*_ATOMS, Mapping))


def _item(lists: pa.DataType) -> pa.DataType:
    lists = getattr(lists, "storage_type", lists)
    return lists.field(0).type if _layouts.is_list(lists) else _UNKNOWN


def _of_scalars(values: Sequence[Any], kind: pa.DataType, wanted: pa.DataType) -> pa.Array:
    if kind.num_fields or isinstance(kind, pa.BaseExtensionType | pa.DictionaryType):
        return to_arrow(list(map(_unwrapped, values)), wanted)
    return _exact.narrowed(pa.array(values, kind), wanted)


def _may_wrap(kind: type) -> bool:
    if issubclass(kind, classes_of("numpy", "generic")):
        return issubclass(kind, classes_of("numpy", "void"))
    return issubclass(kind, pa.Scalar) or hasattr(kind, "__array__") or kind.__name__ in ("NAType", "NaTType")


def _unwrapped(value: Any) -> Any:
    """None for any library's missing value, the content of a scalar or record, and NumPy's array for another's."""
    if type(value).__name__ == "ndarray" and value.ndim:
        return value
    if isinstance(value, pa.Scalar):
        return _content(value)
    if type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if is_a(value, "numpy", "void") or is_a(value, "numpy.ma", "mvoid"):
        return {name: value[name] for name in value.dtype.names} if value.dtype.names else value.tobytes()
    if is_a(value, "polars", "Series"):
        return value.to_list() if str(value.dtype) == "Object" else pa.chunked_array(value)
    # As NumPy's, the arrays of Arrow and pandas would have floats for integers beside a null.
    if isinstance(value, pa.Array | pa.ChunkedArray) or hasattr(value, "isna") or hasattr(value, "columns"):
        return value
    if hasattr(value, "__array__") and not is_a(value, "numpy", "generic"):
        array = as_numpy(value)
        return array if array.ndim else _unwrapped(array[()])
    return value


def _content(scalar: pa.Scalar) -> Any:
    kind = scalar.type
    if not scalar.is_valid:
        return None
    if isinstance(kind, pa.BaseExtensionType | pa.DictionaryType | pa.RunEndEncodedType):
        return _content(scalar.value)
    if pa.types.is_struct(kind):
        return {field.name: scalar[i] for i, field in enumerate(kind)}
    if _layouts.is_list(kind):
        return scalar.values
    if pa.types.is_time(kind) and kind.unit == "ns" and scalar.value % 1000:
        raise ValueError("a time with nanoseconds is among values of other types")
    return scalar.as_py()


def as_numpy(array: Any) -> Any:
    """A plain or masked array of NumPy's."""
    return array if is_a(array, "numpy.ma", "MaskedArray") else array.__array__()


def from_numpy(values: Any, wanted: pa.DataType) -> pa.Array:
    """Each further dimension is a level of fixed-size lists, unless the column holds tensors."""
    import numpy as np

    if isinstance(wanted, pa.FixedShapeTensorType) and values.ndim > 2:
        values = _stored_tensors(values, wanted)
    if 0 in values.shape[1:]:
        return to_arrow(list(values), wanted)
    if values.ndim > 1:
        items = from_numpy(values.reshape(len(values) * values.shape[1], *values.shape[2:]), _item(wanted))
        return pa.FixedSizeListArray.from_arrays(items, values.shape[1])
    dtype = values.dtype
    if dtype.names:
        members = {field.name: field.type for field in wanted} if pa.types.is_struct(wanted) else {}
        fields = [from_numpy(values[name], members.get(name, _UNKNOWN)) for name in dtype.names]
        return pa.StructArray.from_arrays(fields, dtype.names)
    if (dtype.kind in "biuf" and dtype.itemsize <= 8) or _scalars.is_arrows_unit(dtype):
        return pa.array(values.astype(dtype.newbyteorder("="), copy=False))
    if dtype == np.dtype("datetime64[D]"):
        plain = np.asarray(values)
        days = pa.array(plain.view("int64"), mask=np.isnat(plain) | getattr(values, "mask", False))
        return days.cast(pa.int32()).view(pa.date32())
    # pyarrow would end a string at a zero byte, and take a unit of ten seconds for one of a second.
    array = to_arrow(list(values) if dtype.kind in "Mmf" else values.tolist(), wanted)
    return array.cast(pa.string()) if dtype.kind in "UT" and pa.types.is_null(array.type) else array


def _flat(value: Any, tensor: pa.FixedShapeTensorType) -> Any:
    return _stored_tensors(as_numpy(value)[None], tensor)[0] if getattr(value, "ndim", 1) > 1 else value


def _stored_tensors(tensors: Any, kind: pa.FixedShapeTensorType) -> Any:
    """A NumPy array of tensors as a matrix, whose rows have their items in the order that the type stores them."""
    order = kind.permutation or list(range(len(kind.shape)))
    shape = [kind.shape[axis] for axis in order]
    if list(tensors.shape[1:]) != shape:
        raise ValueError(f"a tensor has the shape {list(tensors.shape[1:])}, and the column {shape}")
    stored = tensors.transpose([0, *(1 + order.index(axis) for axis in range(len(order)))])
    return stored.reshape(len(tensors), kind.storage_type.list_size)


def _entries(row: Any) -> Any:
    if hasattr(row, "items"):
        return list(row.items())
    return [tuple(entry) if isinstance(entry, list) else entry for entry in _items(row, _UNKNOWN)]


def _structs(rows: Sequence[Any], wanted: pa.DataType) -> pa.Array:
    kinds = {field.name: field.type for field in wanted} if pa.types.is_struct(wanted) else {}
    members = [{} if row is None else row if type(row) is dict else _members(row, list(kinds)) for row in rows]
    keys = dict.fromkeys(itertools.chain.from_iterable(members))
    if unknown := [key for key in keys if (key not in kinds if kinds else not isinstance(key, str))]:
        raise ValueError(f"there is no field for the key {unknown[0]!r}" + ("" if kinds else ". Give a map's type"))
    names = list(kinds or keys)
    if not names:
        return pa.array([None if row is None else {} for row in rows], pa.struct([]))
    fields = [to_arrow([member.get(name) for member in members], kinds.get(name, _UNKNOWN)) for name in names]
    mask = pa.array([row is None for row in rows], pa.bool_()) if any(row is None for row in rows) else None
    return pa.StructArray.from_arrays(fields, names, mask=mask)


def _members(row: Any, names: list[str]) -> dict[Any, Any]:
    if isinstance(row, tuple) and names:
        own = getattr(row, "_fields", ())
        return dict(zip(own if set(own) & set(names) else names, row, strict=True))
    pairs = list(row.items()) if hasattr(row, "items") else row if names else None
    if not (isinstance(pairs, list) and all(isinstance(pair, tuple | list) for pair in pairs)):
        raise ValueError(f"a {type(row).__name__} is not a struct. Give a dict")
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a struct has a key twice")
    return members


def _items(row: Any, item: pa.DataType) -> Any:
    if isinstance(row, bytes | bytearray) and item == pa.uint8():
        return row
    if not _is_sequence(type(row)) or hasattr(row, "columns"):
        raise ValueError(f"a {type(row).__name__} is not a list. Put each in a list")
    return row if hasattr(row, "__len__") else list(row)


def _lists(rows: Sequence[Any], item: pa.DataType) -> pa.Array:
    rows = [row if row is None or type(row) is list else _items(row, item) for row in rows]
    present = [row for row in rows if row is not None]
    filled = [row for row in present if len(row)] or (present if pa.types.is_null(item) else [])
    if _are_alike(filled) and not item.num_fields:
        import numpy as np

        items = _exact.narrowed(from_numpy(np.concatenate(filled), item), item)
    else:
        items = to_arrow(list(itertools.chain.from_iterable(filled)), item)
    lengths = pa.array([None if row is None else len(row) for row in rows], pa.int64())
    return _layouts.join(lengths, items, pa.list_(items.type))


def _are_alike(rows: Sequence[Any]) -> bool:
    """Whether they are NumPy vectors of one type of number, which need no visit to each item."""
    if not rows or _classes(rows) != set(classes_of("numpy", "ndarray")):
        return False
    return rows[0].dtype.kind in "biuf" and all(row.ndim == 1 and row.dtype == rows[0].dtype for row in rows)
