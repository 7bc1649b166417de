"""The side of a backfill that hands out tasks and publishes.

It works in passes, each over what the server says is pending. So nothing here has to know what a lost worker or a
lost server had staged: the next pass is given only the rest.
"""

import contextlib
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from ._channel import Channel, Request
from ._crew import Crew, Report
from ._errors import (
    CommitUnknownError,
    CorruptTableError,
    ExpiredTaskError,
    FunctionFailedError,
    InvalidInputError,
    SarissaError,
    StorageError,
    UnavailableError,
)
from ._job import Job, OnConflict, Progress, Task
from ._values import Types
from ._worker import FAILURES_IN_A_ROW_MAX, Failure, Outcome

_POLL_SECONDS = 0.5
_CALL_SECONDS = 0.5
_CALL_TASKS_MAX = 256
_CALL_TOKEN_BYTES_MAX = 32 << 10
# Inputs that keep changing make rows pending again for ever.
_PUBLISHING_PASSES_MAX = 20


@dataclass(frozen=True)
class BackfillResult:
    """What one call of `Table.backfill` did.

    Attributes:
        job: The job that it began or resumed.
        computed_rows: The rows that this call computed and staged.
        published_rows: The rows that this call made visible, those that earlier calls staged included.
        pending_rows: 0, unless inputs kept changing or are still to be staged by a job named in `after`.
        version: That of its last publish, if it made one.
    """

    job: Job
    computed_rows: int
    published_rows: int
    pending_rows: int
    version: int | None


@dataclass(frozen=True)
class Settings:
    task_rows: int | None
    retries: int
    publish: bool
    publish_every: float | None
    on_conflict: OnConflict
    progress: Callable[[Progress], None] | None


class _WorkerTraceback(Exception):
    """Shows where an exception was raised in another process."""


def function_error(failure: Failure, more: str) -> FunctionFailedError:
    where = "could not be loaded" if failure.fragment_id is None else f"failed on fragment {failure.fragment_id}"
    message = f"The function {where}: it {failure.reason.rstrip('.')}. {more}"
    error = FunctionFailedError(message, fragment_id=failure.fragment_id)
    error.__cause__ = failure.__cause__ or (_WorkerTraceback(failure.trace) if failure.trace else None)
    return error


def infer_outputs(
    crew: Crew, channel: Channel, scan: Request, inputs: list[str], types: Types, retries: int
) -> pa.Schema:
    """A job must state its types before it has tasks, so a worker first tries the function on one batch."""
    for _ in range(retries + 1):
        while not crew.has_idle():
            crew.wait(_POLL_SECONDS)
        crew.submit([], "probe", channel, scan, inputs, types)
        while not (reports := crew.wait(_POLL_SECONDS)):
            pass
        outcome = reports[0].outcome
        if outcome is None:
            continue
        if outcome.error is not None:
            raise outcome.error
        if outcome.failures:
            raise function_error(outcome.failures[0], "No job was begun.")
        if outcome.schema is None:
            raise InvalidInputError(
                f"The first rows of the table do not show the types of {list(types)}. "
                "Give each column as pyarrow.field(name, type)."
            )
        return outcome.schema
    raise Failure(None, f"lost its worker on the first batch: {reports[0].loss}")


class Backfill:
    def __init__(self, job: Job, crew: Crew, settings: Settings) -> None:
        self._job = job
        self._crew = crew
        self._settings = settings
        self._computed = 0
        self._published = 0
        self._unpublished = False
        self._version: int | None = None
        self._next_publish = time.monotonic() + (settings.publish_every or math.inf)
        self._progress = Progress(0, 0, 0)
        self._call_rows = 0
        self._failed: set[int | None] = set()
        self._first_failure: Failure | None = None
        self._failures_in_a_row = 0
        self._losses: Counter[int] = Counter()
        self._error: Exception | None = None
        self._interrupted = False

    def run(self) -> BackfillResult:
        for _ in range(_PUBLISHING_PASSES_MAX):
            computed = self._computed
            self._stage_all()
            if self._first_failure is not None:
                raise function_error(self._first_failure, self._what_is_left())
            if self._settings.publish:
                self._publish()
                if not self._job.is_open():
                    return self._result(0)
            if self._computed == computed:
                break
        return self._result(self._job.progress().pending_rows)

    def _result(self, pending_rows: int) -> BackfillResult:
        return BackfillResult(self._job, self._computed, self._published, pending_rows, self._version)

    def _what_is_left(self) -> str:
        others = f"It failed on {len(self._failed) - 1:,} more. " if len(self._failed) > 1 else ""
        return (
            f"{others}The work on other fragments is kept ({self._computed:,} rows in this run); "
            f"run job '{self._job.name}' again to do the rest."
        )

    def _stage_all(self) -> None:
        """Makes passes until one runs to its end, or until a few in a row have met errors and achieved nothing."""
        fruitless = 0
        while True:
            before = self._computed, len(self._failed)
            self._pass()
            fruitless = fruitless + 1 if before == (self._computed, len(self._failed)) else 0
            if self._error is not None and not (_may_pass(self._error) and fruitless <= self._settings.retries + 1):
                raise self._error
            if self._is_broken() or not self._interrupted:
                return
            if self._error is None and fruitless > self._settings.retries + FAILURES_IN_A_ROW_MAX:
                raise UnavailableError(f"Workers keep getting lost. {self._what_is_left()}")
            # This waits for a server that is away, and raises if it stays so.
            if not self._job.is_open():
                return

    def _is_broken(self) -> bool:
        return self._failures_in_a_row >= FAILURES_IN_A_ROW_MAX

    def _pass(self) -> None:
        self._error, self._interrupted = None, False
        if self._settings.progress is not None:
            self._show(self._job.progress())
        with contextlib.closing(self._job.pending(task_rows=self._settings.task_rows)) as pending:
            queue = _Queue(task for task in pending if task.fragment_id not in self._failed)
            while True:
                try:
                    while self._error is None and not self._is_broken() and queue.head and self._crew.has_idle():
                        tasks = queue.take(self._call_rows, self._losses)
                        self._crew.submit(tasks, "run", self._job, tasks)
                    if queue.error is not None and not queue.head:
                        raise queue.error
                    if self._unpublished and self._error is None and time.monotonic() >= self._next_publish:
                        self._publish()
                except SarissaError as error:
                    self._fail(error)
                if not self._crew.is_working() and (self._error or self._is_broken() or not queue.head):
                    return
                until_publish = self._next_publish - time.monotonic() if self._unpublished else math.inf
                for report in self._crew.wait(min(_POLL_SECONDS, max(until_publish, 0.01))):
                    self._settle(report)

    def _fail(self, error: Exception) -> None:
        """Ends the pass once the calls that are running have staged their work."""
        self._interrupted = True
        if self._error is None or _may_pass(self._error):
            self._error = error

    def _settle(self, report: Report) -> None:
        outcome = report.outcome
        if outcome is None:
            self._lose(report)
            return
        if outcome.staged_rows:
            self._count(outcome)
        for failure in outcome.failures:
            self._give_up(failure)
        if outcome.error is not None:
            self._fail(outcome.error)

    def _count(self, outcome: Outcome) -> None:
        rows = outcome.staged_rows
        self._computed += rows
        self._unpublished = True
        self._failures_in_a_row = 0
        # Calls grow until they take long enough for their overhead not to matter.
        self._call_rows = int(rows * min(4, _CALL_SECONDS / max(outcome.seconds, 1e-6)))
        last = self._progress
        self._show(Progress(last.done_rows, last.staged_rows + rows, max(0, last.pending_rows - rows)))

    def _lose(self, report: Report) -> None:
        """Tasks that were on a lost worker go alone from then on, which shows whether one of them is the cause."""
        self._interrupted = True
        for task in report.tasks:
            self._losses[task.fragment_id] += 1
        fragment_id = report.tasks[0].fragment_id
        if len(report.tasks) == 1 and self._losses[fragment_id] > self._settings.retries:
            self._give_up(Failure(fragment_id, f"lost its worker: {report.loss}"))

    def _give_up(self, failure: Failure) -> None:
        self._failed.add(failure.fragment_id)
        self._failures_in_a_row += 1
        first = self._first_failure
        if first is None or (failure.fragment_id or 0) < (first.fragment_id or 0):
            self._first_failure = failure

    def _publish(self) -> None:
        commit = self._job.publish(on_conflict=self._settings.on_conflict)
        self._published += commit.rows
        self._version = commit.version
        self._unpublished = False
        self._next_publish = time.monotonic() + (self._settings.publish_every or math.inf)
        last = self._progress
        rows = min(commit.rows, last.staged_rows)
        self._show(Progress(last.done_rows + rows, last.staged_rows - rows, last.pending_rows))

    def _show(self, progress: Progress) -> None:
        self._progress = progress
        if self._settings.progress is not None:
            self._settings.progress(progress)


def _may_pass(error: Exception) -> bool:
    """A file that is missing may be one that cleanup took from under an old plan. A publish can be repeated."""
    passing = UnavailableError | ExpiredTaskError | StorageError | CorruptTableError | CommitUnknownError
    return isinstance(error, passing)


class _Queue:
    """The tasks of one pass, with the next one in view. If their stream breaks, it ends and keeps the error."""

    def __init__(self, tasks: Iterator[Task]) -> None:
        self._tasks = tasks
        self.error: SarissaError | None = None
        self.head: Task | None = None
        self._advance()

    def _advance(self) -> None:
        try:
            self.head = next(self._tasks, None)
        except SarissaError as error:
            self.head, self.error = None, error

    def take(self, rows: int, alone: Counter[int]) -> list[Task]:
        """At least one task, and as many more as fit in `rows`."""
        tasks: list[Task] = []
        token_bytes = 0
        while (task := self.head) is not None:
            rows -= task.rows
            token_bytes += len(task._token)
            is_full = rows < 0 or len(tasks) == _CALL_TASKS_MAX or token_bytes > _CALL_TOKEN_BYTES_MAX
            if tasks and (is_full or task.fragment_id in alone or tasks[0].fragment_id in alone):
                break
            tasks.append(task)
            self._advance()
        return tasks
