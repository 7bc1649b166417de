"""Cuts and joins record batches."""

import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from ._encodings import decoded
from ._errors import InvalidInputError


def join(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    return batches[0] if len(batches) == 1 else pa.concat_batches(batches)


def size_of(batch: pa.RecordBatch) -> int:
    """The bytes of the batch's own rows, if it is a slice."""
    try:
        return int(batch.nbytes)
    except pa.ArrowException:
        # Not every release of pyarrow can measure every layout that way.
        return int(pa.ipc.get_record_batch_size(batch))


def _has_runs(kind: pa.DataType) -> bool:
    return pa.types.is_run_end_encoded(kind) or any(_has_runs(kind.field(i).type) for i in range(kind.num_fields))


def _can_join(first: pa.RecordBatch, second: pa.RecordBatch) -> bool:
    """The ends of runs may have too few bits to count the rows of both."""
    return bool(first.schema.equals(second.schema)) and not any(map(_has_runs, first.schema.types))


def messages(batches: Iterable[pa.RecordBatch], size_wanted: int, limit: int) -> Iterator[pa.RecordBatch]:
    """The same rows in batches of about a size, which a server with this limit accepts."""
    target = min(size_wanted, limit // 4)
    held: list[pa.RecordBatch] = []
    size = 0
    for batch in (plain for given in batches for plain in decoded(given)):
        for piece, piece_size in _cut(batch, target, limit):
            if held and (size + piece_size > target or not _can_join(held[0], piece)):
                yield join(held)
                held, size = [], 0
            size += piece_size
            if size > target // 2:
                yield join([*held, piece])
                held, size = [], 0
            else:
                held.append(piece)
    if held:
        yield join(held)


def _cut(batch: pa.RecordBatch, target: int, limit: int) -> Iterator[tuple[pa.RecordBatch, int]]:
    size = size_of(batch)
    if size > target and batch.num_rows > 1:
        half = batch.num_rows // 2
        yield from _cut(batch.slice(0, half), target, limit)
        yield from _cut(batch.slice(half), target, limit)
    elif size > target and pa.ipc.get_record_batch_size(batch) + 64 > limit:
        raise InvalidInputError(
            f"A row takes {size:,} bytes, and the server accepts messages of {limit:,}. "
            "Start it with a higher --max-message-bytes."
        )
    elif batch.num_rows > 0:
        yield batch, max(size, 1)


def aligned(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Flight leaves buffers wherever they fell in a message, and other Arrow libraries may refuse those.

    All of a message's buffers are multiples of 8 bytes apart, so one tells for all.
    """
    for column in batch.columns:
        for buffer in column.buffers():
            if buffer is not None and buffer.size > 0:
                return batch if buffer.address % 8 == 0 else pa.ipc.read_record_batch(batch.serialize(), batch.schema)
    return batch


@dataclass(frozen=True)
class BatchLimits:
    """The most that a function gets at once. A single row may have more bytes."""

    rows: int
    bytes: int


class Rows:
    """Hands out the rows of a stream in batches that are as large as their limits allow."""

    def __init__(self, batches: Iterator[pa.RecordBatch]) -> None:
        self._batches = batches
        self._left: pa.RecordBatch | None = None

    def next(self, rows: int, bytes_max: int) -> pa.RecordBatch | None:
        """Up to `rows` rows, and at least one unless the stream has ended."""
        pieces: list[pa.RecordBatch] = []
        while rows > 0:
            if self._left is None or self._left.num_rows == 0:
                self._left = next(self._batches, None)
                if self._left is None:
                    break
                continue
            offered = self._left.slice(0, rows)
            count = max(_rows_within(offered, bytes_max), 0 if pieces else 1)
            if count > 0:
                pieces.append(offered.slice(0, count))
                self._left = self._left.slice(count)
            if count < offered.num_rows:
                break
            rows -= count
            bytes_max -= size_of(offered)
        return join(pieces) if pieces else None


def _rows_within(batch: pa.RecordBatch, bytes_max: int) -> int:
    if size_of(batch) <= bytes_max:
        return int(batch.num_rows)
    return bisect.bisect_right(range(1, batch.num_rows), bytes_max, key=lambda rows: size_of(batch.slice(0, rows)))
