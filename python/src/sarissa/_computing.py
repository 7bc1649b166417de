"""A table's methods that compute columns, and tell of them."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from . import _job
from ._backfill import BackfillResult, reported_error, result_of
from ._begin import BATCH_BYTES, BATCH_SIZE, BackfillCall, Columns, OnError, begin_job
from ._channel import Request
from ._computed import ColumnStatus, Status
from ._errors import InvalidInputError, PermissionDeniedError, printable
from ._executors import Ray, Threads
from ._fingerprint import fingerprint
from ._handle import Handle, Version
from ._job import Commit, EndedJob, Job, Jobs, OnConflict, Progress, job_names, names
from ._progress import waiting
from ._reports import report


class Computing(Handle):
    def jobs(self) -> list[Job]:
        """The open jobs, by name."""
        return [Job(self._channel, self._table, definition) for definition in self._action("jobs")["jobs"]]

    def job(self, name: str) -> Job:
        """The open job of this name, or the one that last finished under it."""
        return Job(self._channel, self._table, self._action("job.describe", job=name))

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
        return begin_job(self._channel, {**request, **self._table, "retry_failed": retry_failed}, columns)

    def publish(self, *jobs: Jobs, on_conflict: OnConflict = "fail") -> Commit:
        """Makes what the jobs have staged so far visible, in one version, all or nothing.

        `on_conflict` says what to do with cells that another job has published meanwhile.
        """
        listed = [job for given in jobs for job in _job.listed_jobs(given)]
        return _job.publish(self._channel, self._table, listed, on_conflict)

    def backfill(
        self,
        columns: Columns | Mapping[str, str],
        fn: Callable[..., Any] | None = None,
        *,
        inputs: Sequence[str] = (),
        job: str | None = None,
        executor: Threads | Ray | None = None,
        batch_size: int = BATCH_SIZE,
        batch_bytes: int = BATCH_BYTES,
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
                the type of the first values. Or, with no `fn`, a DuckDB expression by column, such as
                `{"chars": "length(text)"}`, which the engine runs and `refresh` can run again.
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
            progress: Whether to show progress (by default, on a terminal or in a notebook), or a function to get it.
            where: An SQL condition on the rows to compute. Unless it recomputes, that becomes the columns' filter.
            function_version: One that a column has not had makes its values stale.
            keep_values: Says that a changed function means the same, so that what it has computed is kept.
            on_error: If `fn` fails on a row: "fail" stages the others and raises; "record" publishes them.
            max_errors: It stops and raises once more rows than this have failed.
            retry_failed: Whether to compute the cells whose failure is recorded, too.

        Raises:
            FunctionFailedError: After the other rows are staged, if `fn` failed on some and that is not recorded.
            InvalidInputError: If `fn`, its helpers or settings, the description or the inputs differ from the recorded
                ones, and the call has no new `function_version`, `keep_values` or `recompute`.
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
        if isinstance(columns, Mapping) and fn is None:
            return call.run_sql(self._channel, {**request, **self._table}, columns)
        return call.run(self._channel, {**request, **self._table}, columns, fn)

    def refresh(
        self,
        functions: Mapping[str, Callable[..., Any]] | None = None,
        *,
        columns: Sequence[str] | None = None,
        executor: Threads | Ray | None = None,
        batch_size: int = BATCH_SIZE,
        batch_bytes: int = BATCH_BYTES,
        task_rows: int | None = None,
        retries: int = 2,
        progress: bool | Callable[[Progress], None] | None = None,
        on_error: OnError = "fail",
        max_errors: int = 1000,
        retry_failed: bool = False,
    ) -> dict[str, BackfillResult]:
        """Brings computed columns up to date, each after its inputs, and returns a result for each.

        It runs the SQL that a backfill has recorded. Any other column that is out of date needs its
        function, and without it is left out with a warning. So is one that the token may not write, unless the call
        names it. The other arguments are those of `backfill`.

        Args:
            functions: By column, the function that its backfill had. It gets its inputs under the names that it knew.
                The recorded description and filter stay.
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
        denied: dict[str, PermissionDeniedError] = {}
        for column, function in [(column, _function_of(column["outputs"], functions)) for column in listed]:
            name, outputs = column["name"], column["outputs"]
            if name in results:
                continue
            if function is not None:
                results |= dict.fromkeys(outputs, self._refresh_with(function, column, call))
                continue
            try:
                if (result := self._refresh_by_sql(column, name in named, call)) is not None:
                    results |= dict.fromkeys(outputs, result)
            except PermissionDeniedError as error:
                if name in named:
                    raise
                denied[name] = error
        for name, refusal in denied.items():
            if not results:
                raise refusal
            warnings.warn(printable(f"'{name}' is out of date, and this token may not write it."), stacklevel=2)
        return results

    def _refresh_with(self, function: Callable[..., Any], column: Request, call: BackfillCall) -> BackfillResult:
        request = {**self._table, "refreshes": column["name"], "inputs": column["inputs"]}
        try:
            return call.run(self._channel, request, column["outputs"], function)
        except InvalidInputError as error:
            if "keep_values" in str(error) and not column["dropped_inputs"]:
                raise InvalidInputError(f"{error} Those are arguments of backfill, not of refresh.") from None
            raise

    def _refresh_by_sql(self, column: Request, is_named: bool, call: BackfillCall) -> BackfillResult | None:
        dropped = ", ".join(f"'{name}'" for name in column["dropped_inputs"])
        problem = (
            f"'{column['name']}' can no longer be refreshed, since the table no longer has {dropped}. "
            f"Once that is restored, backfill '{column['name']}' with keep_values to read it again."
        )
        if not column["dropped_inputs"]:
            with waiting(column["name"], call.progress):
                reply = self._action("refresh", column=column["name"], **call.error_fields)
            if "failure" in reply:
                raise reported_error(reply)
            if "needs_function" not in reply:
                return result_of(EndedJob(self._channel, self._table, reply), reply)
            problem = f"'{column['name']}' is out of date, and refresh was given no function for it."
        if is_named:
            raise InvalidInputError(problem)
        warnings.warn(printable(problem), stacklevel=3)
        return None

    def status(self, *, version: Version = None) -> dict[str, ColumnStatus]:
        """The computed columns by name, each after its inputs. `version` is as in `scan`."""
        reply = self._channel.action("status", self._query(None, None, version))
        return Status((column["name"], report(ColumnStatus, column)) for column in reply["columns"])

    def errors(self, column: str, *, version: Version = None) -> pa.Table:
        """The `_rowid` of each failed cell of a computed column, with the `type` and `message` of its error."""
        return self._channel.read_all({**self._query(None, None, version), "op": "errors", "column": column})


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
