"""The Ray actors of one backfill."""

import functools
from concurrent.futures import Future, wait
from typing import Any

from ._errors import InvalidInputError, UnavailableError
from ._staging import Outcome
from ._worker import Worker

_POLL_SECONDS = 0.1
_OWNER_RESTARTS_MAX = 3
_OWNER_START_SECONDS = 10


class Actors:
    """They belong to an actor of their own, because only the death of their owner is sure to end them.

    Ray ignores a kill that comes just as an actor gets its process, and keeps its GPU for as long as the owner lives.
    An actor that is asked to exit instead may never get a place, and an autoscaler would buy it a node.
    """

    def __init__(self, options: dict[str, Any], arguments: tuple[Any, ...]) -> None:
        self._options = options
        self._arguments = arguments
        self._session = _session()
        self._owner: Any = None
        self._asked: Future[Any] | None = None

    def start(self) -> "_Actor":
        self.check()
        ray = running_ray()
        try:
            if self._owner is None:
                self._start_owner()
            self._asked = self._owner.start.remote(self._options, self._arguments).future()
            while not wait([self._asked], _POLL_SECONDS).done:
                self.check()
            self.check()
            return _Actor(self, self._asked.result())
        except (TypeError, ValueError) as error:
            raise InvalidInputError(f"Ray cannot start a worker: {getattr(error, 'cause', error)}") from error
        except ray.exceptions.RayError as error:
            raise UnavailableError(f"Ray cannot start a worker: {error}") from error

    def _start_owner(self) -> None:
        ray = running_ray()
        strategies, context = ray.util.scheduling_strategies, ray.get_runtime_context()
        # The owner passes these references on, so it never imports what the function needs.
        self._arguments = tuple(map(ray.put, self._arguments))
        if context.should_capture_child_tasks_in_placement_group and "placement_group" not in self._options:
            group = ray.util.get_current_placement_group()
            inherited = strategies.PlacementGroupSchedulingStrategy(group, placement_group_capture_child_tasks=True)
            self._options = {"scheduling_strategy": inherited, **self._options}
        # Beside the caller, it cannot be lost with a node that the backfill would survive.
        beside = strategies.NodeAffinitySchedulingStrategy(context.get_node_id(), soft=True)
        restarts = {"max_restarts": _OWNER_RESTARTS_MAX, "max_task_retries": _OWNER_RESTARTS_MAX}
        self._owner = _remote(_Owner).options(num_cpus=0, scheduling_strategy=beside, **restarts).remote()

    def is_reachable(self) -> bool:
        return self._session is not None and self._session == _session()

    def check(self) -> None:
        if not self.is_reachable():
            raise UnavailableError(
                "Ray was shut down during the backfill. What was staged is kept: call ray.init(), and repeat the call."
            )

    def close(self) -> None:
        if self._asked is not None and self.is_reachable():
            # A kill could miss the owner too, if it were only starting. It needs no resources, so that is soon over.
            wait([self._asked], _OWNER_START_SECONDS)
            running_ray().kill(self._owner)


class _Owner:
    def start(self, options: dict[str, Any], arguments: tuple[Any, ...]) -> Any:
        return _remote(Worker).options(**options).remote(*arguments)


class _Actor:
    def __init__(self, actors: Actors, handle: Any) -> None:
        self._actors = actors
        self._handle = handle

    def call(self, method: str, *arguments: Any) -> Future[Outcome]:
        self._actors.check()
        future: Future[Outcome] = getattr(self._handle, method).remote(*arguments).future()
        return future

    def close(self) -> None:
        if self._actors.is_reachable():
            running_ray().kill(self._handle)


def running_ray() -> Any:
    try:
        import ray
    except ImportError as error:
        raise InvalidInputError("Ray is not installed. Install sarissa[ray].") from error
    if not ray.is_initialized():
        raise InvalidInputError("Ray has not been started. Call ray.init() first.")
    return ray


@functools.cache
def _remote(actor_class: type) -> Any:
    return running_ray().remote(actor_class)


def _session() -> tuple[str, str] | None:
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
