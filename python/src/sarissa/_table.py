"""Tables."""

import uuid
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Literal, TypeAlias, TypeVar

import pyarrow as pa

from . import _job, _rows
from ._backfill import BackfillResult, reported_error, result_of
from ._begin import BackfillCall, Columns, OnError, begin_job
from ._channel import Channel, Request, decode_schema
from ._computed import ColumnStatus
from ._errors import InvalidInputError, printable
from ._executors import Ray, Threads
from ._fingerprint import fingerprint
from ._job import Commit, EndedJob, Job, OnConflict, Progress, job_names, names
from ._reports import (
    CleanupReport,
    MergeReport,
    PurgeReport,
    RestoreReport,
    TakenBack,
    age_millis,
    report,
    with_holders,
)

Jobs: TypeAlias = str | Job | Iterable[str | Job]
T = TypeVar("T")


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
        return {"table": self.name, "columns": _names(columns), "where": where, **which}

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
        return _keyed(Commit, reply, key)

    def delete(self, where: str, *, key: str | None = None) -> Commit:
        """Deletes the rows that match an SQL predicate. A repeat with the same `key` changes nothing."""
        reply = self._action("delete", where=where, key=_key(key))
        return _keyed(Commit, reply, key)

    def merge(
        self,
        data: Any,
        on: str | Sequence[str],
        *,
        when_matched: Literal["update", "delete", "ignore"] = "update",
        when_not_matched: Literal["insert", "ignore"] | None = None,
        add_columns: bool = False,
        key: str | None = None,
        rows_per_fragment: int | None = None,
    ) -> MergeReport:
        """Joins rows to the table by key, and updates, deletes or inserts them, all or none.

        Only cells that differ are written. A null overwrites a value, except in a computed column.

        Args:
            data: Rows as `append` takes them, with the key columns and any others. In a list of dicts, a column of the
                table that is to be updated must be in all or in none.
            on: The key columns, or `_rowid`. In `data`, no key may be null or come twice.
            when_matched: What happens to each row of the table that has a given key.
            when_not_matched: What happens to a given row whose key the table lacks. By default it is inserted, but
                ignored with "delete", `add_columns` or `_rowid`.
            add_columns: Whether to add the columns that the table lacks, rather than refuse them.
            key: A repeat with the same key, from any process, changes nothing and gives the first one's counts.
            rows_per_fragment: The most rows in a fragment of inserted rows. By default, 1,048,576.
        """
        if when_matched == "update":
            _rows.check_no_gaps(data, lambda: self.schema)
        request = {
            "op": "merge",
            "table": self.name,
            "on": names(on),
            "when_matched": when_matched,
            "when_not_matched": when_not_matched,
            "add_columns": add_columns,
            "rows_per_fragment": rows_per_fragment,
            "key": self._retry_key(key),
        }
        return _keyed(MergeReport, self._channel.put(request, *_rows.source(data, lambda: self.schema)), key)

    def _retry_key(self, key: str | None) -> str:
        """Under a key that the server has made, a change that changes nothing makes no version."""
        return str(self._channel.action("key", {})["key"]) if key is None else key

    def changes(
        self,
        since: int,
        until: int | None = None,
        *,
        columns: Sequence[str] | None = None,
        changed_in: Sequence[str] | None = None,
    ) -> pa.RecordBatchReader:
        """Streams the net changes between two versions, with `_rowid` and `_change`: "insert", "update" or "delete".

        Deleted rows come first, with their old values. The others have their new ones.

        Args:
            since: The version after which the changes begin.
            until: The last version to cover, by default the latest. To follow a table, give its `version` here, and
                the same as the next `since`.
            columns: The columns to return, by default all. The rows stay the same.
            changed_in: Counts a row as updated only if one of these columns has changed.
        """
        request = {"op": "changes", "table": self.name, "since": since, "until": until}
        return self._channel.reader({**request, "columns": _names(columns), "changed_in": _names(changed_in)})

    def restore(self, version: int, columns: Sequence[str] | None = None, *, key: str | None = None) -> RestoreReport:
        """Takes the table, or some columns, back to an earlier version, as a new version.

        Args:
            version: The number of a retained version.
            columns: Takes back only their values, definitions and states. Without it, everyone's changes since are
                taken back, and the result says what those were.
            key: A repeat with the same key, from any process, changes nothing.
        """
        reply = self._action("restore", version=version, columns=_names(columns), key=self._retry_key(key))
        took_back = report(TakenBack, reply["took_back"]) if "took_back" in reply else None
        return _keyed(RestoreReport, {**reply, "took_back": took_back}, key)

    def cleanup(self, older_than: timedelta | str | None = None, *, dry_run: bool = False) -> CleanupReport:
        """Expires old versions, and deletes the files that nothing needs. Tags, open jobs and exports keep theirs.

        Args:
            older_than: Keeps what was current within this time, such as "12h": by default, seven days. Other writes
                that began before that are refused.
            dry_run: Whether only to report.
        """
        reply = self._action("cleanup", older_than_millis=age_millis(older_than), dry_run=dry_run)
        return with_holders(CleanupReport, reply)

    def purge(self, older_than: timedelta | str | None = None, *, dry_run: bool = False) -> PurgeReport:
        """Erases deleted rows, overwritten cells and dropped columns from the files, and cleans up.

        They are gone only if the result is `complete`. The arguments are those of `cleanup`.
        """
        reply = self._action("purge", older_than_millis=age_millis(older_than), dry_run=dry_run)
        return with_holders(PurgeReport, reply)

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
        where: str | None = None,
        function_version: str | int | None = None,
        keep_values: bool = False,
        retry_failed: bool = False,
    ) -> Job:
        """Begins a job, or resumes the open one of this name. The other arguments are those of `backfill`."""
        request = _definition(name, inputs, after, recompute, description, where, function_version, keep_values)
        return begin_job(self._channel, {**request, "table": self.name, "retry_failed": retry_failed}, columns)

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
        where: str | None = None,
        function_version: str | int | None = None,
        keep_values: bool = False,
        on_error: OnError = "fail",
        max_errors: int = 1000,
        retry_failed: bool = False,
    ) -> BackfillResult:
        """Computes the missing and stale cells of columns, as a job, and records how they are computed.

        After a failure or a kill, the same call does only the work that is not staged.

        Args:
            columns: What to write: one or several names, or `pyarrow.field`s. A new column that has only a name takes
                the type of the first values.
            fn: Maps a `pyarrow.RecordBatch` of `inputs` to an array, or to several columns as a dict, batch or tuple.
                A class is called once by each worker with no arguments, and its instance with each batch.
            inputs: The columns that `fn` reads. A cell is stale once one of them changes in its row.
            job: The name to resume it by. By default, one such as "backfill-a-b" for the columns a and b.
            executor: `Threads(...)`, the default, or `Ray(...)`.
            batch_size: The most rows in a batch. A batch never spans fragments.
            batch_bytes: The most bytes in a batch of several rows. Results keep to it too, after a first of 64 rows.
            task_rows: Cuts larger fragments into tasks of this many rows, which are shared out and staged apart.
            retries: How often a row is tried again if `fn` raises on it alone, or loses its worker.
            publish: Whether to publish. If not, `Table.publish` does it later.
            publish_every: Seconds after which what is staged so far is published, besides at the end.
            on_conflict: What a publish does with cells that another job has published meanwhile.
            recompute: Whether to compute every row, corrections too, rather than the missing and stale cells.
            after: Open jobs whose staged values to read as `inputs`, before they are published.
            description: What is computed, such as a model's name. Another one means another function.
            progress: Whether to show progress (by default, on a terminal), or a function to call with it.
            where: An SQL condition on the rows to compute. Unless it recomputes, that becomes the columns' filter.
            function_version: One that a column has not had makes its values stale.
            keep_values: Says that a changed function means the same, so that what it has computed is kept.
            on_error: If `fn` fails on a row: "fail" stages the others and raises; "record" publishes them.
            max_errors: It stops and raises once more rows than this have failed.
            retry_failed: Whether to compute the cells whose failure is recorded, too.

        Raises:
            FunctionFailedError: After the other rows are staged, if `fn` failed on some and that is not recorded.
            InvalidInputError: If the source of `fn`, the description or the inputs differ from the recorded ones, and
                the call has no new `function_version`, `keep_values` or `recompute`.
        """
        call = BackfillCall(
            executor,
            batch_size,
            batch_bytes,
            task_rows,
            retries,
            progress,
            on_error,
            max_errors,
            retry_failed,
            publish,
            publish_every,
            on_conflict,
        )
        request = _definition(job, inputs, after, recompute, description, where, function_version, keep_values)
        return call.run(self._channel, {**request, "table": self.name}, columns, fn)

    def refresh(
        self,
        functions: Mapping[str, Callable[..., Any]] | None = None,
        *,
        columns: Sequence[str] | None = None,
        executor: Threads | Ray | None = None,
        batch_size: int = 1024,
        batch_bytes: int = 64 << 20,
        task_rows: int | None = None,
        retries: int = 2,
        progress: bool | Callable[[Progress], None] | None = None,
        on_error: OnError = "fail",
        max_errors: int = 1000,
        retry_failed: bool = False,
    ) -> dict[str, BackfillResult]:
        """Brings computed columns up to date, each after its inputs, and returns a result for each.

        The server runs the SQL that `sarissa backfill` has recorded. Any other column that is out of date needs its
        function, and without it is left out with a warning. The other arguments are those of `backfill`.

        Args:
            functions: By column, the function that its backfill had. It gets its inputs under the names that it knew.
            columns: The columns to refresh, with those that they read. By default, all.
        """
        call = BackfillCall(
            executor, batch_size, batch_bytes, task_rows, retries, progress, on_error, max_errors, retry_failed
        )
        functions = {} if functions is None else functions
        if not isinstance(functions, Mapping) or not all(map(callable, functions.values())):
            raise InvalidInputError("Give a function or a class for each column, as in refresh({'size': size}).")
        named = [*functions, *names(columns or ())]
        wanted = self._action("computed", columns=named)["columns"]
        results: dict[str, BackfillResult] = {}
        listed = self._action("computed")["columns"] if columns is None else wanted
        for column, function in [(column, _function_of(column["outputs"], functions)) for column in listed]:
            name, outputs = column["name"], column["outputs"]
            if name in results:
                continue
            if function is not None:
                results |= dict.fromkeys(outputs, self._refresh_with(function, column, call))
            elif (result := self._refresh_on_server(column, name in named, call)) is not None:
                results |= dict.fromkeys(outputs, result)
        return results

    def _refresh_with(self, function: Callable[..., Any], column: Request, call: BackfillCall) -> BackfillResult:
        request = {"table": self.name, "refreshes": column["name"], "inputs": column["inputs"]}
        try:
            return call.run(self._channel, request, column["outputs"], function)
        except InvalidInputError as error:
            if "keep_values" in str(error):
                raise InvalidInputError(f"{error} Those are arguments of backfill, not of refresh.") from None
            raise

    def _refresh_on_server(self, column: Request, is_named: bool, call: BackfillCall) -> BackfillResult | None:
        dropped = ", ".join(f"'{name}'" for name in column["dropped_inputs"])
        problem = f"'{column['name']}' can no longer be refreshed, since the table no longer has {dropped}."
        if not column["dropped_inputs"]:
            reply = self._action("refresh", column=column["name"], **call.error_fields)
            if "failure" in reply:
                raise reported_error(reply)
            if "needs_function" not in reply:
                return result_of(EndedJob(self._channel, self.name, reply), reply)
            problem = f"'{column['name']}' is out of date, and refresh was given no function for it."
        if is_named:
            raise InvalidInputError(problem)
        warnings.warn(printable(problem), stacklevel=3)
        return None

    def status(self, *, version: int | str | None = None) -> dict[str, ColumnStatus]:
        """The computed columns by name, each after its inputs. `version` is a number or a tag."""
        reply = self._channel.action("status", self._query(None, None, version))
        return {column["name"]: report(ColumnStatus, column) for column in reply["columns"]}

    def errors(self, column: str, *, version: int | str | None = None) -> pa.Table:
        """The `_rowid` of each failed cell of a computed column, with the `type` and `message` of its error."""
        return self._channel.reader({**self._query(None, None, version), "op": "errors", "column": column}).read_all()


def _function_of(outputs: list[str], functions: Mapping[str, Callable[..., Any]]) -> Callable[..., Any] | None:
    given = [functions[output] for output in outputs if output in functions]
    if len(set(map(fingerprint, given))) > 1:
        raise InvalidInputError(f"One function computes {outputs}, but refresh was given different ones for them.")
    return given[0] if given else None


def _definition(
    job: str | None,
    inputs: Sequence[str],
    after: Jobs,
    recompute: bool,
    description: str,
    where: str | None,
    function_version: str | int | None,
    keep_values: bool,
) -> Request:
    return {
        "job": job,
        "inputs": names(inputs),
        "after": job_names(after),
        "recompute": recompute,
        "description": description,
        "where": where,
        "function_version": None if function_version is None else str(function_version),
        "keep_values": keep_values,
    }


def _key(key: str | None) -> str:
    return uuid.uuid4().hex if key is None else key


def _keyed(kind: type[T], reply: Request, key: str | None) -> T:
    """If the caller gave no key, what the server takes for a repeat is this call's own retry."""
    return report(kind, reply, repeated=key is not None and reply.get("repeated", False))


def _names(columns: Sequence[str] | None) -> list[str] | None:
    return None if columns is None else names(columns)


def _numbers(values: Any) -> list[int] | None:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return list(values.to_pylist())
    return None if values is None else list(values)
