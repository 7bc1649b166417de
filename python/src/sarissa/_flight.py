"""Carries the service's calls to a server, over Arrow Flight."""

import contextlib
import json
import os
import threading
import weakref
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.flight as flight

from . import _batches, _errors
from ._channel import Batches, Channel, Request
from ._errors import BusyError, InvalidInputError, UnsupportedFeatureError
from ._tokens import MadeToken

_PROTOCOL = 1
_HELLO_SECONDS = 20.0
_GRPC_OPTIONS = [
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # A server whose machine has vanished would otherwise be waited for without end.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.keepalive_timeout_ms", 60_000),
    ("grpc.http2.max_pings_without_data", 0),
]


class _Forks:
    """A forked child has gRPC's sockets and not its threads. Its calls would hang, and break the parent's."""

    def __init__(self) -> None:
        self.open: weakref.WeakSet[FlightChannel] = weakref.WeakSet()
        self._broken = False
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._note)

    def _note(self) -> None:
        self._broken = self._broken or bool(self.open)

    def check(self) -> None:
        if self._broken:
            raise InvalidInputError(
                "This process was forked while a connection was open, which gRPC does not survive. "
                'Start workers with the "spawn" or "forkserver" method, or connect only after the fork.'
            )


_forks = _Forks()


class FlightChannel(Channel):
    """A client of one server."""

    _message_bytes = 2 << 20

    def __init__(self, uri: str, token: str | MadeToken | None, tls_root_certs: bytes | None, retry_for: float) -> None:
        super().__init__(uri, retry_for)
        self._token = token
        self.finds_token = isinstance(token, MadeToken)
        self._tls_root_certs = tls_root_certs
        self._lock = threading.Lock()
        self._client: flight.FlightClient | None = None
        self._max_message_bytes = 0

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = (self.uri, self._token, self._tls_root_certs, self._retry_for)
        return FlightChannel, arguments, {"_max_message_bytes": self._max_message_bytes}

    @property
    def uri(self) -> str:
        return self.place

    def location(self, given: str) -> str:
        return given

    def _message_bytes_max(self) -> int:
        return self._max_message_bytes

    @property
    def token(self) -> str | None:
        return self._token.read() if isinstance(self._token, MadeToken) else self._token

    def _options(self, timeout: float | None = None) -> flight.FlightCallOptions:
        token = self.token
        if token is None and self.finds_token:
            raise _errors.NotSentError(
                f"Cannot reach the server at {self.uri}: this user is not running it on this machine. Start it, or "
                "give a token that both it and this connection are to use."
            )
        headers = [] if token is None else [(b"authorization", f"Bearer {token}".encode())]
        return flight.FlightCallOptions(headers=headers, timeout=timeout)

    def greet(self) -> None:
        """Checks the server and learns its limit. A wrong address is not worth a wait, so only a busy one gets one."""
        hello = self._retrying(lambda: self._act("hello", "", _HELLO_SECONDS), (BusyError,))
        if hello["protocol"] != _PROTOCOL:
            raise UnsupportedFeatureError(
                f"The server at {self.uri} speaks protocol {hello['protocol']}, and this package {_PROTOCOL}. "
                "Use the same release of both."
            )
        self._max_message_bytes = hello["max_message_bytes"]

    def close(self) -> None:
        # Calls that are running keep the client, which closes with the last of them.
        with self._lock:
            super().close()
            self._client = None
            _forks.open.discard(self)

    def _act(self, name: str, body: str, timeout: float | None = None) -> Request:
        with self._translated():
            results = list(self._connected().do_action(flight.Action(name, body.encode()), self._options(timeout)))
        reply: Request = json.loads(results[0].body.to_pybytes())
        return reply

    def _open(self, request: Request, body: str) -> tuple[pa.Schema, Batches]:
        client = self._connected()
        with self._translated():
            stream = client.do_get(flight.Ticket(body.encode()), self._options())
            return stream.schema, self._read(client, stream)

    def _read(self, client: flight.FlightClient, stream: Any) -> Batches:
        """It keeps `client` alive."""
        try:
            yield None
            while True:
                with self._translated():
                    try:
                        batch = stream.read_chunk().data
                    except StopIteration:
                        return
                yield _batches.aligned(batch)
        finally:
            stream.cancel()

    def _send(self, body: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Request:
        """A batch with other types than the stream travels whole in a message's metadata."""
        client = self._connected()
        with self._translated():
            writer, replies = client.do_put(flight.FlightDescriptor.for_command(body.encode()), schema, self._options())
        try:
            for batch in batches:
                with self._translated():
                    if batch.schema.equals(schema):
                        writer.write_batch(batch)
                    else:
                        writer.write_metadata(b"".join([batch.schema.serialize(), batch.serialize()]))
            with self._translated():
                writer.write_metadata(b"end")
                writer.done_writing()
                result = replies.read()
                writer.close()
        except BaseException:
            # The server commits nothing of a stream that lacks its end.
            with contextlib.suppress(pa.ArrowException, OSError):
                writer.close()
            raise
        reply: Request = json.loads(result.to_pybytes())
        return reply

    def _connected(self) -> flight.FlightClient:
        _forks.check()
        with self._lock:
            self._check_open()
            if self._client is None:
                self._client = self._connect()
                _forks.open.add(self)
            return self._client

    def _connect(self) -> flight.FlightClient:
        """A token that was found goes to the very address that it was made for, and through no proxy."""
        parts = urlsplit(self.uri)
        made = self._token if isinstance(self._token, MadeToken) else None
        is_local = made or parts.hostname in ("127.0.0.1", "::1", "localhost")
        return flight.connect(
            f"{parts.scheme}://{made.authority}" if made else self.uri,
            tls_root_certs=self._tls_root_certs,
            override_hostname=parts.hostname if made and parts.hostname != made.address else None,
            generic_options=_GRPC_OPTIONS + ([("grpc.enable_http_proxy", 0)] if is_local else []),
        )

    @contextlib.contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except _errors.SarissaError:
            raise
        except (pa.ArrowException, OSError) as error:
            raise _errors.from_flight(error, self.uri) from None
