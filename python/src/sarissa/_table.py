"""Tables."""

import contextlib
import math
import sys
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import pyarrow as pa

from . import _job, _rows
from ._backfill import Backfill, BackfillResult, function_error, infer_outputs
from ._batches import BatchLimits
from ._channel import Channel, Request, decode_schema, encode_schema
from ._errors import InvalidInputError
from ._executors import Ray, Threads, positive
from ._job import Commit, Job, OnConflict, Progress, job_names, names
from ._pool import WorkerPool
from ._progress import ProgressLine
from ._worker import Failure

_YEAR_SECONDS = 365 * 24 * 3600

Jobs: TypeAlias = str | Job | Iterable[str | Job]
Columns: TypeAlias = str | pa.Field | pa.Schema | Iterable[str | pa.Field]


@dataclass(frozen=True)
class ScanPart:
    """A share of a planned scan. It can be pickled, names no file, and works on every server of the same root."""

    _ticket: Request = field(repr=False, hash=False)


@dataclass(frozen=True)
class CompactionReport:
    """What one call of `Table.compact` did.

    Attributes:
        version: The table's version afterwards.
        fragments_removed: The fragments that it replaced.
        fragments_added: The fragments that it wrote in their place.
    """

    version: int
    fragments_removed: int
    fragments_added: int


class Table:
    """A handle on a table, from `Connection.table` or `Connection.create_table`.

    It holds no version, so each call sees the latest unless it is told otherwise.
    """

    def __init__(self, channel: Channel, name: str) -> None:
        self._name = name
        self._channel = channel

    def __repr__(self) -> str:
        return f"Table({self.name!r}, {self._channel.uri!r})"

    def _action(self, action: str, **fields: Any) -> Request:
        return self._channel.action(action, {"table": self.name, **fields})

    @property
    def name(self) -> str:
        """The table's directory under the server's root."""
        return self._name

    @property
    def schema(self) -> pa.Schema:
        """The columns of the latest version. Each use asks the server."""
        return decode_schema(self._action("describe")["schema"])

    @property
    def version(self) -> int:
        """The number of the latest version. Each use asks the server."""
        return int(self._action("describe", columns=[])["version"])

    @property
    def fragment_count(self) -> int:
        """How many fragments the latest version has. Each use asks the server."""
        return int(self._action("describe", columns=[])["fragments"])

    def _query(self, columns: Sequence[str] | None, where: str | None, version: int | str | None) -> Request:
        which = {"tag": version} if isinstance(version, str) else {"version": version}
        return {"table": self.name, "columns": None if columns is None else names(columns), "where": where, **which}

    def scan(
        self,
        columns: Sequence[str] | None = None,
        *,
        where: str | None = None,
        limit: int | None = None,
        version: int | str | None = None,
        staged: Jobs = (),
    ) -> pa.RecordBatchReader:
        """Streams the rows of one version.

        Args:
            columns: The columns to return, by default all. `_rowid`, `_rowaddr` and fields of structs, such as
                `meta.lang`, can be among them.
            where: An SQL condition on the row, which may call DuckDB's functions.
            limit: The most rows to return.
            version: A version's number, or a tag.
            staged: Jobs whose unpublished values to lay over the rows.
        """
        query = self._query(columns, where, version)
        return self._channel.reader({**query, "limit": limit, "staged": job_names(staged) or None})

    def count(self, where: str | None = None, *, version: int | str | None = None) -> int:
        """Counts the rows that match an SQL predicate, or all of them. `version` is a number or a tag."""
        return int(self._channel.action("count", self._query([], where, version))["rows"])

    def take(
        self,
        positions: Iterable[int] | None = None,
        *,
        row_ids: Iterable[int] | None = None,
        columns: Sequence[str] | None = None,
        where: str | None = None,
        version: int | str | None = None,
    ) -> pa.Table:
        """The rows at these positions of a scan, or with these `_rowid`s, in the order given and with repeats.

        Give either `positions` or `row_ids`. The other arguments are those of `scan`.
        """
        request = {"op": "take", "positions": _numbers(positions), "row_ids": _numbers(row_ids)}
        return self._channel.reader({**self._query(columns, where, version), **request}).read_all()

    def plan(
        self,
        columns: Sequence[str] | None = None,
        *,
        where: str | None = None,
        version: int | str | None = None,
        part_rows: int | None = None,
    ) -> list[ScanPart]:
        """Cuts a scan of one version into at most 4,096 parts of whole fragments, for workers to `read`.

        A part has `part_rows` rows or more: by default, 1,048,576. The other arguments are those of `scan`.
        """
        tickets = self._channel.plan({**self._query(columns, where, version), "part_rows": part_rows})
        return [ScanPart(ticket) for ticket in tickets]

    def read(self, part: ScanPart) -> pa.RecordBatchReader:
        """Streams a part of a planned scan."""
        return self._channel.reader({**part._ticket, "table": self.name})

    def append(self, data: Any, *, key: str | None = None, rows_per_fragment: int | None = None) -> Commit:
        """Adds rows, all or none. Columns match by name, and nullable ones may be left out.

        Args:
            data: An Arrow table, batch or reader, a data frame, a dict of columns, or a list of dicts. All but a reader
                are sent again if the server goes away, and are still added only once.
            key: A repeat with the same key, from any process, changes nothing.
            rows_per_fragment: The most rows in a fragment. By default, 1,048,576.
        """
        request = {"op": "append", "table": self.name, "rows_per_fragment": rows_per_fragment}
        reply = self._channel.put({**request, "key": _key(key)}, *_rows.source(data, lambda: self.schema))
        return Commit(reply["version"], reply["rows"])

    def delete(self, where: str, *, key: str | None = None) -> Commit:
        """Deletes the rows that match an SQL predicate. A repeat with the same `key` changes nothing."""
        reply = self._action("delete", where=where, key=_key(key))
        return Commit(reply["version"], reply["rows"])

    def compact(
        self,
        *,
        target_rows: int | None = None,
        target_bytes: int | None = None,
        max_source_fragments: int | None = None,
        max_source_rows: int | None = None,
        max_source_bytes: int | None = None,
    ) -> CompactionReport:
        """Merges small fragments, drops deleted rows and folds patches, on the server. Running jobs lose nothing.

        Args:
            target_rows: The most rows in a new fragment. By default, 1,048,576.
            target_bytes: The most bytes in a new fragment. By default, 4 GiB.
            max_source_fragments: The most fragments to rewrite.
            max_source_rows: The most rows to rewrite.
            max_source_bytes: The most bytes to rewrite.
        """
        reply = self._action(
            "compact",
            target_rows=target_rows,
            target_bytes=target_bytes,
            max_source_fragments=max_source_fragments,
            max_source_rows=max_source_rows,
            max_source_bytes=max_source_bytes,
        )
        return CompactionReport(reply["version"], reply["fragments_removed"], reply["fragments_added"])

    def jobs(self) -> list[Job]:
        """The open jobs, by name."""
        return [Job(self._channel, self.name, definition) for definition in self._action("jobs")["jobs"]]

    def job(self, name: str) -> Job:
        """The open job of this name, or the one that last finished under it."""
        return Job(self._channel, self.name, self._action("job.describe", job=name))

    def begin_job(
        self,
        name: str,
        columns: Columns,
        *,
        inputs: Sequence[str] = (),
        after: Jobs = (),
        recompute: bool = False,
        description: str = "",
    ) -> Job:
        """Begins a job, or resumes the open one of this name. The other arguments are those of `backfill`."""
        request = _definition(name, inputs, after, recompute, description)
        definition = self._action("job.begin", **request, **_outputs(listed := _listed(columns)))
        if "known" in definition:
            unknown = [column for column, kind in _types(listed, definition).items() if kind is None]
            raise InvalidInputError(f"The table has no columns {unknown}. Give each as pyarrow.field(name, type).")
        return Job(self._channel, self.name, definition)

    def publish(self, *jobs: Jobs, on_conflict: OnConflict = "fail") -> Commit:
        """Makes what the jobs have staged so far visible, in one version, all or nothing.

        `on_conflict` says what to do with cells that another job has published meanwhile.
        """
        listed = [job for given in jobs for job in _job.listed_jobs(given)]
        return _job.publish(self._channel, self.name, listed, on_conflict)

    def backfill(
        self,
        columns: Columns,
        fn: Callable[..., Any],
        *,
        inputs: Sequence[str] = (),
        job: str | None = None,
        executor: Threads | Ray | None = None,
        batch_size: int = 1024,
        batch_bytes: int = 64 << 20,
        task_rows: int | None = None,
        retries: int = 2,
        publish: bool = True,
        publish_every: float | None = None,
        on_conflict: OnConflict = "fail",
        recompute: bool = False,
        after: Jobs = (),
        description: str = "",
        progress: bool | Callable[[Progress], None] | None = None,
    ) -> BackfillResult:
        """Computes columns as a job. After a failure or a kill, the same call does only the work that is not staged.

        Args:
            columns: What to write: one or several names, or `pyarrow.field`s. A new column that has only a name takes
                the type of the first values.
            fn: Maps a `pyarrow.RecordBatch` of `inputs` to an array, or to several columns as a dict, batch or tuple.
                A class is called once by each worker with no arguments, and its instance with each batch.
            inputs: The columns that `fn` reads. Rows in which they change meanwhile are computed again.
            job: The name to resume it by. By default, one such as "backfill-a-b" for the columns a and b.
            executor: `Threads(...)`, the default, or `Ray(...)`.
            batch_size: The most rows in a batch. A batch never spans fragments.
            batch_bytes: The most bytes in a batch of several rows. Results keep to it too, after a first of 64 rows.
            task_rows: Cuts larger fragments into tasks of this many rows, which are shared out and staged apart.
            retries: How often a batch is tried again if `fn` raises, and a task if its worker is lost.
            publish: Whether to publish. If not, `Table.publish` does it later.
            publish_every: Seconds after which what is staged so far is published, besides at the end.
            on_conflict: What a publish does with cells that another job has published meanwhile.
            recompute: Whether to compute every row, rather than the cells that were never written.
            after: Open jobs whose staged values to read as `inputs`, before they are published.
            description: What is computed, such as a model's name. A job is resumed only with the same one.
            progress: Whether to show progress (by default, on a terminal), or a function to call with it.

        Raises:
            FunctionFailedError: After the other fragments are staged, if `fn` failed on some.
        """
        _check_backfill(fn, batch_size, task_rows, retries, publish, publish_every, on_conflict)
        positive("batch_bytes", batch_bytes)
        limits = BatchLimits(batch_size, batch_bytes)
        listed = _listed(columns)
        request: Request = _definition(job, inputs, after, recompute, description) | {
            "publish": bool(publish),
            "publish_every_millis": publish_every and math.ceil(min(publish_every, _YEAR_SECONDS) * 1000),
            "on_conflict": on_conflict,
            "retries": retries,
        }
        with contextlib.ExitStack() as stack:
            pool = stack.enter_context(contextlib.closing(WorkerPool(executor or Threads(), fn, limits, retries)))
            try:
                begun = self._action("backfill.begin", **request, **_outputs(listed))
                if "known" in begun:
                    first = {
                        "table": self.name,
                        "staged": request["after"] or None,
                        "limit": min(batch_size, task_rows or 1 << 31),
                    }
                    found = infer_outputs(pool, self._channel, first, request["inputs"], _types(listed, begun), retries)
                    listed = [found.field(column) if isinstance(column, str) else column for column in listed]
                    begun = self._action("backfill.begin", **request, **_outputs(listed))
                opened = Job(self._channel, self.name, begun)
                _check_resumed(opened, list(map(_name, listed)), request["inputs"])
                if progress is True or (progress is None and sys.stderr is not None and sys.stderr.isatty()):
                    progress = stack.enter_context(contextlib.closing(ProgressLine(opened.name)))
                return Backfill(opened, begun, pool, task_rows, progress or None).run(publish)
            except Failure as failure:
                error = function_error(failure, "What was staged is kept.")
        raise error


def _definition(job: str | None, inputs: Sequence[str], after: Jobs, recompute: bool, description: str) -> Request:
    return {
        "job": job,
        "inputs": names(inputs),
        "after": job_names(after),
        "recompute": recompute,
        "description": description,
    }


def _outputs(columns: list[str | pa.Field]) -> Request:
    """The server supplies the type of a column that has only a name, from the table or from the open job."""
    given = list(map(_name, columns))
    if not given or len(set(given)) != len(given):
        raise InvalidInputError(f"Name at least one column, and none twice. These are {given}.")
    typed = pa.schema([column for column in columns if not isinstance(column, str)])
    return {"columns": given, "outputs": encode_schema(typed)}


def _types(columns: list[str | pa.Field], reply: Request) -> dict[str, pa.DataType | None]:
    known = {column.name: column.type for column in decode_schema(reply["known"])}
    return {_name(column): known.get(column) if isinstance(column, str) else column.type for column in columns}


def _listed(columns: Columns) -> list[str | pa.Field]:
    listed = [columns] if isinstance(columns, str | pa.Field | dict) else list(columns)
    if not all(isinstance(column, str | pa.Field) for column in listed):
        raise InvalidInputError("Give each column as a name, or as pyarrow.field(name, type).")
    return listed


def _name(column: str | pa.Field) -> str:
    return column if isinstance(column, str) else column.name


def _key(key: str | None) -> str:
    return uuid.uuid4().hex if key is None else key


def _numbers(values: Any) -> list[int] | None:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return list(values.to_pylist())
    return None if values is None else list(values)


def _check_resumed(job: Job, columns: list[str], inputs: list[str]) -> None:
    """The function's batches and tuples follow the job's definition, which may be older than this call."""
    if job.inputs.names != inputs or (len(columns) > 1 and job.outputs.names != columns):
        raise InvalidInputError(
            f"Job '{job.name}' was begun with the columns {job.outputs.names} and the inputs {job.inputs.names}. "
            "Resume it with those names in that order, abort it, or use another name."
        )


def _check_backfill(
    fn: object,
    batch_size: int,
    task_rows: int | None,
    retries: int,
    publish: bool,
    publish_every: float | None,
    on_conflict: str,
) -> None:
    """Finds what would otherwise show only after hours of work."""
    if not callable(fn):
        raise InvalidInputError(f"fn must be a function or a class, but is a {type(fn).__name__}.")
    positive("batch_size", batch_size)
    positive("task_rows", task_rows)
    positive("publish_every", publish_every)
    if retries < 0:
        raise InvalidInputError(f"retries cannot be negative, but is {retries}.")
    if publish_every is not None and not publish:
        raise InvalidInputError("publish_every needs publish=True.")
    if on_conflict not in ("fail", "keep_existing", "overwrite"):
        raise InvalidInputError(f"on_conflict must be fail, keep_existing or overwrite, but is {on_conflict!r}.")
