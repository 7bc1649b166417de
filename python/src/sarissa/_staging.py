"""Sends a worker's results to be staged."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from ._errors import InvalidInputError
from ._failures import Failure, Gap
from ._job import Job, Task

# Results are held so that they can share a call, and be sent again if the server goes away. Larger ones are streamed.
_HELD_BYTES_MAX = 64 << 20
_HELD_SECONDS_MAX = 1.0
_HELD_RANGES_MAX = 1024


@dataclass
class BadRows:
    """Where the function failed in a task, by position. `fruitless` says that it succeeded nowhere."""

    task: Task
    failures: dict[int, Failure]
    fruitless: bool


@dataclass
class Outcome:
    """What a call did. `failures` are of whole tasks. `error` ended it early, and was no fault of the function."""

    staged_rows: int = 0
    seconds: float = 0.0
    bad_rows: list[BadRows] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    error: Exception | None = None
    schema: pa.Schema | None = None


class _Part:
    """The results for a task's rows from `start` to `end`."""

    def __init__(self, task: Task, start: int) -> None:
        self.task = task
        self.start = self.end = start
        self.ranges: list[tuple[int, int]] = []
        self.batches: list[pa.RecordBatch] = []
        self.failures: dict[int, Failure] = {}
        self.bytes = 0

    def add(self, result: pa.RecordBatch | Gap) -> None:
        if isinstance(result, Gap):
            if result.failure is not None:
                self.failures[self.end] = result.failure
            self.end += result.rows
            return
        # A function may write its next result into the same memory.
        self.batches.append(pa.concat_batches([result]))
        self.bytes += self.batches[-1].get_total_buffer_size()
        start = self.ranges.pop()[0] if self.ranges and self.ranges[-1][1] == self.end else self.end
        self.end += result.num_rows
        self.ranges.append((start, self.end))


class Staging:
    """Gathers the results of small tasks into one call.

    Attributes:
        refused: The rows among whose values the table found one that it cannot hold, and what it said.
    """

    def __init__(self, job: Job, outcome: Outcome) -> None:
        self.refused: list[tuple[Task, InvalidInputError]] = []
        self._job = job
        self._outcome = outcome
        self._held: list[_Part] = []
        self._since = time.monotonic()

    def add(self, task: Task, results: Iterator[pa.RecordBatch | Gap]) -> None:
        part = _Part(task, 0)
        for result in results:
            part.add(result)
            if part.bytes > _HELD_BYTES_MAX:
                self.flush()
                self._stream(part, results)
                part = _Part(task, part.end)
            elif len(part.ranges) >= _HELD_RANGES_MAX:
                self._hold(part)
                part = _Part(task, part.end)
        self._hold(part)

    def _hold(self, part: _Part) -> None:
        self._held.append(part)
        is_full = sum(held.bytes for held in self._held) > _HELD_BYTES_MAX or len(part.ranges) >= _HELD_RANGES_MAX
        if is_full or time.monotonic() - self._since > _HELD_SECONDS_MAX:
            self.flush()

    def _stream(self, part: _Part, results: Iterator[pa.RecordBatch | Gap]) -> None:
        """Sends what the part holds, and further results as they come, up to the next gap."""
        *ranges, (start, _) = part.ranges
        token = part.task._only([*ranges, (start, part.task.rows)])

        def batches() -> Iterator[pa.RecordBatch]:
            yield from part.batches
            for result in results:
                if isinstance(result, Gap):
                    part.add(result)
                    return
                part.end += result.num_rows
                yield pa.concat_batches([result])

        self._send([part], [token], batches())

    def flush(self) -> None:
        held, self._held = self._held, []
        self._send_held(held)
        self._since = time.monotonic()

    def _send_held(self, parts: list[_Part]) -> None:
        tokens = [part.task._only(part.ranges) for part in parts if part.ranges]
        self._send(parts, tokens, [batch for part in parts for batch in part.batches])

    def _send(self, parts: list[_Part], tokens: list[str], batches: Iterable[pa.RecordBatch]) -> None:
        try:
            if tokens:
                schema = next(batch.schema for part in parts for batch in part.batches)
                self._outcome.staged_rows += self._job._stage(tokens, schema, batches, not isinstance(batches, list))
        except InvalidInputError as error:
            if type(error) is not InvalidInputError:
                raise
            if len(parts) == 1:
                self.refused.append((parts[0].task._slice(parts[0].start, parts[0].end), error))
            else:
                self._send_held(parts[: len(parts) // 2])
                self._send_held(parts[len(parts) // 2 :])
            return
        for part in parts:
            if part.failures:
                self._outcome.bad_rows.append(BadRows(part.task, part.failures, part.start == 0 and not part.ranges))
