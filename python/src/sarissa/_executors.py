"""Where a backfill's workers run."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from ._actors import Actors, running_ray
from ._errors import InvalidInputError
from ._staging import Outcome
from ._worker import Worker


class WorkerHandle(Protocol):
    """One worker, which does one call at a time."""

    def call(self, method: str, *arguments: Any) -> Future[Outcome]: ...

    def close(self) -> None: ...


class Workers(Protocol):
    """What starts the workers of one backfill."""

    def start(self) -> WorkerHandle: ...

    def check(self) -> None:
        """Raises if what runs the workers has ended, so that no call ever will."""

    def close(self) -> None: ...


def positive(name: str, value: float | None) -> None:
    if value is not None and not value > 0:
        raise InvalidInputError(f"{name} must be above 0, but is {value}.")


class Threads:
    """Runs the function on threads of this process.

    Args:
        workers: The number of threads. By default a function gets one for each processor, and a class gets one in
            all, since each thread loads its own.
    """

    def __init__(self, workers: int | None = None) -> None:
        positive("workers", workers)
        self._workers = workers

    def _count(self, function: Callable[..., Any]) -> int:
        return self._workers or (1 if isinstance(function, type) else os.cpu_count() or 1)

    def _open(self, *arguments: Any) -> Workers:
        return _Threads(arguments)


class _Threads:
    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self._arguments = arguments

    def start(self) -> WorkerHandle:
        return _Thread(Worker(*self._arguments))

    def check(self) -> None:
        pass

    def close(self) -> None:
        pass


class _Thread:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._thread = ThreadPoolExecutor(1, "sarissa-worker")

    def call(self, method: str, *arguments: Any) -> Future[Outcome]:
        return self._thread.submit(getattr(self._worker, method), *arguments)

    def close(self) -> None:
        """A batch that is being computed is not waited for."""
        self._worker.stop()
        self._thread.shutdown(wait=False)


class Ray:
    """Runs the function on Ray actors, in the cluster that `ray.init` has joined.

    Args:
        workers: The number of actors. By default, as many as the cluster's resources hold. Work starts with the
            first, and goes to the others as Ray places them.
        options: What each actor gets, as Ray's `options` takes it: `num_cpus` (1 by default), `num_gpus`, `memory`,
            `resources`, `runtime_env` and so on.
    """

    def __init__(self, workers: int | None = None, **options: Any) -> None:
        positive("workers", workers)
        self._workers = workers
        # The backfill bounds its own calls, replaces and ends its actors, and knows better than Ray what is left to do.
        fixed = {"max_restarts": 0, "max_task_retries": 0, "max_pending_calls": -1, "lifetime": None}
        self._options = {"num_cpus": 1, **options, **fixed}

    def _count(self, function: Callable[..., Any]) -> int:
        cluster = running_ray().cluster_resources()
        needs = {
            "CPU": self._options["num_cpus"],
            "GPU": self._options.get("num_gpus"),
            "memory": self._options.get("memory"),
            **(self._options.get("resources") or {}),
        }
        room = [int(cluster.get(name, 0) / amount) for name, amount in needs.items() if amount]
        if self._workers is None and 0 in room:
            wanted = {name: amount for name, amount in needs.items() if amount}
            raise InvalidInputError(
                f"The Ray cluster has no room for an actor with {wanted}. "
                "Ask for less, or give the number of workers to wait until the cluster grows."
            )
        return self._workers or min(room, default=1)

    def _open(self, *arguments: Any) -> Workers:
        return Actors(self._options, arguments)
