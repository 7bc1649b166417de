"""The side of a backfill that calls the function: a thread, or a Ray actor."""

import contextlib
import functools
import itertools
import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from . import _values
from ._batches import BatchLimits, Rows, size_of
from ._channel import Channel, Request
from ._encodings import decoded, decoded_schema
from ._errors import InvalidInputError, UnavailableError
from ._failures import WRONG_RESULT, BadRowSearch, Failure, Gap, raised
from ._job import Job, Task
from ._staging import Outcome, Staging

# The size of results is known only once they exist, so batches start small and grow, as in the core's FunctionBatches.
_FIRST_ROWS = 64
_GROWTH_MAX = 32
# Halving gives the function a batch's rows three times in all, so after a failure batches have at most so many.
_CAREFUL_ROWS = 1024
_PAUSES_MAX = 16
_PROBED_FRAGMENTS_MAX = 16
_ACCEPTED_SCHEMAS_MAX = 16
_LAST_FRAGMENT_ID = (1 << 32) - 1


class _Stopped(Exception):
    """The backfill has ended."""


@dataclass(frozen=True)
class ErrorRules:
    """What a call does about bad rows.

    Attributes:
        guessed: The new columns whose types the caller has not given.
        refreshes: Whether the function may still return columns that have been dropped since its backfill.
    """

    records: bool
    errors_left: int
    guessed: list[str]
    refreshes: bool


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
        self._search = BadRowSearch()
        self._pauses = 0
        self._checks_all = False
        self._stopped = False

    def stop(self) -> None:
        self._stopped = True

    def load(self) -> Outcome:
        try:
            if isinstance(self._function, type):
                self._function = self._function()
        except Exception as error:
            return Outcome(failures=[raised(None, error)])
        return Outcome()

    def probe(self, channel: Channel, scan: Request, inputs: list[str], types: _values.Types) -> Outcome:
        """Finds the outputs' types from the first rows of the first fragment that shows them, and keeps that result."""
        outcome = Outcome()
        first_id = 0
        request = {**scan, "columns": list(dict.fromkeys([*inputs, "_rowaddr", "_rowid"]))}
        try:
            for _ in range(_PROBED_FRAGMENTS_MAX):
                _, stream = channel.get({**request, "fragments": [first_id, _LAST_FRAGMENT_ID]})
                with contextlib.closing(stream):
                    first = next((batch for batch in stream if batch.num_rows), None)
                    if first is None:
                        break
                    fragment_id = _fragment_ids(first)[0]
                    first_id = fragment_id + 1
                    rows = Rows(_of_fragment(itertools.chain([first], stream), fragment_id))
                    try:
                        schema = self._infer(rows, inputs, fragment_id, types)
                    except Failure as failure:
                        outcome.failures.append(failure)
                        continue
                if schema is not None:
                    return Outcome(schema=schema)
        except Exception as error:
            outcome.error = error
        return outcome

    def _infer(self, rows: Rows, inputs: list[str], fragment_id: int, types: _values.Types) -> pa.Schema | None:
        while (read := rows.next(self._limits.rows, self._limits.bytes)) is not None:
            batch = read.select(inputs)
            result, is_whole = self._sample(batch, read["_rowid"][0].as_py(), fragment_id, types)
            if all(kind is not None or _values.is_settled(result[name].type) for name, kind in types.items()):
                self._probed = (fragment_id, batch.slice(0, result.num_rows), result) if is_whole else None
                found = decoded_schema(result.schema)
                return pa.schema(
                    (name, found.field(name).type if kind is None else kind) for name, kind in types.items()
                )
        return None

    def _sample(
        self, batch: pa.RecordBatch, first_row_id: int, fragment_id: int, types: _values.Types
    ) -> tuple[pa.Table, bool]:
        """The results for as much of a batch as their size allows, since its first rows may show too narrow a type.

        It leaves out bad rows, and says whether it met none.
        """
        call = functools.partial(self._call, fragment_id, types)
        self._search.begin_call(False, batch.num_rows)
        self._search.begin_task()
        parts: list[pa.RecordBatch] = []
        gaps: list[Gap] = []
        rows = 0
        while rows < batch.num_rows and sum(map(size_of, parts)) < self._limits.bytes:
            piece = batch.slice(rows, self._rows_max)
            rows += piece.num_rows
            for result in self._search.results(piece, call):
                if isinstance(result, Gap):
                    gaps.append(result)
                else:
                    # A function may write its next result into the same memory.
                    parts += [pa.concat_batches([plain]) for plain in self._measured(result)]
        if not parts:
            failure = next(gap.failure for gap in gaps if gap.failure is not None)
            failure.row_id = first_row_id if failure is gaps[0].failure else None
            raise failure
        if (joined := _values.joined(parts)) is not None:
            return joined, not gaps
        # One type can be found for Python's objects in more cases than Arrow can join two types.
        return call(batch.slice(0, rows), True), True

    def _measured(self, result: pa.Table) -> Iterator[pa.RecordBatch]:
        """The plain values of a result. Their size sets the rows of the next batch."""
        size = 0
        for piece in (plain for chunk in result.to_batches() for plain in decoded(chunk)):
            size += size_of(piece)
            yield piece
        fitting = min(self._limits.rows, self._limits.bytes * result.num_rows // max(1, size))
        self._rows_max = max(1, min(fitting, max(self._rows_max, _GROWTH_MAX * result.num_rows)))

    def run(self, job: Job, tasks: list[Task], rules: ErrorRules) -> Outcome:
        """Computes and stages the tasks. A row that fails does not hold up the others."""
        if self._job is None or self._job._id != job._id:
            self._job = job  # Each copy that Ray delivers would make a connection of its own.
        start = time.monotonic()
        outcome = Outcome()
        self._search.begin_call(rules.records, rules.errors_left)
        try:
            refused = self._compute(self._job, tasks, rules, outcome)
            # The table refuses a task's values as a whole. To find the rows, it has to see each batch as it is made.
            self._checks_all |= bool(refused)
            for task, _ in refused:
                for again, error in self._compute(self._job, [task], rules, outcome):
                    outcome.failures.append(_refusal(job, again, error, rules))
        except Exception as error:
            outcome.error = error
        outcome.seconds = time.monotonic() - start
        return outcome

    def _compute(
        self, job: Job, tasks: list[Task], rules: ErrorRules, outcome: Outcome
    ) -> list[tuple[Task, InvalidInputError]]:
        staging = Staging(job, outcome)
        try:
            with contextlib.closing(job._inputs(tasks)) as batches:
                inputs = Rows(batches)
                for task in tasks:
                    portion = self._portion(inputs, task.rows)
                    try:
                        staging.add(task, self._results(job, task, portion, rules))
                    except Failure as failure:
                        outcome.failures.append(failure)
                    for _ in () if task is tasks[-1] else portion:
                        pass
        finally:
            staging.flush()
        return staging.refused

    def _portion(self, inputs: Rows, rows: int) -> Iterator[pa.RecordBatch]:
        while rows > 0:
            wanted = min(self._rows_max, _CAREFUL_ROWS) if self._search.has_failed else self._rows_max
            batch = inputs.next(
                min(rows, wanted if self._probed is None else self._probed[1].num_rows), self._limits.bytes
            )
            if batch is None:
                raise UnavailableError("The server ended a task's inputs early.")
            rows -= batch.num_rows
            yield batch

    def _results(
        self, job: Job, task: Task, batches: Iterator[pa.RecordBatch], rules: ErrorRules
    ) -> Iterator[pa.RecordBatch | Gap]:
        types = dict(zip(job.outputs.names, job.outputs.types, strict=True))

        def call(batch: pa.RecordBatch, retries: bool) -> pa.Table:
            probed, self._probed = self._probed, None
            if probed is not None and probed[0] == task.fragment_id and probed[1].equals(batch):
                result = probed[2]
            else:
                result = self._call(task.fragment_id, types, batch, retries, rules.refreshes)
            self._check(job, task, result, rules)
            return result

        self._search.begin_task()
        while not self._search.has_given_up and (batch := next(batches, None)) is not None:
            for result in self._search.results(batch, call):
                yield from [result] if isinstance(result, Gap) else self._measured(result)

    def _check(self, job: Job, task: Task, result: pa.Table, rules: ErrorRules) -> None:
        """Tries the first values of each other type on the server, so that a wrong type does not cost a whole task."""
        schema = decoded_schema(result.schema)
        if self._checks_all or (schema.types != job.outputs.types and schema not in self._accepted):
            try:
                for plain in (plain for chunk in result.to_batches() for plain in decoded(chunk)):
                    job._check(plain)
            except InvalidInputError as error:
                if type(error) is not InvalidInputError:
                    raise
                raise _refusal(job, task, error, rules) from None
            self._accepted.append(schema)

    def _call(
        self, fragment_id: int, types: _values.Types, batch: pa.RecordBatch, retries: bool, ignores_others: bool = False
    ) -> pa.Table:
        attempt = 0
        while not self._stopped:
            try:
                result = _values.to_table(self._function(batch), types, batch, ignores_others)
            except _values.WrongValues as wrong:
                raise Failure(fragment_id, WRONG_RESULT, f"it returned {wrong}") from None
            except Exception as error:
                if attempt == self._retries or not retries:
                    raise raised(fragment_id, error) from error
            else:
                self._pauses = 0 if attempt else self._pauses
                return result
            # Pauses let a passing fault pass. Where they have not helped so often, the rows are simply bad.
            if self._pauses < _PAUSES_MAX:
                time.sleep(min(0.1 * 2**attempt, 10.0))
            self._pauses += 1
            attempt += 1
        raise _Stopped


def _refusal(job: Job, task: Task, error: InvalidInputError, rules: ErrorRules) -> Failure:
    # The position is in one call to the server, and the run names the row itself.
    text = re.sub(r", in row [\d,]+ \(counting from 0\)", "", f"it returned values that the table refuses: {error}")
    for name in rules.guessed:
        if f"Column '{name}" in text:
            undo = f"Abort job '{job.name}'" + (" or drop the column if it is published" if rules.records else "")
            text = (
                f"{text.removesuffix(' Correct the value, or cast it first.')} That type was taken from the first "
                f"values. {undo}, and give the column's type, as in "
                f"pyarrow.field('{name}', pyarrow.float64())"
            )
    return Failure(task.fragment_id, WRONG_RESULT, text)


def fragment_of(address: int) -> int:
    return address >> 32 & _LAST_FRAGMENT_ID


def _fragment_ids(batch: pa.RecordBatch) -> list[int]:
    return [fragment_of(address) for address in batch["_rowaddr"].to_pylist()]


def _of_fragment(batches: Iterator[pa.RecordBatch], fragment_id: int) -> Iterator[pa.RecordBatch]:
    """The rows with which a scan begins, for as long as they are of one fragment."""
    for batch in batches:
        count = _fragment_ids(batch).count(fragment_id)
        yield batch.slice(0, count)
        if count < batch.num_rows:
            return
