"""Shuffled batches for training. The core decides the order, and this keeps the place in it."""

import contextlib
import hashlib
import numbers
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from ._batches import Rows
from ._channel import Channel, Request, decode_schema
from ._errors import CorruptTableError, InvalidInputError, NotFoundError
from ._ranks import agreed_version
from ._streams import empty

_NUMBERS = ("version", "rows", "block_rows", "seed", "epoch", "position")


class Loader:
    """One rank's batches of a shuffled epoch, from `Table.loader`. Iterate over it for `pyarrow.RecordBatch`es.

    An epoch gives each row once, and every rank the same number of steps. The last step's rows are shared evenly, so
    a rank's last batch may be short, or even empty. A step has the same rows at any world size, if the ranks'
    `batch_size`s add up to the same. It can be pickled, and is for one thread at a time.
    """

    def __init__(
        self,
        channel: Channel,
        query: Request,
        batch_size: int,
        seed: int,
        rank: int,
        world_size: int,
        drop_last: bool,
        block_rows: int | None,
    ) -> None:
        self._channel = channel
        self._query = {name: query[name] for name in ("table", "columns", "where")}
        self._batch_size = _number("batch_size", batch_size, 1, 1 << 24)
        self._world_size = _number("world_size", world_size, 1, 1 << 20)
        self._rank = _number("rank", rank, 0, world_size - 1)
        self._seed = _number("seed", seed, -(1 << 63), (1 << 64) - 1)
        self._drop_last = drop_last
        self._epoch = 0
        # The rows of the epoch that all ranks together have had, and where the next iteration starts.
        self._position = 0
        self._start = 0
        self._pin({**query, "block_rows": block_rows})
        if all(query.get(name) is None for name in ("version", "tag", "as_of_millis")):
            agreed = agreed_version(self._pinned["table_id"], self.version, self._rank, self._world_size)
            if agreed != self.version:
                self._pin({**query, "block_rows": block_rows, "version": agreed})

    def _pin(self, query: Request) -> None:
        reply = self._channel.action("shuffle", query)
        self._pinned = {name: reply[name] for name in ("table_id", "version", "block_rows")}
        self._rows: int = reply["rows"]
        self._schema = decode_schema(reply["schema"])

    def __repr__(self) -> str:
        return f"Loader({self._query['table']!r}, version={self.version}, rank={self._rank} of {self._world_size})"

    @property
    def schema(self) -> pa.Schema:
        """The columns of its batches."""
        return self._schema

    @property
    def version(self) -> int:
        """The version that it reads. Tag that, if cleanup may run before the training ends."""
        return int(self._pinned["version"])

    @property
    def _step_rows(self) -> int:
        return self._batch_size * self._world_size

    def _steps(self, start: int) -> int:
        whole, rest = divmod(self._rows - start, self._step_rows)
        return whole + (rest > 0 and not self._drop_last)

    def __len__(self) -> int:
        """The steps of a whole epoch."""
        return self._steps(0)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        """Starts the epoch from its beginning, or once from where a loaded state had stopped."""
        self._position, self._start = self._start, 0
        request = {
            **self._query,
            **self._pinned,
            "op": "epoch",
            "seed": (self._seed + (1 << 63)) % (1 << 64) - (1 << 63),
            "epoch": self._epoch,
            "start": self._position,
            "batch_size": self._batch_size,
            "rank": self._rank,
            "world_size": self._world_size,
        }
        return self._batches(request)

    def _batches(self, request: Request) -> Iterator[pa.RecordBatch]:
        position = request["start"]
        try:
            _, stream = self._channel.get(request)
            with contextlib.closing(stream):
                rows = Rows(stream)
                for _ in range(self._steps(position)):
                    batch = rows.next(self._batch_size, sys.maxsize)
                    self._position = position = min(self._rows, position + self._step_rows)
                    yield empty(self._schema) if batch is None else batch
        except (CorruptTableError, NotFoundError):
            self._check_retained(request["version"])
            raise

    def _check_retained(self, version: int) -> None:
        """To a read that is under way, a cleanup or a drop looks like damage."""
        query = {"table": self._query["table"], "table_id": self._pinned["table_id"], "columns": []}
        self._channel.action("describe", query)
        try:
            self._channel.action("describe", {**query, "version": version})
        except NotFoundError as error:
            raise NotFoundError(
                f"The loader cannot go on with version {version}: {error} A tag keeps a version from cleanup, so "
                "call table.tag('run-1') before the next training, and give version='run-1'."
            ) from None

    def set_epoch(self, epoch: int) -> None:
        """Chooses the order of the next iteration. Naming the epoch of a loaded state keeps its place."""
        if _number("epoch", epoch, 0, (1 << 63) - 1) != self._epoch:
            self._epoch, self._position, self._start = int(epoch), 0, 0

    def state_dict(self) -> dict[str, Any]:
        """The place after the last batch that was handed out, as plain JSON. It is the same on every rank."""
        return {
            **self._pinned,
            "where": self._where_digest(),
            "rows": self._rows,
            "seed": self._seed,
            "epoch": self._epoch,
            "position": self._position,
        }

    def _where_digest(self) -> str:
        return hashlib.sha256((self._query["where"] or "").encode(errors="replace")).hexdigest()[:16]

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Takes over a state's version, seed and epoch. The next iteration gives the rows that were still to come.

        The columns, the batch size and the number of ranks may differ from those that the state was saved with.
        """
        if not isinstance(state, Mapping) or not state.keys() >= self.state_dict().keys():
            raise InvalidInputError("That is not a loader's state. Give what state_dict() has returned.")
        version, rows, block_rows, seed, epoch, position = (
            _number(f"The state's {name}", state[name], -(1 << 63) if name == "seed" else 0, (1 << 64) - 1)
            for name in _NUMBERS
        )
        if state["table_id"] != self._pinned["table_id"]:
            raise InvalidInputError(f"The state is of another table than '{self._query['table']}' is now.")
        if state["where"] != self._where_digest():
            raise InvalidInputError("The state is of a loader with another filter. Give the same where= to resume.")
        _number("The state's position", position, 0, rows)
        if (version, block_rows) != (self.version, self._pinned["block_rows"]):
            try:
                self._pin({**self._query, "table_id": state["table_id"], "version": version, "block_rows": block_rows})
            except NotFoundError:
                self._check_retained(version)
                raise
        self._seed, self._epoch, self._position, self._start = seed, epoch, position, position

    def to_torch(self) -> Any:
        """The same batches as a `torch.utils.data.IterableDataset` of dicts, which shares this loader's state.

        Numbers, booleans, fixed-size lists and tensors become tensors, and other lists a list of tensors. Structs
        become dicts, and anything else a list of Python's objects. Iterate over it directly, or through a
        `DataLoader(dataset, batch_size=None)` with no workers: the engine's threads read ahead.
        """
        from ._torch import TorchBatches

        return TorchBatches(self)


def _number(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise InvalidInputError(f"{name} must be a whole number from {least:,} to {most:,}, but is {value!r}.")
    return int(value)
