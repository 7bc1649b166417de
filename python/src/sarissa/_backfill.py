"""The side of a backfill that hands out tasks.

The core decides when to plan again, to publish and to give up. This tells it what the workers did, and follows.
"""

import contextlib
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from ._channel import Channel, Request
from ._errors import FunctionFailedError, InvalidInputError, SarissaError, kind_of
from ._failures import LOST_WORKER, Failure
from ._job import Job, Progress, Task
from ._pool import Report, WorkerPool
from ._staging import BadRows
from ._values import Types
from ._worker import ErrorRules, fragment_of

_POLL_SECONDS = 0.5
_CALL_SECONDS = 0.5
_CALL_TASKS_MAX = 256
_CALL_TOKEN_BYTES_MAX = 32 << 10
_REASON_LENGTH_MAX = 4096
_STEP_BAD_ROWS_MAX = 128
# Enough to halve the largest task down to a row. A function that loses more workers in a row loses them anywhere.
_HALVINGS_IN_A_ROW_MAX = 24
# While types are sought, so many rows that kill their worker are passed over.
_FATAL_SAMPLES_MAX = 4


@dataclass(frozen=True)
class BackfillResult:
    """What one call of `Table.backfill` did.

    Attributes:
        job: The job that it began or resumed.
        computed_rows: The rows that this call computed and staged.
        published_rows: The rows that this call made visible, those that earlier calls staged included.
        pending_rows: 0, unless inputs kept changing or are still to be staged by a job named in `after`.
        version: That of its last publish, if it publishes. With nothing to do it makes none, and this is the latest.
        failed_rows: The rows on which the function failed, and that it recorded so.
        waiting_rows: The rows in which a computed input is not ready.
    """

    job: Job
    computed_rows: int
    published_rows: int
    pending_rows: int
    version: int | None
    failed_rows: int = 0
    waiting_rows: int = 0


def result_of(job: Job, reply: Request, publishes: bool = True) -> BackfillResult:
    counts = {
        name: reply[name] for name in ("computed_rows", "published_rows", "pending_rows", "failed_rows", "waiting_rows")
    }
    return BackfillResult(job, version=reply["version"] if publishes else None, **counts)


def reported_error(reply: Request) -> FunctionFailedError:
    return FunctionFailedError(reply["failure"], fragment_id=reply["fragment_id"], row_id=reply["row_id"])


def function_error(failure: Failure, more: str) -> FunctionFailedError:
    row = "" if failure.row_id is None else f" That was in the row with _rowid {failure.row_id}."
    error = FunctionFailedError(
        f"{failure.message}{row} {more}", fragment_id=failure.fragment_id, row_id=failure.row_id
    )
    error.__cause__ = failure.cause
    return error


def infer_outputs(
    pool: WorkerPool, channel: Channel, scan: Request, inputs: list[str], types: Types, retries: int
) -> pa.Schema:
    """A job must state its types before it has tasks, so a worker first tries the function on one batch."""
    typed = "each column as pyarrow.field(name, type)."
    failures: list[Failure] = []
    limit, tries = scan["limit"], 0
    while len(failures) < _FATAL_SAMPLES_MAX:
        while not pool.has_idle():
            pool.wait(_POLL_SECONDS)
        pool.submit([], "probe", channel, {**scan, "limit": limit}, inputs, types)
        while not (reports := pool.wait(_POLL_SECONDS)):
            pass
        outcome = reports[0].outcome
        if outcome is not None:
            if outcome.error is not None:
                raise outcome.error
            if outcome.schema is not None:
                return outcome.schema
            if failures := failures + outcome.failures:
                break
            if _first_row(channel, scan) is None:
                raise InvalidInputError(
                    f"There is no row on which to find the types of {list(types)}: none passes the filter and has "
                    f"fresh inputs. Give {typed}"
                )
            raise InvalidInputError(f"The first rows of the table do not show the types of {list(types)}. Give {typed}")
        tries += 1
        if limit > 1 or tries <= retries:
            # Fewer rows may leave out one that kills its worker.
            limit = max(1, limit // 32)
            continue
        loss = f"it lost its worker: {reports[0].loss}"
        if (row := _first_row(channel, scan)) is None:
            raise Failure(None, LOST_WORKER, loss)
        failures.append(Failure(fragment_of(row["_rowaddr"]), LOST_WORKER, loss))
        failures[-1].row_id = row["_rowid"]
        others = f"_rowid <> {row['_rowid']}"
        scan = {**scan, "where": f"{scan['where']} AND {others}" if scan["where"] else others}
        limit, tries = scan["limit"], 0
    advice = (
        "No job was begun, as no row that was tried gave the types. Correct the function. "
        f"If only those rows are bad, give {typed}"
    )
    if not inputs and isinstance(failures[0].cause, LookupError):
        advice = "Its batches have no columns. Name those that it reads in inputs=."
    elif failures[0].kind == "KeyError":
        advice = f"No job was begun. Its batches have only the columns {inputs}. Name all that it reads in inputs=."
    raise function_error(failures[0], advice)


def _first_row(channel: Channel, scan: Request) -> Request | None:
    rows = channel.reader({**scan, "columns": ["_rowaddr", "_rowid"], "limit": 1}).read_all().to_pylist()
    return next(iter(rows), None)


@dataclass(frozen=True)
class RunSettings:
    """What the side that hands out tasks has to know. `guessed` and `refreshes` are as in `ErrorRules`."""

    task_rows: int | None
    retries: int
    records_errors: bool
    guessed: list[str]
    refreshes: bool


class Backfill:
    """`begun` is the reply to `backfill.begin`. It holds the run's state, as the reply to each step does."""

    def __init__(
        self, job: Job, begun: Request, pool: WorkerPool, settings: RunSettings, show: Callable[[Progress], None] | None
    ) -> None:
        self._job = job
        self._pool = pool
        self._settings = settings
        self._listener = show
        self._losses_in_a_row = 0
        self._losses_by_row: Counter[Task] = Counter()
        self._progress = Progress(0, 0, 0)
        self._call_rows = 0
        self._first_failure: Failure | None = None
        # What the run has yet to hear. Staged rows wait for the next step, so a smooth pass needs few.
        self._untold_rows = 0
        self._untold: deque[Request] = deque()
        self._follow({"goes_on": True, **begun})

    def run(self, publishes: bool) -> BackfillResult:
        while True:
            for error in self._pass():
                if not (isinstance(error, SarissaError) and self._step(error=kind_of(error))["survives"]):
                    raise error
            self._tell()
            end = self._step(end_pass=True)
            if not end["again"]:
                return result_of(self._job, end, publishes)

    def _step(self, **news: Any) -> Request:
        reply = self._job._step({"state": self._run["state"], "staged_rows": self._untold_rows, **news})
        if "failure" in reply:
            first = self._first_failure
            cause = first.cause if first is not None and first.fragment_id == reply["fragment_id"] else None
            raise reported_error(reply) from cause
        published = min(reply["published_rows"] - self._run["published_rows"], self._progress.staged_rows)
        self._untold_rows = 0
        self._follow(reply)
        if published:
            last = self._progress
            self._show(replace(last, done_rows=last.done_rows + published, staged_rows=last.staged_rows - published))
        return reply

    def _follow(self, reply: Request) -> None:
        self._run = reply
        self._failed = set(reply["failed_fragments"])
        self._suspects = set(reply["suspect_fragments"])
        self._next_step = time.monotonic() + reply["patience_millis"] / 1000

    def _tell(self) -> None:
        while self._untold:
            self._step(**self._untold[0])
            self._untold.popleft()

    def _pass(self) -> list[Exception]:
        """Returns the errors that cut it short, once the calls that were running have staged their work."""
        errors: list[Exception] = []
        pending = self._job.pending(task_rows=self._settings.task_rows, workers=self._pool.size)
        with contextlib.closing(pending):
            queue = _Queue(task for task in pending if task.fragment_id not in self._failed)
            # Only now has the job tested its filter.
            if self._listener is not None:
                self._show(self._job.progress())
            while True:
                try:
                    goes_on = not errors and self._hand_out(queue)
                except SarissaError as error:
                    errors.append(error)
                    goes_on = False
                if not self._pool.is_working() and not (goes_on and queue.head):
                    return errors
                until_step = max(self._next_step - time.monotonic(), 0.01) if goes_on else _POLL_SECONDS
                for report in self._pool.wait(min(_POLL_SECONDS, until_step)):
                    self._note(report, queue, errors)

    def _hand_out(self, queue: "_Queue") -> bool:
        self._tell()
        if self._run["goes_on"] and time.monotonic() >= self._next_step:
            self._step()
        if not self._run["goes_on"]:
            return False
        while queue.head and self._pool.has_idle():
            tasks = queue.take(self._call_rows, self._suspects)
            settings = self._settings
            rules = ErrorRules(settings.records_errors, self._run["errors_left"], settings.guessed, settings.refreshes)
            self._pool.submit(tasks, "run", self._job, tasks, rules)
        if queue.error is not None and not queue.head:
            raise queue.error
        return True

    def _note(self, report: Report, queue: "_Queue", errors: list[Exception]) -> None:
        outcome = report.outcome
        if outcome is None:
            self._note_loss(report, queue)
            return
        if rows := outcome.staged_rows:
            self._untold_rows += rows
            self._losses_in_a_row = 0
            # Calls grow until they take long enough for their overhead not to matter.
            self._call_rows = int(rows * min(4, _CALL_SECONDS / max(outcome.seconds, 1e-6)))
            last = self._progress
            self._show(
                replace(last, staged_rows=last.staged_rows + rows, pending_rows=max(0, last.pending_rows - rows))
            )
        for failure in outcome.failures:
            self._untold.append({"failed": failure.fragment_id, "reason": _cut(failure.message)})
            self._remember(failure)
        for bad in outcome.bad_rows:
            self._note_bad_rows(bad)
        if outcome.error is not None:
            errors.append(outcome.error)

    def _note_loss(self, report: Report, queue: "_Queue") -> None:
        """A task that was alone on a lost worker is halved, until a row has lost its worker on every try."""
        task, *others = report.tasks
        self._losses_in_a_row += 1
        if others or self._losses_in_a_row > _HALVINGS_IN_A_ROW_MAX + self._settings.retries:
            self._untold.append({"lost": [task.fragment_id for task in report.tasks], "reason": _cut(report.loss)})
        elif task.rows > 1:
            queue.put_back([task._slice(0, task.rows // 2), task._slice(task.rows // 2, task.rows)])
        elif self._losses_by_row[task] < self._settings.retries:
            self._losses_by_row[task] += 1
            queue.put_back([task])
        else:
            failure = Failure(task.fragment_id, LOST_WORKER, f"it lost its worker: {report.loss}")
            self._note_bad_rows(BadRows(task, {0: failure}, False))

    def _note_bad_rows(self, bad: BadRows) -> None:
        rows = list(bad.failures)
        self._remember(bad.failures[rows[0]])
        for start in range(0, len(rows), _STEP_BAD_ROWS_MAX):
            some = rows[start : start + _STEP_BAD_ROWS_MAX]
            self._untold.append(
                {
                    "bad_task": bad.task._text,
                    "bad_rows": some,
                    "bad_types": [_cut(bad.failures[row].kind) for row in some],
                    "bad_messages": [_cut(bad.failures[row].text) for row in some],
                    "fruitless": bad.fruitless and start == 0,
                }
            )

    def _remember(self, failure: Failure) -> None:
        """The run's error tells of the first fragment, and gets what the function raised there as its cause."""
        self._first_failure = min(self._first_failure or failure, failure, key=lambda one: one.fragment_id or 0)

    def _show(self, progress: Progress) -> None:
        self._progress = progress
        if self._listener is not None:
            self._listener(progress)


def _cut(reason: str) -> str:
    """An exception's text can be of any length, and need not be valid Unicode."""
    return reason[:_REASON_LENGTH_MAX].encode(errors="backslashreplace").decode()


class _Queue:
    """The tasks of one pass, with the next one in view. If their stream breaks, it ends and keeps the error."""

    def __init__(self, tasks: Iterator[Task]) -> None:
        self._tasks = tasks
        self._put_back: deque[Task] = deque()
        self._next: Task | None = None
        self.error: SarissaError | None = None
        self._advance()

    @property
    def head(self) -> Task | None:
        return self._put_back[0] if self._put_back else self._next

    def _advance(self) -> None:
        try:
            self._next = next(self._tasks, None)
        except SarissaError as error:
            self._next, self.error = None, error

    def put_back(self, tasks: list[Task]) -> None:
        """They come next, each alone."""
        self._put_back.extendleft(reversed(tasks))

    def take(self, rows: int, alone: set[int]) -> list[Task]:
        """At least one task, and as many more as fit in `rows`."""
        if self._put_back:
            return [self._put_back.popleft()]
        tasks: list[Task] = []
        token_bytes = 0
        while (task := self._next) is not None:
            rows -= task.rows
            token_bytes += len(task._token)
            is_full = rows < 0 or len(tasks) == _CALL_TASKS_MAX or token_bytes > _CALL_TOKEN_BYTES_MAX
            if tasks and (is_full or task.fragment_id in alone or tasks[0].fragment_id in alone):
                break
            tasks.append(task)
            self._advance()
        return tasks
