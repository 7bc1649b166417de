"""Cuts and joins record batches."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from ._errors import InvalidInputError

_MESSAGE_BYTES = 2 << 20


def join(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    return batches[0] if len(batches) == 1 else pa.concat_batches(batches)


def messages(batches: Iterable[pa.RecordBatch], limit: int) -> Iterator[pa.RecordBatch]:
    """The same rows in batches of a size that travels well, and that a server with this limit accepts."""
    target = min(_MESSAGE_BYTES, limit // 4)
    held: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        for piece, piece_size in _cut(batch, target, limit):
            if held and size + piece_size > target:
                yield join(held)
                held, size = [], 0
            held.append(piece)
            size += piece_size
    if held:
        yield join(held)


def _cut(batch: pa.RecordBatch, target: int, limit: int) -> Iterator[tuple[pa.RecordBatch, int]]:
    size = batch.nbytes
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


class Rows:
    """Hands out the rows of a stream in batches of exact sizes."""

    def __init__(self, batches: Iterator[pa.RecordBatch]) -> None:
        self._batches = batches
        self._batch: pa.RecordBatch | None = None
        self._offset = 0

    def take(self, rows: int, batch_size: int) -> Iterator[pa.RecordBatch]:
        for start in range(0, rows, batch_size):
            yield self._next(min(batch_size, rows - start))

    def _next(self, rows: int) -> pa.RecordBatch:
        pieces = []
        while rows > 0:
            if self._batch is None or self._offset == self._batch.num_rows:
                self._batch, self._offset = next(self._batches), 0
            pieces.append(self._batch.slice(self._offset, rows))
            self._offset += pieces[-1].num_rows
            rows -= pieces[-1].num_rows
        return join(pieces)
