"""The side of a backfill that calls the function: a thread, or a Ray actor."""

import contextlib
import itertools
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from . import _values
from ._batches import BatchLimits, Rows, size_of
from ._channel import Channel, Request
from ._encodings import decoded, decoded_schema
from ._errors import InvalidInputError, UnavailableError
from ._job import Job, Task

# Results are held so that they can share a call, and be sent again if the server goes away. Larger ones are streamed.
_HELD_BYTES_MAX = 64 << 20
_HELD_SECONDS_MAX = 1.0
# The size of results is known only once they exist, so batches start small and grow, as in the core's FunctionBatches.
_FIRST_ROWS = 64
_GROWTH_MAX = 32
_RETRIED_FAILURES_MAX = 4
_PROBED_FRAGMENTS_MAX = 16
_ACCEPTED_SCHEMAS_MAX = 16
_LAST_FRAGMENT_ID = (1 << 32) - 1


class Failure(Exception):
    """The function failed on a fragment, or with None on being loaded. The reason follows the word "it"."""

    def __init__(self, fragment_id: int | None, reason: str, trace: str = "") -> None:
        super().__init__(fragment_id, reason, trace)
        self.fragment_id = fragment_id
        self.reason = reason
        self.trace = trace

    @property
    def message(self) -> str:
        where = "could not be loaded" if self.fragment_id is None else f"failed on fragment {self.fragment_id}"
        return f"The function {where}: it {self.reason.rstrip('.')}."

    @property
    def cause(self) -> BaseException | None:
        return self.__cause__ or (_WorkerTraceback(self.trace) if self.trace else None)


class _WorkerTraceback(Exception):
    """Shows where an exception was raised in another process."""


class _Stopped(Exception):
    """The backfill has ended."""


def _raised(fragment_id: int | None, error: Exception) -> Failure:
    """The error itself stays with the worker if that is another process, since it may not survive pickling."""
    failure = Failure(fragment_id, f"raised {type(error).__name__}: {error}", traceback.format_exc())
    failure.__cause__ = error
    return failure


@contextlib.contextmanager
def _refusal_fails(task: Task) -> Iterator[None]:
    try:
        yield
    except InvalidInputError as error:
        if type(error) is not InvalidInputError:
            raise
        raise Failure(task.fragment_id, f"returned values that the table refuses: {error}") from None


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

    def __init__(self, function: Callable[..., Any], limits: BatchLimits, retries: int) -> None:
        self._function = function
        self._limits = limits
        self._rows_max = min(limits.rows, _FIRST_ROWS)
        self._retries = retries
        self._job: Job | None = None
        self._probed: tuple[int, pa.RecordBatch, pa.Table] | None = None
        self._accepted: deque[pa.Schema] = deque(maxlen=_ACCEPTED_SCHEMAS_MAX)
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
        """Finds the outputs' types from the first rows of the first fragment that shows them, and keeps that result."""
        outcome = Outcome()
        first_id = 0
        request = {**scan, "columns": list(dict.fromkeys([*inputs, "_rowaddr"]))}
        try:
            for _ in range(_PROBED_FRAGMENTS_MAX):
                _, stream = channel.get({**request, "fragments": [first_id, _LAST_FRAGMENT_ID]})
                with contextlib.closing(stream):
                    first = next((batch for batch in stream if batch.num_rows), None)
                    if first is None:
                        break
                    fragment_id = _fragment_ids(first)[0]
                    first_id = fragment_id + 1
                    rows = Rows(_of_fragment(itertools.chain([first], stream), fragment_id, inputs))
                    try:
                        schema = self._infer(rows, fragment_id, types, self._retries_after(outcome))
                    except Failure as failure:
                        outcome.failures.append(failure)
                        continue
                if schema is not None:
                    return Outcome(schema=schema)
        except Exception as error:
            outcome.error = error
        return outcome

    def _infer(self, rows: Rows, fragment_id: int, types: _values.Types, retries: int) -> pa.Schema | None:
        while (batch := rows.next(self._limits.rows, self._limits.bytes)) is not None:
            result = self._sample(batch, fragment_id, types, retries)
            if all(kind is not None or _values.is_settled(result[name].type) for name, kind in types.items()):
                self._probed = fragment_id, batch.slice(0, result.num_rows), result
                found = decoded_schema(result.schema)
                return pa.schema(
                    (name, found.field(name).type if kind is None else kind) for name, kind in types.items()
                )
        return None

    def _sample(self, batch: pa.RecordBatch, fragment_id: int, types: _values.Types, retries: int) -> pa.Table:
        """The results for as much of a batch as their size allows, since its first rows may show too narrow a type."""
        parts: list[pa.RecordBatch] = []
        rows = size = 0
        while rows < batch.num_rows and size < self._limits.bytes:
            result = self._call(batch.slice(rows, self._rows_max), fragment_id, types, retries)
            # A function may write its next result into the same memory.
            parts += [pa.concat_batches([piece]) for piece in self._measured(result)]
            rows, size = rows + result.num_rows, sum(map(size_of, parts))
        try:
            return pa.concat_tables([pa.Table.from_batches([part]) for part in parts], promote_options="permissive")
        except pa.ArrowException:
            # Arrow can infer one type from Python's objects in more cases than it can join two types.
            return self._call(batch.slice(0, rows), fragment_id, types, retries)

    def _measured(self, result: pa.Table) -> Iterator[pa.RecordBatch]:
        """The plain values of a result. Their size sets the rows of the next batch."""
        size = 0
        for piece in (plain for chunk in result.to_batches() for plain in decoded(chunk)):
            size += size_of(piece)
            yield piece
        fitting = min(self._limits.rows, self._limits.bytes * result.num_rows // max(1, size))
        self._rows_max = max(1, min(fitting, max(self._rows_max, _GROWTH_MAX * result.num_rows)))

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
                portion = self._portion(inputs, task.rows)
                try:
                    staging.add(task, self._results(job, task, portion, types, self._retries_after(outcome)))
                except Failure as failure:
                    outcome.failures.append(failure)
                    for _ in () if task is tasks[-1] else portion:
                        pass

    def _portion(self, inputs: Rows, rows: int) -> Iterator[pa.RecordBatch]:
        while rows > 0:
            wanted = self._rows_max if self._probed is None else self._probed[1].num_rows
            batch = inputs.next(min(rows, wanted), self._limits.bytes)
            if batch is None:
                raise UnavailableError("The server ended a task's inputs early.")
            rows -= batch.num_rows
            yield batch

    def _retries_after(self, outcome: Outcome) -> int:
        """A function that keeps failing is not worth the pauses."""
        return self._retries if len(outcome.failures) < _RETRIED_FAILURES_MAX else 0

    def _results(
        self, job: Job, task: Task, batches: Iterator[pa.RecordBatch], types: _values.Types, retries: int
    ) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            probed, self._probed = self._probed, None
            if probed is not None and probed[0] == task.fragment_id and probed[1].equals(batch):
                result = probed[2]
            else:
                result = self._call(batch, task.fragment_id, types, retries)
            for piece in self._measured(result):
                self._check(job, task, piece)
                yield piece

    def _check(self, job: Job, task: Task, values: pa.RecordBatch) -> None:
        """Tries the first values of each other type on the server, so that a wrong type does not cost a whole task."""
        if values.schema.types != job.outputs.types and values.schema not in self._accepted:
            with _refusal_fails(task):
                job._check(values)
            self._accepted.append(values.schema)

    def _call(self, batch: pa.RecordBatch, fragment_id: int, types: _values.Types, retries: int) -> pa.Table:
        attempt = 0
        while not self._stopped:
            try:
                return _values.to_table(self._function(batch), types, batch.num_rows)
            except _values.WrongValues as wrong:
                raise Failure(fragment_id, f"returned {wrong}") from None
            except Exception as error:
                if attempt == retries:
                    raise _raised(fragment_id, error) from error
            time.sleep(min(0.1 * 2**attempt, 10.0))
            attempt += 1
        raise _Stopped


def _fragment_ids(batch: pa.RecordBatch) -> list[int]:
    return [address >> 32 & _LAST_FRAGMENT_ID for address in batch["_rowaddr"].to_pylist()]


def _of_fragment(batches: Iterator[pa.RecordBatch], fragment_id: int, columns: list[str]) -> Iterator[pa.RecordBatch]:
    """The rows with which a scan begins, for as long as they are of one fragment."""
    for batch in batches:
        count = _fragment_ids(batch).count(fragment_id)
        yield batch.slice(0, count).select(columns)
        if count < batch.num_rows:
            return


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
                self._send(
                    [task], batches[0].schema, itertools.chain(batches, (pa.concat_batches([rest]) for rest in results))
                )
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
            values = [batch for _, batches in held for batch in batches]
            self._send([task for task, _ in held], values[0].schema, values)
        except Failure as failure:
            if len(held) == 1:
                self._outcome.failures.append(failure)
            else:
                self._send_held(held[: len(held) // 2])
                self._send_held(held[len(held) // 2 :])

    def _send(self, tasks: list[Task], schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        with _refusal_fails(tasks[0]):
            self._job._stage(tasks, schema, batches)
        self._outcome.staged_rows += sum(task.rows for task in tasks)
