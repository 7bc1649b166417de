"""The side of a backfill that calls the function: a thread, or a Ray actor."""

import contextlib
import itertools
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from . import _values
from ._batches import Rows
from ._channel import Channel, Request
from ._errors import InvalidInputError
from ._job import Job, Task

FAILURES_IN_A_ROW_MAX = 16

# Results are held so that they can share a call, and be sent again if the server goes away. Larger ones are streamed.
_HELD_BYTES_MAX = 64 << 20
_HELD_SECONDS_MAX = 1.0
_RETRIED_FAILURES_MAX = 4
_LAST_FRAGMENT_ID = (1 << 32) - 1


class Failure(Exception):
    """The function failed on a fragment, or with None on being loaded. The reason follows the word "it"."""

    def __init__(self, fragment_id: int | None, reason: str, trace: str = "") -> None:
        super().__init__(fragment_id, reason, trace)
        self.fragment_id = fragment_id
        self.reason = reason
        self.trace = trace


class _Stopped(Exception):
    """The backfill has ended."""


def _raised(fragment_id: int | None, error: Exception) -> Failure:
    """The error itself stays with the worker if that is another process, since it may not survive pickling."""
    failure = Failure(fragment_id, f"raised {type(error).__name__}: {error}", traceback.format_exc())
    failure.__cause__ = error
    return failure


@dataclass
class Outcome:
    """What a call did. `error` is what ended it early, and was no fault of the function."""

    staged_rows: int = 0
    seconds: float = 0.0
    failures: list[Failure] = field(default_factory=list)
    error: Exception | None = None
    schema: pa.Schema | None = None


class Worker:
    """Its calls report failure in their outcome, so one that raises means that the worker is lost."""

    def __init__(self, function: Callable[..., Any], batch_size: int, retries: int) -> None:
        self._function = function
        self._batch_size = batch_size
        self._retries = retries
        self._job: Job | None = None
        self._probed: tuple[int, pa.RecordBatch, list[pa.Array]] | None = None
        self._stopped = False

    def stop(self) -> None:
        self._stopped = True

    def load(self) -> Outcome:
        try:
            if isinstance(self._function, type):
                self._function = self._function()
        except Exception as error:
            return Outcome(failures=[_raised(None, error)])
        return Outcome()

    def probe(self, channel: Channel, scan: Request, inputs: list[str], types: _values.Types) -> Outcome:
        """Finds the outputs' types from the first batch of the first fragment that shows them, and keeps its result."""
        outcome = Outcome()
        first_id = 0
        request = {**scan, "columns": list(dict.fromkeys([*inputs, "_rowaddr"]))}
        try:
            for _ in range(FAILURES_IN_A_ROW_MAX):
                rows = channel.reader({**request, "fragments": [first_id, _LAST_FRAGMENT_ID]}).read_all()
                ids = [address >> 32 & _LAST_FRAGMENT_ID for address in rows["_rowaddr"].to_pylist()]
                if not ids:
                    break
                batch = rows.slice(0, ids.count(ids[0])).combine_chunks().to_batches()[0].select(inputs)
                first_id = ids[0] + 1
                try:
                    columns = self._call(batch, ids[0], types, self._retries_after(outcome))
                except Failure as failure:
                    outcome.failures.append(failure)
                    continue
                if all(
                    kind is not None or _values.is_settled(column.type)
                    for kind, column in zip(types.values(), columns, strict=True)
                ):
                    self._probed = ids[0], batch, columns
                    return Outcome(schema=pa.schema(zip(types, [column.type for column in columns], strict=True)))
        except Exception as error:
            outcome.error = error
        return outcome

    def run(self, job: Job, tasks: list[Task]) -> Outcome:
        """Computes and stages the tasks. One that fails does not hold up the others."""
        if self._job is None or self._job._id != job._id:
            self._job = job  # Each copy that Ray delivers would make a connection of its own.
        start = time.monotonic()
        outcome = Outcome()
        staging = _Staging(self._job, outcome)
        try:
            try:
                self._compute(self._job, tasks, staging, outcome)
            finally:
                staging.flush()
        except Exception as error:
            outcome.error = error
        outcome.seconds = time.monotonic() - start
        return outcome

    def _compute(self, job: Job, tasks: list[Task], staging: "_Staging", outcome: Outcome) -> None:
        with contextlib.closing(job._inputs(tasks)) as batches:
            inputs = Rows(batches)
            types = dict(zip(job.outputs.names, job.outputs.types, strict=True))
            for task in tasks:
                portion = inputs.take(task.rows, self._batch_size)
                try:
                    staging.add(task, self._results(job, task, portion, types, self._retries_after(outcome)))
                except Failure as failure:
                    outcome.failures.append(failure)
                    for _ in () if task is tasks[-1] else portion:
                        pass

    def _retries_after(self, outcome: Outcome) -> int:
        """A function that keeps failing is not worth the pauses."""
        return self._retries if len(outcome.failures) < _RETRIED_FAILURES_MAX else 0

    def _results(
        self, job: Job, task: Task, batches: Iterator[pa.RecordBatch], types: _values.Types, retries: int
    ) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            probed, self._probed = self._probed, None
            if probed is not None and probed[0] == task.fragment_id and probed[1].equals(batch):
                columns = probed[2]
            else:
                columns = self._call(batch, task.fragment_id, types, retries)
            yield pa.RecordBatch.from_arrays(columns, schema=job.outputs)

    def _call(self, batch: pa.RecordBatch, fragment_id: int, types: _values.Types, retries: int) -> list[pa.Array]:
        attempt = 0
        while not self._stopped:
            try:
                return _values.to_columns(self._function(batch), types, batch.num_rows)
            except _values.WrongValues as wrong:
                raise Failure(fragment_id, f"returned {wrong}") from None
            except Exception as error:
                if attempt == retries:
                    raise _raised(fragment_id, error) from error
            time.sleep(min(0.1 * 2**attempt, 10.0))
            attempt += 1
        raise _Stopped


class _Staging:
    """Gathers the results of small tasks into one call."""

    def __init__(self, job: Job, outcome: Outcome) -> None:
        self._job = job
        self._outcome = outcome
        self._held: list[tuple[Task, list[pa.RecordBatch]]] = []
        self._bytes = 0
        self._since = time.monotonic()

    def add(self, task: Task, results: Iterator[pa.RecordBatch]) -> None:
        batches = []
        size = 0
        for batch in results:
            # A function may write its next result into the same memory.
            batches.append(pa.concat_batches([batch]))
            size += batches[-1].get_total_buffer_size()
            if size > _HELD_BYTES_MAX:
                self.flush()
                self._send([task], itertools.chain(batches, (pa.concat_batches([rest]) for rest in results)))
                return
        self._held.append((task, batches))
        self._bytes += size
        if self._bytes > _HELD_BYTES_MAX or time.monotonic() - self._since > _HELD_SECONDS_MAX:
            self.flush()

    def flush(self) -> None:
        held, self._held, self._bytes = self._held, [], 0
        if held:
            self._send_held(held)
        self._since = time.monotonic()

    def _send_held(self, held: list[tuple[Task, list[pa.RecordBatch]]]) -> None:
        try:
            self._send([task for task, _ in held], [batch for _, batches in held for batch in batches])
        except Failure as failure:
            if len(held) == 1:
                self._outcome.failures.append(failure)
            else:
                self._send_held(held[: len(held) // 2])
                self._send_held(held[len(held) // 2 :])

    def _send(self, tasks: list[Task], batches: Iterator[pa.RecordBatch] | list[pa.RecordBatch]) -> None:
        try:
            self._job._stage(tasks, self._job.outputs, batches)
        except InvalidInputError as error:
            if type(error) is not InvalidInputError:
                raise
            raise Failure(tasks[0].fragment_id, f"returned values that the table refuses: {error}") from None
        self._outcome.staged_rows += sum(task.rows for task in tasks)
