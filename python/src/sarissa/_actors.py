"""The Ray actors of one backfill."""

import functools
from concurrent.futures import Future, wait
from typing import Any

from ._errors import InvalidInputError, UnavailableError
from ._staging import Outcome
from ._worker import Worker

_POLL_SECONDS = 0.1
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
        self._request: tuple[dict[str, Any], list[Any]] | None = None
        self._owner: Any = None
        self._asked: Future[Any] | None = None

    def start(self) -> "_Actor":
        errors = self._ray().exceptions
        try:
            # The owner passes the arguments on as references, so it never imports what the function needs.
            if self._request is None:
                self._request = _as_asked_here(self._options), [self._put(value) for value in self._arguments]
            try:
                return self._ask_owner(*self._request)
            except (errors.RayActorError, errors.OutOfMemoryError):
                # Ray could restart the owner itself, but it kills restartable actors first when memory runs short.
                self._owner = None
                return self._ask_owner(*self._request)
        except InvalidInputError:
            raise  # It is a ValueError too, and says more than the next clause would.
        except (TypeError, ValueError) as error:
            raise InvalidInputError(f"Ray cannot start a worker: {getattr(error, 'cause', error)}") from error
        except errors.RayError as error:
            raise UnavailableError(f"Ray cannot start a worker: {error}") from error

    def _put(self, value: Any) -> Any:
        try:
            return self._ray().put(value)
        except TypeError as error:
            raise InvalidInputError(
                f"The function cannot be sent to Ray's actors: {error.__cause__ or error}. "
                "Give a class, and make what cannot be pickled in its __init__."
            ) from error

    def _ask_owner(self, options: dict[str, Any], arguments: list[Any]) -> "_Actor":
        ray = self._ray()
        if self._owner is None:
            # Beside the caller, it cannot be lost with a node that the backfill would survive.
            node = ray.get_runtime_context().get_node_id()
            beside = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(node, soft=True)
            self._owner = _remote(_Owner).options(num_cpus=0, scheduling_strategy=beside).remote()
            # `close` waits for the owner's start even if the next call fails, as with options that cannot be pickled.
            self._asked = self._owner.__ray_ready__.remote().future()
        self._asked = self._owner.start.remote(options, arguments).future()
        while not wait([self._asked], _POLL_SECONDS).done:
            self.check()
        self.check()
        return _Actor(self, self._asked.result())

    def _ray(self) -> Any:
        self.check()
        return running_ray()

    def _is_reachable(self) -> bool:
        return self._session is not None and self._session == _session()

    def check(self) -> None:
        if not self._is_reachable():
            raise UnavailableError(
                "Ray was shut down during the backfill. What was staged is kept: call ray.init(), and repeat the call."
            )

    def kill(self, handle: Any) -> None:
        if handle is not None and self._is_reachable():
            running_ray().kill(handle)

    def close(self) -> None:
        try:
            # A kill could miss the owner too, if it were only starting. It needs no resources, so that is soon over.
            if self._asked is not None and self._is_reachable():
                wait([self._asked], _OWNER_START_SECONDS)
        finally:
            self.kill(self._owner)


def _as_asked_here(options: dict[str, Any]) -> dict[str, Any]:
    """Fills in what Ray would take from the caller: the files that an environment names, and its placement group."""
    ray, options = running_ray(), dict(options)
    if options.get("runtime_env"):
        options["runtime_env"] = dict(ray.runtime_env.RuntimeEnv(**options["runtime_env"]))
    is_placed = options.get("scheduling_strategy") or options.get("placement_group", "default") != "default"
    if not is_placed and ray.get_runtime_context().should_capture_child_tasks_in_placement_group:
        options["scheduling_strategy"] = ray.util.scheduling_strategies.PlacementGroupSchedulingStrategy(
            ray.util.get_current_placement_group(),
            options.pop("placement_group_bundle_index", -1),
            placement_group_capture_child_tasks=True,
        )
    return options


class _Owner:
    def start(self, options: dict[str, Any], arguments: list[Any]) -> Any:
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
        self._actors.kill(self._handle)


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
