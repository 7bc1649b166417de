"""Carries the service's calls to the engine in this process."""

import atexit
import contextlib
import ctypes
import functools
import json
import os
import re
import shutil
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pyarrow as pa

from . import _errors, _tokens
from ._channel import Batches, Channel, Request
from ._errors import InvalidInputError
from ._jvm import is_main_thread, jvm
from ._lent import Importer

# How long Python may take to notice a Ctrl-C, and how long it then waits for the call to stop.
_POLL_MILLIS = 50
_STOP_MILLIS = 10_000
# A local take of so many rows ends too soon to be worth another thread.
_QUICK_TAKE_ROWS_MAX = 1024
_STORE_VARIABLES = ("AWS_", "PG", "SARISSA_COORDINATOR")

_WRITABLE = 0x200
_memory_view = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyMemoryView_FromMemory", ctypes.pythonapi)
)

Pairs = tuple[tuple[str, str], ...]


class EngineChannel(Channel):
    """One root. All channels with the same settings share a session, and so its caches and its grouped commits."""

    _message_bytes = 8 << 20

    def __init__(self, root: str, properties: Pairs, retry_for: float) -> None:
        super().__init__(root, retry_for)
        self._properties = properties
        self._service: Any = None
        self._server: _Server | None = None
        self._lock = threading.Lock()
        _channels.add(self)

    @staticmethod
    def open(root: str, properties: Mapping[str, str], retry_for: float) -> "EngineChannel":
        if not all(isinstance(text, str) for pair in properties.items() for text in pair):
            raise InvalidInputError("The names and values of properties must be strings.")
        channel = EngineChannel(_absolute(root), tuple(sorted(properties.items())), retry_for)
        channel._service = _open_service(channel.place, channel._properties, _store_variables())
        return channel

    def __reduce__(self) -> tuple[Any, ...]:
        return EngineChannel, (self.place, self._properties, self._retry_for)

    def location(self, given: str) -> str:
        return _absolute(given)

    def _message_bytes_max(self) -> int:
        return sys.maxsize

    def _opened(self) -> Any:
        self._check_open()
        if self._service is None:
            self._service = _shared_service(self.place, self._properties, _store_variables())
        return self._service

    def _act(self, name: str, body: str) -> Request:
        return _reply(_call(self._opened().act, name, body, _may_block()))

    def _open(self, request: Request, body: str) -> tuple[pa.Schema, Batches]:
        inline = self._is_quick(request) or _may_block()
        export = _result(_call(self._opened().read, body, inline))
        try:
            with jvm():
                schema = pa.ipc.read_schema(pa.py_buffer(bytes(export.schema())))
        except BaseException:
            _release(export.close)
            raise
        return schema, _read(export, schema, inline)

    def _is_quick(self, request: Request) -> bool:
        positions = request.get("positions")
        is_local = self.place.startswith("/")
        return is_local and positions is not None and len(positions) <= _QUICK_TAKE_ROWS_MAX and not request["where"]

    def _send(self, body: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Request:
        service = self._opened()
        pipe, call = _call(service.pipe), None
        try:
            call = _call(service.write, body, pipe)
            _pass(pipe, schema, [])
            for batch in batches:
                if _call(pipe.isClosed):
                    break
                _pass(pipe, batch.schema, [batch])
            _call(pipe.end, True)
        except Exception:
            _release(pipe.end, False)
            # The rows that a task's function has returned so far are still staged.
            if call is not None:
                with contextlib.suppress(_errors.SarissaError):
                    _result(call)
            raise
        except BaseException:
            _release(pipe.end, False)
            if call is not None:
                _stop(call)
            raise
        return _reply(call)

    def _served(self) -> "_Server":
        with self._lock:
            service = self._opened()
            self._server = self._server or _Server(service)
            return self._server

    @property
    def uri(self) -> str:
        return (self._server or self._served()).uri

    @property
    def token(self) -> str:
        return (self._server or self._served()).token

    def close(self) -> None:
        with self._lock:
            super().close()
            if self._server is not None:
                self._server.close()


_channels: "weakref.WeakSet[EngineChannel]" = weakref.WeakSet()


def _keep_channels() -> None:
    for channel in _channels:
        if channel._service is not None:
            jvm().keep_if_forked(channel._service, channel._server)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_keep_channels)


class _Server:
    """Serves a root on loopback, for other clients. Its token keeps out the machine's other users."""

    def __init__(self, service: Any) -> None:
        usual = _tokens.default_directory()
        # Many containers have no home directory to write to.
        self._scratch = None if _tokens.is_usable(usual) else tempfile.mkdtemp(prefix="sarissa-")
        self._server = _result(_call(service.serve, self._scratch or usual))
        with jvm():
            self.uri, self.token = str(self._server.uri()), str(self._server.token())
        self._port = int(self.uri.rpartition(":")[2])
        _tokens.served_here[self._port] = self.token
        atexit.register(self.close)

    def close(self) -> None:
        atexit.unregister(self.close)
        if jvm().is_usable and _tokens.served_here.get(self._port) == self.token:
            _call(self._server.close)
            del _tokens.served_here[self._port]
            if self._scratch is not None:
                shutil.rmtree(self._scratch, ignore_errors=True)


def _absolute(location: str) -> str:
    """The JVM does not follow Python's working directory."""
    return location if re.match(r"[A-Za-z][\w+.-]*://", location) else os.path.abspath(os.path.expanduser(location))


def _store_variables() -> Pairs:
    return tuple(sorted((name, value) for name, value in os.environ.items() if name.startswith(_STORE_VARIABLES)))


@functools.lru_cache(maxsize=8)
def _session(properties: Pairs, variables: Pairs) -> Any:
    """Other variables mean other credentials, so they get another session."""
    return _call(jvm().host.session, properties)


def _open_service(root: str, properties: Pairs, variables: Pairs) -> Any:
    _call(jvm().host.adopt, variables, _STORE_VARIABLES)
    return _result(_call(jvm().embedded.open, _session(properties, variables), root))


# Ray delivers a new copy of a channel with each call.
_shared_service = functools.lru_cache(maxsize=64)(_open_service)


def _may_block() -> bool:
    """Whether this thread can stay in Java. The main one must notice a Ctrl-C, and a daemon the exit."""
    return not (is_main_thread() or threading.current_thread().daemon)


def _call(method: Callable[..., Any], *arguments: Any) -> Any:
    with jvm():
        return method(*arguments)


def _release(method: Callable[..., Any], *arguments: Any) -> None:
    """Lets go of something, unless this process or thread may no longer call Java."""
    if jvm().is_usable:
        _call(method, *arguments)


def _result(call: Any) -> Any:
    try:
        while True:
            with jvm():
                if call.awaitEnd(_POLL_MILLIS):
                    result = call.result()
                    report = str(call.error()) if result is None else ""
                    break
    except BaseException:
        _stop(call)
        raise
    if result is None:
        raise _errors.from_report(report)
    return result


def _reply(call: Any) -> Request:
    reply: Request = json.loads(_call(str, _result(call)))
    return reply


def _stop(call: Any) -> None:
    _release(call.cancel)
    for _ in range(_STOP_MILLIS // _POLL_MILLIS):
        if not jvm().is_usable or _call(call.awaitEnd, _POLL_MILLIS):
            return


def _read(export: Any, schema: pa.Schema, inline: bool) -> Batches:
    """Unless it is `inline`, each batch is loaded while the caller works on the one before."""
    importer = Importer(schema)
    ahead = None
    try:
        yield None
        while _result(ahead or _call(export.next, inline)):
            with jvm():
                export.exportTo(importer.next_address())
                ahead = None if inline else export.next(False)
            yield importer.take()
    finally:
        if ahead is not None:
            _release(ahead.cancel)
        _release(export.close)
        if jvm().is_usable:
            importer.close()
        jvm().keep_if_forked(export, ahead)


def _pass(pipe: Any, schema: pa.Schema, batches: list[pa.RecordBatch]) -> None:
    """Writes an IPC stream into a buffer of the engine's."""

    def write(sink: pa.NativeFile) -> int:
        with pa.ipc.new_stream(sink, schema, options=pa.ipc.IpcWriteOptions(use_legacy_format=False)) as writer:
            for batch in batches:
                writer.write_batch(batch)
        return int(sink.tell())

    size = write(pa.MockOutputStream())
    memory = _memory_view(_call(pipe.allocate, size), size, _WRITABLE)
    write(pa.FixedSizeBufferWriter(pa.py_buffer(memory)))
    while not _call(pipe.offer, _POLL_MILLIS):
        pass
