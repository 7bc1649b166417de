"""Where a backfill's workers run."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from ._errors import InvalidInputError, UnavailableError
from ._staging import Outcome
from ._worker import Worker


class WorkerHandle(Protocol):
    """One worker, which does one call at a time."""

    def call(self, method: str, *arguments: Any) -> Future[Outcome]: ...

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

    def _start(self, *arguments: Any) -> WorkerHandle:
        return _Thread(Worker(*arguments))


class _Thread:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._thread = ThreadPoolExecutor(1, "sarissa-worker")

    def call(self, method: str, *arguments: Any) -> Future[Outcome]:
        return self._thread.submit(getattr(self._worker, method), *arguments)

    def check(self) -> None:
        pass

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
        # The backfill bounds its own calls, replaces a lost actor, and knows better than Ray which work is left to do.
        self._options = {"num_cpus": 1, **options, "max_restarts": 0, "max_task_retries": 0, "max_pending_calls": -1}

    def _count(self, function: Callable[..., Any]) -> int:
        cluster = _ray().cluster_resources()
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

    def _start(self, *arguments: Any) -> WorkerHandle:
        try:
            _ray()
            return _Actor(_actor_class().options(**self._options).remote(*arguments))
        except (TypeError, ValueError) as error:
            raise InvalidInputError(f"Ray cannot start a worker: {error}") from error


def _ray() -> Any:
    try:
        import ray
    except ImportError as error:
        raise InvalidInputError("Ray is not installed. Install sarissa[ray].") from error
    if not ray.is_initialized():
        raise InvalidInputError("Ray has not been started. Call ray.init() first.")
    return ray


@functools.cache
def _actor_class() -> Any:
    return _ray().remote(Worker)


def _ray_session() -> tuple[str, str] | None:
    """It differs after each `ray.init`, and is None after a shutdown."""
    import ray

    # Most of Ray's calls would start it anew.
    if not ray.is_initialized():
        return None
    try:
        context = ray.get_runtime_context()
        return context.get_node_id(), context.get_job_id()
    except (AssertionError, AttributeError):
        return None  # Another thread is stopping or starting it.


class _Actor:
    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self._session = _ray_session()
        self._first_call: Future[Outcome] | None = None

    def _is_reachable(self) -> bool:
        return self._session is not None and self._session == _ray_session()

    def check(self) -> None:
        if not self._is_reachable():
            raise UnavailableError(
                "Ray was shut down during the backfill. What was staged is kept: call ray.init(), and repeat the call."
            )

    def call(self, method: str, *arguments: Any) -> Future[Outcome]:
        self.check()
        future: Future[Outcome] = getattr(self._handle, method).remote(*arguments).future()
        self._first_call = self._first_call or future
        return future

    def close(self) -> None:
        """Ray ignores a kill that comes just as an actor gets its process, and keeps its GPU until the driver ends.

        So an actor that has not answered yet is told to exit, which it does as soon as it has started.
        """
        if not self._is_reachable():
            return
        if self._first_call is not None and self._first_call.done():
            _ray().kill(self._handle)
        else:
            self._handle.__ray_terminate__.remote()
