"""Connections to a server."""

import atexit
import os
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa

from . import _rows
from ._channel import Channel
from ._errors import AuthenticationError, CorruptTableError, InvalidInputError
from ._job import names
from ._local import LocalServer
from ._table import Table
from ._tokens import MadeToken

_SCHEMES = ("grpc", "grpc+tcp", "grpc+tls")


def connect(
    uri: str | os.PathLike[str],
    *,
    token: str | None = None,
    tls_root_certs: bytes | None = None,
    retry_for: float = 60.0,
) -> "Connection":
    """Reaches a server, or starts one.

    Args:
        uri: `grpc://host:port` or `grpc+tls://host:port`. Anything else is a root, such as a directory, for which the
            `sarissa` command on PATH is started. That server stops when the connection is closed or Python exits.
        token: The server's token. By default, the one that it made for itself, if this user runs it on this machine,
            and otherwise the variable SARISSA_TOKEN.
        tls_root_certs: PEM certificates to trust instead of the system's.
        retry_for: For how many seconds a call is repeated while the server is away or busy.
    """
    location = os.fspath(uri)
    if not location:
        raise InvalidInputError("The address is empty. Give grpc://host:port, or a directory of tables.")
    if re.match(r"(grpc[+\w]*|https?)://", location):
        _check_address(location)
        _check_certificates(location, tls_root_certs)
        connection = Connection(Channel(location, _choose_token(location, token), tls_root_certs, retry_for), None)
    else:
        if re.fullmatch(r"([\w.-]+|\[[\w:]+\]):\d+", location) and not os.path.isdir(location):
            raise InvalidInputError(f"For a server, write grpc://{location}. For a new directory, write ./{location}.")
        is_uri = re.match(r"[A-Za-z][\w+.-]*://", location)
        server = LocalServer(location if is_uri else os.path.abspath(os.path.expanduser(location)))
        connection = Connection(Channel(server.uri, server.token, None, retry_for), server)
    try:
        connection._channel.greet()
    except BaseException as error:
        connection.close()
        # A server listens a moment before it writes its token, and a script may be polling for it.
        if isinstance(error, AuthenticationError) and token is None and not connection._channel.finds_token:
            if MadeToken.find(location):
                return connect(location, tls_root_certs=tls_root_certs, retry_for=retry_for)
        raise
    return connection


def _choose_token(uri: str, given: str | None) -> str | MadeToken | None:
    if given is None and (made := MadeToken.find(uri)):
        return made
    token = os.environ.get("SARISSA_TOKEN") if given is None else given
    if token is not None and not re.fullmatch(r"[!-~]*", token):
        raise InvalidInputError("The token has a space or a character beyond ASCII. Strip it, and check it.")
    return token


def _check_address(uri: str) -> None:
    try:
        parts = urlsplit(uri)
        if parts.scheme in _SCHEMES and parts.hostname and parts.port and not (parts.username or parts.path.strip("/")):
            return
    except ValueError:
        pass
    raise InvalidInputError("A server's address must be grpc://host:port or grpc+tls://host:port.")


def _check_certificates(uri: str, certificates: object) -> None:
    if certificates is None:
        return
    if not uri.startswith("grpc+tls://"):
        raise InvalidInputError(f"tls_root_certs is given, but {uri} has no TLS. Write grpc+tls://host:port.")
    if not isinstance(certificates, bytes) or b"-----BEGIN" not in certificates:
        raise InvalidInputError("tls_root_certs must be the bytes of a PEM file. Give Path(file).read_bytes().")


class Connection:
    """A server's tables, from `connect`. Leaving a `with` block closes it.

    It, its tables and its jobs are thread-safe, and can be pickled for workers. A token that was given goes with them.
    One that the server made does not: a worker of the same user finds it on its own machine.
    """

    def __init__(self, channel: Channel, server: LocalServer | None) -> None:
        self._channel = channel
        self._server = server
        if server is not None:
            atexit.register(server.stop)

    def __reduce__(self) -> tuple[Any, ...]:
        return Connection, (self._channel, None)

    def __repr__(self) -> str:
        return f"Connection({self.uri!r})"

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def uri(self) -> str:
        """The server's address."""
        return self._channel.uri

    @property
    def token(self) -> str | None:
        """The token that calls carry. A server that was given none makes a new one each time it starts."""
        return self._channel.token

    def tables(self) -> list[str]:
        """The names of the tables, in order."""
        return list(self._channel.action("tables", {})["tables"])

    def table(self, name: str) -> Table:
        """Opens a table, or raises `NotFoundError`."""
        self._channel.action("describe", {"table": name, "columns": []})
        return Table(self._channel, name)

    def create_table(
        self, name: str, data: Any, *, rows_per_fragment: int | None = None, cluster_by: Sequence[str] = ()
    ) -> Table:
        """Makes a table.

        Args:
            name: Its directory under the server's root, which must not hold a table yet.
            data: Rows as `Table.append` takes them, or a `pyarrow.Schema` for an empty table.
            rows_per_fragment: The most rows in a fragment of `data`. By default, 1,048,576.
            cluster_by: Columns of which each fragment is to hold one value.
        """
        schema, batches = (data, []) if isinstance(data, pa.Schema) else _rows.source(data, lambda: pa.schema([]))
        request = {"op": "create", "table": name, "rows_per_fragment": rows_per_fragment}
        self._channel.put({**request, "cluster_by": names(cluster_by)}, schema, batches)
        return Table(self._channel, name)

    def drop_table(self, name: str) -> None:
        """Deletes a table for good, with all its versions and jobs, even if it is damaged. It does not ask.

        Raises:
            NotFoundError: If there is no such table.
        """
        try:
            # With the id, a retry spares a table that has been made under the name meanwhile.
            table_id = self._channel.action("identify", {"table": name})["table_id"]
        except CorruptTableError:
            table_id = None
        self._channel.action("drop", {"table": name, "table_id": table_id})

    def close(self) -> None:
        """Ends the connection, and stops the server if `connect` started it."""
        self._channel.close()
        if self._server is not None:
            self._server.stop()
            atexit.unregister(self._server.stop)
