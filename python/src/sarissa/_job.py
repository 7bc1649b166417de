"""Jobs: durable staging areas for column values."""

import contextlib
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import pyarrow as pa

from . import _rows
from ._channel import Channel, Request, decode_schema, table_of
from ._errors import InvalidInputError

OnConflict = Literal["fail", "keep_existing", "overwrite"]


@dataclass(frozen=True)
class Commit:
    """A change that has landed.

    Attributes:
        version: The version that holds it.
        rows: The rows that it added, deleted or published.
        repeated: Whether the change had been made under its `key` before, so that this call made none.
        stale_cells: For an update, the cells of computed columns that it made stale.
    """

    version: int
    rows: int
    repeated: bool = False
    stale_cells: int = 0


@dataclass(frozen=True)
class Progress:
    """A job's rows, by their state.

    Attributes:
        done_rows: Those that are published, or needed no work.
        staged_rows: Those that a publish would show.
        pending_rows: Those that are still to be computed.
        waiting_rows: Those that it leaves out, as a computed input is not ready there.
        failed_rows: Those that a publish would record as failed.
    """

    done_rows: int
    staged_rows: int
    pending_rows: int
    waiting_rows: int = 0
    failed_rows: int = 0


@dataclass(frozen=True)
class Task:
    """Pending rows of one fragment. It can be pickled, names no file, and works on every connection to the same root.

    Attributes:
        fragment_id: The fragment that holds the rows.
        rows: How many there are.
    """

    _token: str = field(repr=False)
    fragment_id: int
    rows: int
    # Where its rows start among those of the token, if it is a part of a task.
    _start: int | None = field(default=None, repr=False)

    def _slice(self, start: int, end: int) -> "Task":
        return Task(self._token, self.fragment_id, end - start, (self._start or 0) + start)

    def _only(self, ranges: list[tuple[int, int]]) -> str:
        """A token for the rows at these ranges of positions."""
        if self._start is None and ranges == [(0, self.rows)]:
            return self._token
        first = self._start or 0
        return self._token + "".join(f":{first + start}-{first + end}" for start, end in ranges)

    @property
    def _text(self) -> str:
        return self._only([(0, self.rows)])


def _tokens(tasks: Task | Sequence[Task]) -> list[str]:
    return [tasks._text] if isinstance(tasks, Task) else [task._text for task in tasks]


def names(given: str | Iterable[str]) -> list[str]:
    """One name is not taken for a list of letters."""
    return [given] if isinstance(given, str) else list(given)


class Job:
    """A job, for those who hand out its work themselves. `Table.backfill` does it all in one call.

    It comes from `Table.begin_job`, `Table.job` or `Table.jobs`.
    """

    def __init__(self, channel: Channel, table: Request, definition: Request) -> None:
        self._name: str = definition["job"]
        self._id: str = definition["job_id"]
        self._description: str = definition["description"]
        self._input_schema = decode_schema(definition["inputs"])
        self._output_schema = decode_schema(definition["outputs"])
        self._channel = channel
        self._request = {**table, "job": self._name, "job_id": self._id}

    def __repr__(self) -> str:
        return f"Job({self.name!r})"

    @property
    def name(self) -> str:
        """The name that it is resumed by. A later job can have the same one."""
        return self._name

    @property
    def description(self) -> str:
        """What it computes, in the words of whoever began it."""
        return self._description

    @property
    def inputs(self) -> pa.Schema:
        """The columns that `read` gives."""
        return self._input_schema

    @property
    def outputs(self) -> pa.Schema:
        """The columns that `stage` takes."""
        return self._output_schema

    def pending(self, *, task_rows: int | None = None, workers: int = 1) -> Generator[Task, None, None]:
        """Streams tasks for the rows that are neither staged nor done: one a fragment, or cut to `task_rows` rows.

        If the `workers` that are to share them would outnumber them, large ones are cut further.
        """
        _, batches = self._channel.get({**self._request, "op": "pending", "task_rows": task_rows, "workers": workers})
        with contextlib.closing(batches):
            for batch in batches:
                yield from map(Task, *(column.to_pylist() for column in batch.columns))

    def read(self, tasks: Task | Sequence[Task]) -> pa.RecordBatchReader:
        """Streams the inputs of up to 1,024 tasks, one after another."""
        return pa.RecordBatchReader.from_batches(self.inputs, self._inputs(tasks))

    def _inputs(self, tasks: Task | Sequence[Task]) -> Generator[pa.RecordBatch, None, None]:
        return self._channel.get({**self._request, "op": "inputs", "tasks": _tokens(tasks)})[1]

    def stage(self, tasks: Task | Sequence[Task], values: Any) -> None:
        """Durably records one output row for each row of the tasks, in order: all of them, or none.

        `values` are rows as `Table.append` takes them.
        """
        rows = _rows.source(
            values, lambda: self.outputs, adds_columns=False, inputs=lambda: self.read(tasks).read_all()
        )
        self._stage(_tokens(tasks), *rows)

    def _stage(
        self, tokens: list[str], schema: pa.Schema, batches: Iterable[pa.RecordBatch], may_end_early: bool = False
    ) -> int:
        request = {**self._request, "op": "stage", "tasks": tokens, "first_rows": may_end_early or None}
        return int(self._channel.put(request, schema, batches)["rows"])

    def _check(self, values: pa.RecordBatch) -> None:
        self._channel.put({**self._request, "op": "check"}, values.schema, [values])

    def _step(self, request: Request) -> Request:
        return self._channel.action("backfill.step", {**self._request, **request})

    def progress(self) -> Progress:
        """Counts the job's rows by their state."""
        reply = self._channel.action("job.progress", self._request)
        return Progress(*(reply[f"{state}_rows"] for state in ("done", "staged", "pending", "waiting", "failed")))

    def is_open(self) -> bool:
        """Whether it has yet to finish. An aborted job raises `NotFoundError`, as from every other call."""
        return bool(self._channel.action("job.describe", self._request)["open"])

    def refresh(self) -> None:
        """Brings in the rows that were appended since the job began."""
        self._channel.action("job.refresh", self._request)

    def publish(self, *, on_conflict: OnConflict = "fail") -> Commit:
        """Makes what is staged so far visible. The publish that leaves nothing pending finishes the job.

        `on_conflict` says what to do with cells that another job has published meanwhile.
        """
        return publish(self._channel, table_of(self._request), [self], on_conflict)

    def abort(self) -> None:
        """Ends the job, and gives up its unpublished work."""
        self._channel.action("job.abort", self._request)


Jobs: TypeAlias = str | Job | Iterable[str | Job]


class EndedJob(Job):
    """The job of a backfill that had nothing to do, and so began none. It acts as one that has finished."""

    def __init__(self, channel: Channel, table: Request, definition: Request) -> None:
        super().__init__(channel, table, definition)
        self._rows: int = definition["rows"]

    def pending(self, *, task_rows: int | None = None, workers: int = 1) -> Generator[Task, None, None]:
        yield from ()

    def progress(self) -> Progress:
        return Progress(self._rows, 0, 0)

    def is_open(self) -> bool:
        return False

    def refresh(self) -> None:
        raise InvalidInputError(f"The job '{self.name}' has finished. Begin it again to compute more.")

    def abort(self) -> None:
        raise InvalidInputError(f"Cannot abort job '{self.name}': it has finished.")


def listed_jobs(jobs: str | Job | Iterable[str | Job]) -> list[str | Job]:
    listed = [jobs] if isinstance(jobs, str | Job) or not isinstance(jobs, Iterable) else list(jobs)
    if not all(isinstance(job, str | Job) for job in listed):
        raise InvalidInputError("Give each job as a name, or as a Job.")
    return listed


def job_names(jobs: str | Job | Iterable[str | Job]) -> list[str]:
    """A handle is refused if a later job has taken its name."""
    listed = listed_jobs(jobs)
    for job in listed:
        if isinstance(job, Job):
            job.is_open()
    return [_name(job) for job in listed if not isinstance(job, EndedJob)]


def _name(job: str | Job) -> str:
    return job if isinstance(job, str) else job.name


def publish(channel: Channel, table: Request, jobs: Sequence[str | Job], on_conflict: OnConflict) -> Commit:
    if jobs and not (jobs := [job for job in jobs if not isinstance(job, EndedJob)]):
        return Commit(channel.action("describe", {**table, "columns": []})["version"], 0)
    ids = ["" if isinstance(job, str) else job._id for job in jobs]
    request = {**table, "jobs": list(map(_name, jobs)), "job_ids": ids, "on_conflict": on_conflict}
    reply = channel.action("publish", request)
    return Commit(reply["version"], reply["rows"])
