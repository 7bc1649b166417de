"""The Flight calls, with their retries."""

import base64
import contextlib
import itertools
import json
import os
import random
import threading
import time
import weakref
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeVar
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.flight as flight

from . import _batches, _errors
from ._encodings import decoded_schema
from ._errors import BusyError, CommitUnknownError, InvalidInputError, UnavailableError, UnsupportedFeatureError
from ._tokens import MadeToken

Request = dict[str, Any]
T = TypeVar("T")

_PROTOCOL = 1
_HELLO_SECONDS = 20.0
_TRANSIENT = (UnavailableError, CommitUnknownError)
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
        self.open: weakref.WeakSet[Channel] = weakref.WeakSet()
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


def _check_text(owner: str, metadata: Iterable[bytes]) -> None:
    """Arrow's Java library fails on such a schema before the server can answer."""
    try:
        for text in metadata:
            text.decode()
    except UnicodeDecodeError:
        raise InvalidInputError(
            f"The metadata of {owner} is not UTF-8, which Arrow asks for. Store it as text, such as JSON or Base64."
        ) from None


def _check_field(column: str, field: pa.Field) -> None:
    kind = field.type
    serialized = [kind.__arrow_ext_serialize__()] if isinstance(kind, pa.ExtensionType) else []
    _check_text(f"column '{column}'", itertools.chain(serialized, *(field.metadata or {}).items()))
    kind = getattr(kind, "storage_type", kind)
    for i in range(kind.num_fields):
        _check_field(column, kind.field(i))


def _checked(schema: pa.Schema) -> pa.Schema:
    _check_text("the schema", itertools.chain(*(schema.metadata or {}).items()))
    for field in schema:
        _check_field(field.name, field)
    return schema


def encode_schema(schema: pa.Schema) -> str:
    return base64.b64encode(_checked(schema).serialize().to_pybytes()).decode()


def decode_schema(text: str) -> pa.Schema:
    return pa.ipc.read_schema(pa.py_buffer(base64.b64decode(text)))


def _plain(value: Any) -> Any:
    """Numbers of NumPy and Arrow, which JSON does not know."""
    # NumPy's truth values pass for 0 and 1, so a mask would be taken for positions.
    if hasattr(value, "__index__") and getattr(getattr(value, "dtype", None), "kind", "") != "b":
        return value.__index__()
    raise InvalidInputError(f"Expected a string or a whole number, but got {value!r}.")


class Channel:
    """A client of one server. It is thread-safe, and a pickled copy connects anew."""

    def __init__(self, uri: str, token: str | MadeToken | None, tls_root_certs: bytes | None, retry_for: float) -> None:
        self.uri = uri
        self._token = token
        self.finds_token = isinstance(token, MadeToken)
        self._tls_root_certs = tls_root_certs
        self._retry_for = retry_for
        self._lock = threading.Lock()
        self._client: flight.FlightClient | None = None
        self._closed = False
        self._max_message_bytes = 0

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = (self.uri, self._token, self._tls_root_certs, self._retry_for)
        return Channel, arguments, {"_max_message_bytes": self._max_message_bytes}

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
        hello = self._retrying(lambda: self._act("hello", b"", _HELLO_SECONDS), (BusyError,))
        if hello["protocol"] != _PROTOCOL:
            raise UnsupportedFeatureError(
                f"The server at {self.uri} speaks protocol {hello['protocol']}, and this package {_PROTOCOL}. "
                "Use the same release of both."
            )
        self._max_message_bytes = hello["max_message_bytes"]

    def close(self) -> None:
        # Calls that are running keep the client, which closes with the last of them.
        with self._lock:
            self._closed = True
            self._client = None
            _forks.open.discard(self)

    def action(self, name: str, request: Request) -> Request:
        body = self._encode(request)
        return self._retrying(lambda: self._act(name, body), _TRANSIENT, request.get("key"))

    def _act(self, name: str, body: bytes, timeout: float | None = None) -> Request:
        with self._translated():
            results = list(self._connected().do_action(flight.Action(name, body), self._options(timeout)))
        reply: Request = json.loads(results[0].body.to_pybytes())
        return reply

    def plan(self, request: Request) -> list[Request]:
        descriptor = flight.FlightDescriptor.for_command(self._encode(request))

        def call() -> list[Request]:
            with self._translated():
                info = self._connected().get_flight_info(descriptor, self._options())
            return [json.loads(endpoint.ticket.ticket) for endpoint in info.endpoints]

        return self._retrying(call, _TRANSIENT)

    def get(self, request: Request) -> tuple[pa.Schema, Generator[pa.RecordBatch, None, None]]:
        """Starts a stream. Once it has begun it is not retried. Closing or dropping the batches cancels it."""
        ticket = flight.Ticket(self._encode(request))

        def call() -> tuple[pa.Schema, Generator[pa.RecordBatch, None, None]]:
            client = self._connected()
            with self._translated():
                stream = client.do_get(ticket, self._options())
                schema = stream.schema
            batches = self._read(client, stream)
            next(batches)
            return schema, batches

        return self._retrying(call, _TRANSIENT)

    def _read(self, client: flight.FlightClient, stream: Any) -> Generator[pa.RecordBatch, None, None]:
        """Yields None first, as a generator that has not started would not cancel. It keeps `client` alive."""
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

    def reader(self, request: Request) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(*self.get(request))

    def put(self, request: Request, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Request:
        """Sends rows. It is retried only if they are a list, and the request can be repeated safely."""
        descriptor = flight.FlightDescriptor.for_command(self._encode(request))
        sent, mixed = _checked(decoded_schema(schema)), request["op"] == "stage"
        transient = (BusyError,) if request["op"] == "create" else _TRANSIENT
        repeated = transient if isinstance(batches, list) else ()
        return self._retrying(lambda: self._send(descriptor, sent, batches, mixed), repeated, request.get("key"))

    def _send(self, descriptor: Any, schema: pa.Schema, batches: Iterable[pa.RecordBatch], mixed: bool) -> Request:
        """If the batches are `mixed`, one with other types than the stream travels whole in a message's metadata."""
        client = self._connected()
        with self._translated():
            writer, replies = client.do_put(descriptor, schema, self._options())
        try:
            # What the caller's own batches raise is passed on as it is.
            for batch in _batches.messages(batches, self._max_message_bytes):
                if not (mixed or batch.schema.equals(schema)):
                    raise InvalidInputError("A batch has other columns than its stream. Give every batch the same.")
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

    def _encode(self, request: Request) -> bytes:
        body = json.dumps({name: value for name, value in request.items() if value is not None}, default=_plain)
        if len(body) + 1024 > self._max_message_bytes:
            raise InvalidInputError(
                f"The request takes {len(body):,} bytes, and the server accepts {self._max_message_bytes:,}. "
                "Split it, or start the server with a higher --max-message-bytes."
            )
        return body.encode()

    def _connected(self) -> flight.FlightClient:
        _forks.check()
        with self._lock:
            if self._closed:
                raise InvalidInputError("The connection is closed. Connect again.")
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

    def _retrying(self, call: Callable[[], T], transient: tuple[type[Exception], ...], key: str | None = None) -> T:
        """If it gives up on a change that any try may have made, it says so, since a plain repeat would double it."""
        deadline = None
        unsure = False
        pause = 0.05
        while True:
            try:
                return call()
            except _errors.SarissaError as error:
                unsure = unsure or _errors.may_have_committed(error)
                deadline = deadline or time.monotonic() + self._retry_for
                if not isinstance(error, transient) or time.monotonic() + pause > deadline:
                    if unsure and key is not None:
                        raise _errors.commit_unknown(key, error) from error
                    raise
            time.sleep(pause * random.uniform(0.5, 1))
            pause = min(pause * 2, 1.0)
