"""Takes batches from the engine, so that a forked child can drop them without calling the JVM.

Dropping a batch calls the `release` of its `ArrowArray`, which runs Java. In a child that may wait for ever, for a
thread that is not there. pyarrow moves the struct that it imports out of reach, but leaves its children in place. So
the engine's struct is imported as the child of one of pyarrow's own, and a fork marks each as released already.
"""

import ctypes
import os
import threading

import pyarrow as pa


class _ArrowArray(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_int64) for name in ("length", "null_count", "offset", "n_buffers", "n_children")),
        *((name, ctypes.c_void_p) for name in ("buffers", "children", "dictionary", "release", "private_data")),
    ]


class _Slot(ctypes.Structure):
    _fields_ = [("rows", _ArrowArray), ("only_child", ctypes.c_void_p)]


_SLOT_BYTES = ctypes.sizeof(_Slot)
_SWEEP_SLOTS_MIN = 64
_BYTE = pa.uint8()

_release = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_lock = threading.RLock()
# The engine's structs that may still be in use, each with the memory that it lies in.
_lent: list[tuple[_ArrowArray, pa.Buffer]] = []
_sweep_at = _SWEEP_SLOTS_MIN


class Importer:
    """Imports the batches of one stream, one at a time."""

    def __init__(self, schema: pa.Schema) -> None:
        self._metadata = schema.metadata
        self._outer_schema = pa.schema([pa.field("rows", pa.struct(schema), False)])
        self._outer = _ArrowArray()
        self._untaken: tuple[_Slot, pa.Buffer] | None = None

    def next_address(self) -> int:
        """Where the engine is to describe the next batch."""
        memory = pa.allocate_buffer(_SLOT_BYTES)
        ctypes.memset(memory.address, 0, _SLOT_BYTES)
        slot = _Slot.from_address(memory.address)
        slot.only_child = memory.address
        self._untaken = slot, memory
        return int(memory.address)

    def take(self) -> pa.RecordBatch:
        """The batch that the engine has described."""
        assert self._untaken is not None
        (slot, memory), outer = self._untaken, self._outer
        _remember(slot.rows, memory)
        # The exported array keeps the slot's memory, and its release walks whatever children it then has.
        pa.Array.from_buffers(_BYTE, 0, [None, memory])._export_to_c(ctypes.addressof(outer))
        outer.length, outer.n_buffers = slot.rows.length, 1
        outer.children = memory.address + _Slot.only_child.offset
        outer.n_children = 1
        self._untaken = None
        rows = pa.RecordBatch._import_from_c(ctypes.addressof(outer), self._outer_schema).column(0)
        batch = pa.RecordBatch.from_struct_array(rows)
        return batch.replace_schema_metadata(self._metadata) if self._metadata else batch

    def close(self) -> None:
        """Frees a batch whose import a Ctrl-C has cut short."""
        for array in (self._outer, *([] if self._untaken is None else [self._untaken[0].rows])):
            if array.release:
                _release(array.release)(ctypes.addressof(array))


def _remember(rows: _ArrowArray, memory: pa.Buffer) -> None:
    global _lent, _sweep_at
    with _lock:
        if len(_lent) >= _sweep_at:
            _lent = [entry for entry in _lent if entry[0].release]
            _sweep_at = 2 * len(_lent) + _SWEEP_SLOTS_MIN
        _lent.append((rows, memory))


def _disown() -> None:
    for rows, _ in _lent:
        rows.release = None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
