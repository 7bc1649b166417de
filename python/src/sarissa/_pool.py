"""Keeps a backfill's workers loaded, and replaces those that are lost."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from ._batches import BatchLimits
from ._executors import Ray, Threads, WorkerHandle
from ._failures import LOST_WORKER, Failure
from ._job import Task
from ._staging import Outcome


@dataclass(frozen=True)
class Report:
    """The end of a call: its outcome, or why its worker was lost."""

    tasks: list[Task]
    outcome: Outcome | None
    loss: str = ""


class WorkerPool:
    """No worker starts before there is work, and none is given any before it has loaded."""

    def __init__(
        self, executor: Threads | Ray, function: Callable[..., Any], limits: BatchLimits, retries: int
    ) -> None:
        self.size = executor._count(function)
        self._workers = executor._open(function, limits, retries)
        self._lost_loads_max = self.size * retries
        self._lost_loads = 0
        self._idle: list[WorkerHandle] = []
        self._loading: dict[Future[Outcome], WorkerHandle] = {}
        self._working: dict[Future[Outcome], tuple[WorkerHandle, list[Task]]] = {}

    def is_working(self) -> bool:
        return bool(self._working)

    def has_idle(self) -> bool:
        while len(self._loading) + len(self._idle) + len(self._working) < self.size:
            worker = self._workers.start()
            self._loading[worker.call("load")] = worker
        return bool(self._idle)

    def submit(self, tasks: list[Task], method: str, *arguments: Any) -> None:
        """Calls the worker that was last to finish a call."""
        worker = self._idle.pop()
        self._working[worker.call(method, *arguments)] = worker, tasks

    def wait(self, seconds: float) -> list[Report]:
        """Waits for a worker to load, or a call to end. It raises `Failure` if loading fails."""
        done, _ = wait([*self._loading, *self._working], seconds, FIRST_COMPLETED)
        # This comes first, since a call that a shutdown has broken is no fault of its rows.
        self._workers.check()
        for future in done & self._loading.keys():
            self._loaded(self._end(future, self._loading.pop(future), []))
        return [self._end(future, *self._working.pop(future)) for future in done & self._working.keys()]

    def _end(self, future: Future[Outcome], worker: WorkerHandle, tasks: list[Task]) -> Report:
        try:
            outcome = future.result()
        except Exception as error:
            worker.close()
            return Report(tasks, None, str(error).strip())
        self._idle.append(worker)
        return Report(tasks, outcome)

    def _loaded(self, report: Report) -> None:
        if report.outcome is None:
            self._lost_loads += 1
            if self._lost_loads > self._lost_loads_max:
                raise Failure(None, LOST_WORKER, f"it lost its worker: {report.loss}")
        elif report.outcome.failures:
            raise report.outcome.failures[0]

    def close(self) -> None:
        working = (worker for worker, _ in self._working.values())
        with closing(self._workers):
            # Those that wait for a place go first, so that none gets the place of another.
            for worker in [*self._loading.values(), *self._idle, *working]:
                worker.close()
