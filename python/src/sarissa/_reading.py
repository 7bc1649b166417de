"""A table's methods that read rows."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import pyarrow as pa

from ._channel import Request
from ._errors import InvalidInputError, NotFoundError
from ._handle import Handle, Version, optional_names
from ._job import Jobs, job_names
from ._loader import Loader
from ._optional import is_a
from ._reports import ScanPlan, report


@dataclass(frozen=True)
class ScanPart:
    """A share of a planned scan. It can be pickled, names no file, and works on every connection to the same root."""

    _ticket: Request = field(repr=False, hash=False)


class Reading(Handle):
    def scan(
        self,
        columns: Sequence[str] | None = None,
        *,
        where: str | None = None,
        limit: int | None = None,
        version: Version = None,
        staged: Jobs = (),
    ) -> pa.RecordBatchReader:
        """Streams the rows of one version.

        Args:
            columns: The columns to return, by default all. `_rowid`, `_rowaddr` and fields of structs, such as
                `meta.lang`, can be among them.
            where: An SQL condition on the row, which may call DuckDB's functions.
            limit: The most rows to return.
            version: A version's number, a tag, or a datetime for the version that was current then.
            staged: Jobs whose unpublished values to lay over the rows.
        """
        query = self._query(columns, where, version)
        return self._channel.reader({**query, "limit": limit, "staged": job_names(staged) or None})

    def count(self, where: str | None = None, *, version: Version = None) -> int:
        """Counts the rows that match an SQL predicate, or all of them. `version` is as in `scan`."""
        return int(self._channel.action("count", self._query([], where, version))["rows"])

    def take(
        self,
        positions: Iterable[int] | None = None,
        *,
        row_ids: Iterable[int] | None = None,
        columns: Sequence[str] | None = None,
        where: str | None = None,
        version: Version = None,
    ) -> pa.Table:
        """The rows at these positions of a scan, or with these `_rowid`s, in the order given and with repeats.

        Give either `positions` or `row_ids`. The other arguments are those of `scan`.
        """
        request = {"op": "take", "positions": _numbers(positions), "row_ids": _numbers(row_ids)}
        return self._channel.read_all({**self._query(columns, where, version), **request})

    def plan(
        self,
        columns: Sequence[str] | None = None,
        *,
        where: str | None = None,
        version: Version = None,
        part_rows: int | None = None,
        part_bytes: int | None = None,
    ) -> list[ScanPart]:
        """Cuts a scan of one version into at most 4,096 parts, for workers to `read`.

        A part takes fragments until it has `part_rows` rows or `part_bytes` of files: by default, 1,048,576 or 256 MiB.
        A fragment of over `part_bytes` is cut into several. The other arguments are those of `scan`.
        """
        sizes = {"part_rows": part_rows, "part_bytes": part_bytes}
        plan = self._channel.action("plan", {**self._query(columns, where, version), **sizes})
        return [ScanPart(ticket) for ticket in plan["tickets"]]

    def read(self, part: ScanPart) -> pa.RecordBatchReader:
        """Streams a part of a planned scan."""
        if part._ticket.get("table_id") != self._table["table_id"]:
            raise NotFoundError(f"The part is of another table than this '{self.name}'. Plan the scan again.")
        return self._channel.reader({**part._ticket, **self._table})

    def sample(
        self,
        rows: int,
        columns: Sequence[str] | None = None,
        *,
        seed: int | None = None,
        where: str | None = None,
        version: Version = None,
    ) -> pa.Table:
        """So many rows, or all if there are fewer, chosen at random without repeats.

        One `seed` always gives the same rows of a version. The other arguments are those of `scan`.
        """
        request = {"op": "sample", "rows": rows, "seed": secrets.randbits(63) if seed is None else seed}
        return self._channel.read_all({**self._query(columns, where, version), **request})

    def explain(self, where: str | None = None, *, version: Version = None) -> ScanPlan:
        """What a scan would read, and what prunes the rest. It reads no data."""
        return report(ScanPlan, self._channel.action("explain", self._query([], where, version)))

    def loader(
        self,
        columns: Sequence[str] | None = None,
        *,
        batch_size: int,
        seed: int = 0,
        rank: int = 0,
        world_size: int = 1,
        where: str | None = None,
        version: Version = None,
        drop_last: bool = False,
        block_rows: int | None = None,
    ) -> Loader:
        """Shuffled batches of one version, for training. All ranks give the same arguments, but for `rank`.

        Args:
            columns: The columns to return, by default all.
            batch_size: The rows of this rank in each step.
            seed: With the epoch, it decides the order.
            rank: Which of the `world_size` readers this is, from 0.
            world_size: How many readers share each epoch.
            where: An SQL condition on the rows to load.
            version: As in `scan`. The ranks of `torch.distributed` agree on the latest. Other ranks must be given one.
            drop_last: Whether to leave out a last step that is short.
            block_rows: How many neighbouring rows are read together. Fewer shuffle better, and take more requests. By
                default, those that take about 512 KiB, and at most 4,096.
        """
        query = self._query(columns, where, version)
        return Loader(self._channel, query, batch_size, seed, rank, world_size, drop_last, block_rows)

    def changes(
        self,
        since: int | str | datetime,
        until: Version = None,
        *,
        columns: Sequence[str] | None = None,
        changed_in: Sequence[str] | None = None,
    ) -> pa.RecordBatchReader:
        """Streams the net changes between two versions, with `_rowid` and `_change`: "insert", "update" or "delete".

        Deleted rows come first, with their old values. The others have their new ones.

        Args:
            since: The version after which the changes begin: a number, a tag or a datetime, as in `scan`.
            until: The last version to cover, by default the latest. To follow a table, give its `version` here, and
                the same as the next `since`.
            columns: The columns to return, by default all. The rows stay the same.
            changed_in: Counts a row as updated only if one of these columns has changed.
        """
        request = {"op": "changes", **self._table, "since": self._number(since), "until": self._number(until)}
        return self._channel.reader(
            {**request, "columns": optional_names(columns), "changed_in": optional_names(changed_in)}
        )


def _numbers(values: Any) -> list[int] | None:
    if values is None:
        return None
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return list(values.to_pylist())
    if not isinstance(values, Iterable) or getattr(values, "ndim", 1) != 1:
        raise InvalidInputError("take needs a list of whole numbers, as in take([7]) or take(range(10)).")
    if hasattr(values, "tolist") and getattr(getattr(values, "dtype", None), "kind", "") in ("i", "u"):
        return list(values.tolist())
    listed: list[Any] = list(values)
    if set(map(type, listed)) <= {int}:
        return listed
    # PyTorch's truth values pass for 0 and 1, so a mask would be taken for positions.
    return [value.tolist() if is_a(value, "torch", "Tensor") else value for value in listed]
