"""Begins jobs and backfills: checks a call, and finds the types of its new columns."""

import contextlib
import math
import numbers
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import pyarrow as pa

from ._backfill import Backfill, BackfillResult, RunSettings, function_error, infer_outputs, reported_error, result_of
from ._batches import BatchLimits
from ._channel import Channel, Request, decode_schema, encode_schema, table_of
from ._encodings import decoded_schema
from ._errors import InvalidInputError
from ._executors import Ray, Threads, positive
from ._failures import Failure
from ._fingerprint import fingerprint
from ._job import EndedJob, Job, OnConflict, Progress
from ._pool import WorkerPool
from ._progress import job_bar, waiting

BATCH_SIZE = 1024
BATCH_BYTES = 64 << 20
_YEAR_SECONDS = 365 * 24 * 3600

Columns: TypeAlias = str | pa.Field | pa.Schema | Iterable[str | pa.Field]
OnError = Literal["fail", "record"]


def begin_job(channel: Channel, request: Request, columns: Columns) -> Job:
    listed = _listed(columns)
    definition = channel.action("job.begin", {**request, **_outputs(listed)})
    if "known" in definition:
        unknown = [column for column, kind in _types(listed, definition).items() if kind is None]
        raise InvalidInputError(f"The table has no columns {unknown}. Give each as pyarrow.field(name, type).")
    return Job(channel, table_of(request), definition)


@dataclass(frozen=True)
class BackfillCall:
    """The arguments of `Table.backfill` that say how it runs."""

    executor: Threads | Ray | None
    batch_size: int
    batch_bytes: int
    task_rows: int | None
    retries: int
    progress: bool | Callable[[Progress], None] | None
    on_error: OnError
    max_errors: int
    retry_failed: bool
    publish: bool = True
    publish_every: float | None = None
    on_conflict: OnConflict = "fail"

    def __post_init__(self) -> None:
        """Finds what would otherwise show only after a model has loaded."""
        if not isinstance(self.executor, Threads | Ray | None):
            raise InvalidInputError(f"executor must be Threads(...) or Ray(...), but is {self.executor!r}.")
        for name in ("batch_size", "batch_bytes", "task_rows", "publish_every"):
            positive(name, getattr(self, name))
        for name in ("retries", "max_errors"):
            value = getattr(self, name)
            if not isinstance(value, numbers.Integral):
                raise InvalidInputError(f"{name} must be a whole number, but is {value!r}.")
            if value < 0:
                raise InvalidInputError(f"{name} cannot be negative, but is {value}.")
        if self.publish_every is not None and not self.publish:
            raise InvalidInputError("publish_every needs publish=True.")

    @property
    def error_fields(self) -> Request:
        return {"on_error": self.on_error, "max_errors": self.max_errors, "retry_failed": self.retry_failed}

    @property
    def _run_fields(self) -> Request:
        return {
            **self.error_fields,
            "publish": bool(self.publish),
            "publish_every_millis": self.publish_every and math.ceil(min(self.publish_every, _YEAR_SECONDS) * 1000),
            "on_conflict": self.on_conflict,
            "retries": self.retries,
        }

    def run_sql(self, channel: Channel, definition: Request, expressions: Mapping[str, str]) -> BackfillResult:
        """The engine does all the work, in one call."""
        if not all(isinstance(text, str) for text in [*expressions, *expressions.values()]):
            raise InvalidInputError("Give each column an SQL expression, as in backfill({'chars': 'length(text)'}).")
        unused = {name: definition[name] for name in ("inputs", "after", "description")}
        request = {name: value for name, value in definition.items() if name not in unused}
        unused |= {
            "Ray": isinstance(self.executor, Ray),
            "batch_size": self.batch_size != BATCH_SIZE,
            "batch_bytes": self.batch_bytes != BATCH_BYTES,
            "task_rows": self.task_rows,
            "a progress function": callable(self.progress),
        }
        if given := [name for name, value in unused.items() if value]:
            raise InvalidInputError(
                f"A backfill by SQL runs in the engine, and does not take {given[0]}. Omit it, or give a function."
            )
        threads = self.executor and self.executor._workers
        with waiting(", ".join(expressions), self.progress):
            reply = channel.action(
                "backfill.sql", {**request, **self._run_fields, "set": dict(expressions), "threads": threads}
            )
        if "failure" in reply:
            raise reported_error(reply)
        return result_of((Job if reply["job_id"] else EndedJob)(channel, table_of(request), reply), reply, self.publish)

    def run(self, channel: Channel, definition: Request, columns: Columns, fn: Any) -> BackfillResult:
        if not callable(fn):
            raise InvalidInputError(
                f"fn must be a function or a class, but is a {type(fn).__name__}. "
                "For SQL, give only a dict, as in backfill({'chars': 'length(text)'})."
            )
        request = {**definition, **self._run_fields, "fingerprint": fingerprint(fn)}
        limits = BatchLimits(self.batch_size, self.batch_bytes)
        with contextlib.closing(WorkerPool(self.executor or Threads(), fn, limits, self.retries)) as pool:
            try:
                return self._run(channel, request, _listed(columns), pool)
            except Failure as failure:
                error = function_error(failure, "What was staged is kept.")
        raise error

    def _run(
        self, channel: Channel, request: Request, listed: list[str | pa.Field], pool: WorkerPool
    ) -> BackfillResult:
        table = table_of(request)
        begun = channel.action("backfill.begin", {**request, **_outputs(listed)})
        if "known" in begun:
            first = {
                **table,
                "staged": request["after"] or None,
                "where": begun["sample_where"],
                "limit": min(self.batch_size, self.task_rows or 1 << 31),
            }
            found = infer_outputs(pool, channel, first, request["inputs"], _types(listed, begun), self.retries)
            typed = [found.field(column) if isinstance(column, str) else column for column in listed]
            begun = channel.action("backfill.begin", {**request, **_outputs(typed)})
        if not begun["job_id"]:
            return result_of(EndedJob(channel, table, begun), begun)
        job = Job(channel, table, begun)
        if "refreshes" not in request:
            _check_resumed(job, list(map(_name, listed)), request["inputs"])
        guessed = [column for column in listed if isinstance(column, str) and column in begun["new_columns"]]
        settings = RunSettings(self.task_rows, self.retries, self.on_error == "record", guessed, "refreshes" in request)
        with job_bar(job.name, self.progress) as show:
            return Backfill(job, begun, pool, settings, show).run(self.publish)


def _outputs(columns: list[str | pa.Field]) -> Request:
    """The server supplies the type of a column that has only a name, from the table or from the open job."""
    given = list(map(_name, columns))
    if not given or len(set(given)) != len(given):
        raise InvalidInputError(f"Name at least one column, and none twice. These are {given}.")
    typed = pa.schema([column for column in columns if not isinstance(column, str)])
    return {"columns": given, "outputs": encode_schema(decoded_schema(typed))}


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


def _check_resumed(job: Job, columns: list[str], inputs: list[str]) -> None:
    """The function's batches and tuples follow the job's definition, which may be older than this call."""
    if job.inputs.names != inputs or (len(columns) > 1 and job.outputs.names != columns):
        raise InvalidInputError(
            f"Job '{job.name}' was begun with the columns {job.outputs.names} and the inputs {job.inputs.names}. "
            "Resume it with those names in that order, abort it, or use another name."
        )
