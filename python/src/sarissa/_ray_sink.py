"""Writes a Ray dataset in one commit. Tasks write fragments and return tokens, which the driver commits.

Ray keeps the result of one attempt of a task. What its other attempts wrote is in no commit, and cleanup deletes it.
"""

import contextlib
import itertools
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import ray.data

from . import _rows
from ._channel import Channel, Request, decode_schema, encode_schema
from ._encodings import decoded_schema
from ._errors import InvalidInputError, SarissaError
from ._streams import empty

_RAY_TENSORS = ("ray.data.arrow_tensor", "ray.data.arrow_tensor_v2")
_SAMPLE_ROWS = 1024


def write(channel: Channel, request: Request, data: Any) -> Request:
    """Does what a put of `request` would."""
    if request["op"] == "create":
        request = {**request, "schema": encode_schema(decoded_schema(_schema_of(data)))}
    begun = channel.action("write.begin", request)
    if "commit" in begun:
        return dict(begun["commit"])
    write = {"table": request["table"], "write": begun["write"]}
    sink = SarissaDatasink(channel, write, decode_schema(begun["schema"]))
    try:
        data.write_datasink(sink)
        if sink.parts is None:
            raise InvalidInputError("Ray did not report what its tasks wrote, so nothing was committed. Upgrade Ray.")
        return channel.action("write.commit", {**write, "parts": sink.parts, "key": request.get("key")})
    except BaseException:
        if request["op"] == "create":
            with contextlib.suppress(SarissaError):
                channel.action("write.abort", write)
        raise


class SarissaDatasink(ray.data.Datasink):  # type: ignore[misc]
    def __init__(self, channel: Channel, write: Request, schema: pa.Schema) -> None:
        self._channel = channel
        self._write = write
        self._schema = schema
        self.parts: list[str] | None = None

    def write(self, blocks: Iterable[Any], ctx: Any) -> tuple[int, list[str]]:
        """Ray holds a task's blocks until it ends, so a list of them costs nothing, and can be sent again."""
        batches = [batch for block in blocks if len(block) for batch in _source(block, self._schema)[1]]
        request = {**self._write, "op": "part"}
        runs = itertools.groupby(batches, lambda batch: batch.schema)
        return ctx.task_idx, [self._channel.put(request, schema, list(run))["part"] for schema, run in runs]

    def on_write_complete(self, write_result: Any) -> None:
        self.parts = [part for _, parts in sorted(write_result.write_returns) for part in parts]


def _schema_of(data: Any) -> pa.Schema:
    """That of the first block, if Ray does not know it without running the dataset."""
    known = getattr(data.schema(), "base_schema", None)
    if known is None:
        raise InvalidInputError("The Ray dataset has no columns. Make the table from a pyarrow.Schema.")
    first = (
        pa.table(empty(known)) if isinstance(known, pa.Schema) else data.take_batch(_SAMPLE_ROWS, batch_format="pandas")
    )
    return _source(first, pa.schema([]))[0]


def _source(block: Any, target: pa.Schema) -> _rows.Source:
    if isinstance(block, pa.Table):
        for position, field in enumerate(block.schema):
            if getattr(field.type, "extension_name", "").startswith("ray."):
                column = _without_ray_type(field, block.column(position))
                block = block.set_column(position, field.with_type(column.type), column)
    else:
        # Ray wraps NumPy's arrays in a type of its own, and ignores a frame's index.
        block = block.reset_index(drop=True)
        tensors = [name for name, kind in block.dtypes.items() if type(kind).__name__ == "TensorDtype"]
        if tensors:
            arrays = {name: block[name].array.__arrow_array__() for name in tensors}
            if len(tensors) < len(block.columns):
                schema, batches = _rows.source(block.drop(columns=tensors), lambda: target)
                arrays.update(zip(schema.names, pa.Table.from_batches(batches, schema).columns, strict=True))
            return _source(pa.table({name: arrays[name] for name in block.columns}), target)
    return _rows.source(block, lambda: target)


def _without_ray_type(field: pa.Field, column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Ray's tensors become vectors, or Arrow's own tensors, which every reader knows."""
    if field.type.extension_name not in _RAY_TENSORS:
        raise InvalidInputError(
            f"Column '{field.name}' has Ray's type {field.type}, which only Ray can read. Return Arrow values for it."
        )
    shape, values = field.type.shape, field.type.storage_type.value_type
    tensor = pa.fixed_shape_tensor(values, shape)
    chunks = [chunk.storage.cast(tensor.storage_type) for chunk in column.chunks]
    vectors = pa.chunked_array(chunks, tensor.storage_type)
    return vectors if len(shape) == 1 else tensor.wrap_array(vectors)
