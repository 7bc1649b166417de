"""How a function fails, and the search for the rows that are to blame."""

import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from ._errors import printable

# The types that the core gives to failures which are no exception of the function's.
WRONG_RESULT = "WrongResult"
LOST_WORKER = "LostWorker"

_HALVED_IN_A_ROW_MAX = 32
_FAILED_IN_A_ROW_MAX = 4096
_RETRIED_IN_A_ROW_MAX = 4


class Failure(Exception):
    """The function failed on a fragment, or with None on being loaded. `kind` is the type that a table records."""

    def __init__(self, fragment_id: int | None, kind: str, text: str, trace: str = "") -> None:
        super().__init__(fragment_id, kind, text, trace)
        self.fragment_id = fragment_id
        self.kind = kind
        self.text = text
        self.trace = trace
        # Only while there is no job, whose run would find it.
        self.row_id: int | None = None

    @property
    def message(self) -> str:
        where = "could not be loaded" if self.fragment_id is None else f"failed on fragment {self.fragment_id}"
        reason = self.text if self.kind in (WRONG_RESULT, LOST_WORKER) else f"it raised {self.kind}: {self.text}"
        return f"The function {where}: {reason.rstrip('.')}."

    @property
    def cause(self) -> BaseException | None:
        return self.__cause__ or (_WorkerTraceback(printable(self.trace)) if self.trace else None)


class _WorkerTraceback(Exception):
    """Shows where an exception was raised in another process."""


def raised(fragment_id: int | None, error: Exception) -> Failure:
    """The error itself stays with the worker if that is another process, since it may not survive pickling."""
    failure = Failure(fragment_id, type(error).__name__, str(error), traceback.format_exc())
    failure.__cause__ = error
    return failure


@dataclass(frozen=True)
class Gap:
    """Rows that get no value: one that fails alone, or some that were given up."""

    rows: int
    failure: Failure | None = None


class BadRowSearch:
    """Halves a batch that fails until the rows that fail alone are found, within the same bounds as the core."""

    def __init__(self) -> None:
        self.has_failed = False
        self._finds_every_row = False
        self._errors_left = 0
        self._in_a_row = 0
        self._skipped = 0

    def begin_call(self, finds_every_row: bool, errors_left: int) -> None:
        self._finds_every_row = finds_every_row
        self._errors_left = errors_left

    def begin_task(self) -> None:
        """Each task may name a row, however those before it went."""
        self._in_a_row = min(self._in_a_row, _HALVED_IN_A_ROW_MAX - 2)

    @property
    def has_given_up(self) -> bool:
        return self._errors_left < 0 or (not self._finds_every_row and self._in_a_row >= _FAILED_IN_A_ROW_MAX)

    def results(
        self, batch: pa.RecordBatch, call: Callable[[pa.RecordBatch, bool], pa.Table]
    ) -> Iterator[pa.Table | Gap]:
        """What `call` makes of the rows, in order. It is told whether a failure is worth trying again.

        It raises the batch's failure if no single row is to blame.
        """
        rows = batch.num_rows
        if self.has_given_up:
            yield self._skip(Gap(rows))
            return
        try:
            result = call(batch, rows == 1 and self._in_a_row < _RETRIED_IN_A_ROW_MAX)
        except Failure as error:
            failure = error
        else:
            self._in_a_row = 0
            yield result
            return
        self.has_failed = True
        if rows == 1:
            self._errors_left -= 1
            yield self._skip(Gap(1, failure))
        elif not self._finds_every_row and self._in_a_row >= _HALVED_IN_A_ROW_MAX:
            yield self._skip(Gap(rows))
        else:
            skipped = self._skipped
            yield from self.results(batch.slice(0, rows // 2), call)
            yield from self.results(batch.slice(rows // 2), call)
            # A function that gives one value for a whole batch must not pass for right by being called on single rows.
            if failure.kind == WRONG_RESULT and self._skipped == skipped:
                raise failure

    def _skip(self, gap: Gap) -> Gap:
        self._skipped += gap.rows
        self._in_a_row += gap.rows
        return gap
