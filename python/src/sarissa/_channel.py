"""The service's calls, with their retries, whichever transport carries them."""

import base64
import itertools
import json
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeAlias, TypeVar

import pyarrow as pa

from . import _batches, _errors
from ._encodings import decoded_schema
from ._errors import BusyError, CommitUnknownError, InvalidInputError, UnavailableError

Request = dict[str, Any]
Batches: TypeAlias = Generator[pa.RecordBatch, None, None]
T = TypeVar("T")

_TRANSIENT = (UnavailableError, CommitUnknownError)


def _check_text(owner: str, metadata: Iterable[bytes]) -> None:
    """Arrow's Java library fails on such a schema before Sarissa can answer."""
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


def table_of(request: Request) -> Request:
    """The fields that name a table. With its id, a request never reaches a later table of the same name."""
    return {name: request[name] for name in ("table", "table_id")}


def _plain(value: Any) -> Any:
    """Numbers of NumPy and Arrow, which JSON does not know."""
    # NumPy's truth values pass for 0 and 1, so a mask would be taken for positions.
    if hasattr(value, "__index__") and getattr(getattr(value, "dtype", None), "kind", "") != "b":
        return value.__index__()
    raise InvalidInputError(f"Expected a string or a whole number, but got {value!r}.")


_ENCODER = json.JSONEncoder(default=_plain, allow_nan=False)


class Channel(ABC):
    """Reaches the tables under one root. It is thread-safe, and a pickled copy reaches them anew.

    Attributes:
        place: The root, or its server's address.
    """

    # The size of batch that travels best.
    _message_bytes: int

    def __init__(self, place: str, retry_for: float) -> None:
        self.place = place
        self._retry_for = retry_for
        self._closed = False

    @property
    @abstractmethod
    def uri(self) -> str:
        """The address of a server of the root."""

    @property
    @abstractmethod
    def token(self) -> str | None:
        """That server's token."""

    @abstractmethod
    def location(self, given: str) -> str:
        """A user's path or URI, as the service is to be told it."""

    @abstractmethod
    def _act(self, name: str, body: str) -> Request: ...

    @abstractmethod
    def _open(self, request: Request, body: str) -> tuple[pa.Schema, Batches]:
        """The batches start with None, which stands for no rows."""

    @abstractmethod
    def _send(self, body: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Request:
        """What the batches raise is passed on as it is, and nothing is committed."""

    @abstractmethod
    def _message_bytes_max(self) -> int: ...

    def close(self) -> None:
        self._closed = True

    def _check_open(self) -> None:
        if self._closed:
            raise InvalidInputError("The connection is closed. Connect again.")

    def action(self, name: str, request: Request, *, repeatable: bool = True) -> Request:
        body = self._encode(request)
        return self._retrying(lambda: self._act(name, body), _TRANSIENT if repeatable else (), request.get("key"))

    def get(self, request: Request) -> tuple[pa.Schema, Batches]:
        """Starts a stream. Once it has begun it is not retried. Closing or dropping the batches cancels it."""
        body = self._encode(request)
        schema, batches = self._retrying(lambda: self._open(request, body), _TRANSIENT)
        next(batches)  # A generator that has not started would not cancel.
        return schema, batches

    def reader(self, request: Request) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(*self.get(request))

    def read_all(self, request: Request) -> pa.Table:
        schema, batches = self.get(request)
        return pa.Table.from_batches(batches, schema)

    def put(self, request: Request, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Request:
        """Sends rows. It is retried only if they are a list, and the request can be repeated safely."""
        body, sent = self._encode(request), _checked(decoded_schema(schema))

        def messages() -> Batches:
            for batch in _batches.messages(batches, self._message_bytes, self._message_bytes_max()):
                # A function may return integers for one batch of a task, and floats for the next.
                if request["op"] != "stage" and not batch.schema.equals(sent):
                    raise InvalidInputError("A batch has other columns than its stream. Give every batch the same.")
                yield batch

        transient = (BusyError,) if request["op"] == "create" else _TRANSIENT
        repeated = transient if isinstance(batches, list) else ()
        return self._retrying(lambda: self._send(body, sent, messages()), repeated, request.get("key"))

    def _encode(self, request: Request) -> str:
        try:
            body = _ENCODER.encode({name: value for name, value in request.items() if value is not None})
        except ValueError as error:
            raise InvalidInputError(f"An argument is NaN, infinite or circular: {error}.") from None
        if len(body) + 1024 > self._message_bytes_max():
            raise InvalidInputError(
                f"The request takes {len(body):,} bytes, and the server accepts {self._message_bytes_max():,}. "
                "Split it, or start the server with a higher --max-message-bytes."
            )
        return body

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
