"""Connections to a root, or to its server."""

import os
import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa

from . import _rows
from ._channel import Channel
from ._engine import EngineChannel
from ._errors import AuthenticationError, CorruptTableError, InvalidInputError, NotFoundError, printable
from ._integrations import is_ray_dataset, write_on_ray
from ._job import names
from ._progress import counted, waiting
from ._table import Table
from ._tokens import MadeToken

_SCHEMES = ("grpc", "grpc+tcp", "grpc+tls")


def connect(
    uri: str | os.PathLike[str],
    *,
    token: str | None = None,
    tls_root_certs: bytes | None = None,
    retry_for: float = 60.0,
    properties: Mapping[str, str] | None = None,
) -> "Connection":
    """Opens the tables under a root, or reaches a server.

    Args:
        uri: A directory or `s3://bucket/prefix`, which the engine then reads and writes from within this process. Or a
            server's `grpc://host:port` or `grpc+tls://host:port`.
        token: The server's token. By default, the one that it made for itself, if this user runs it on this machine,
            and otherwise the variable SARISSA_TOKEN.
        tls_root_certs: PEM certificates to trust instead of the system's.
        retry_for: For how many seconds a call is repeated while the server is away or busy.
        properties: For a root, settings such as "s3.endpoint" that come before the usual environment variables.
    """
    location = os.fspath(uri)
    if not location:
        raise InvalidInputError("The address is empty. Give grpc://host:port, or a directory of tables.")
    if re.match(r"(grpc[+\w]*|https?)://", location):
        if properties:
            raise InvalidInputError("A server has its own properties. Give them only with a directory or s3:// root.")
        return Connection(_reach_server(location, token, tls_root_certs, retry_for))
    if re.fullmatch(r"([\w.-]+|\[[\w:]+\]):\d+", location) and not os.path.isdir(location):
        raise InvalidInputError(f"For a server, write grpc://{location}. For a new directory, write ./{location}.")
    return Connection(EngineChannel.open(location, properties or {}, retry_for))


def _reach_server(uri: str, token: str | None, tls_root_certs: bytes | None, retry_for: float) -> Channel:
    _check_address(uri)
    _check_certificates(uri, tls_root_certs)
    # Not every build of pyarrow has Flight, and the engine needs none.
    from ._flight import FlightChannel

    channel = FlightChannel(uri, _choose_token(uri, token), tls_root_certs, retry_for)
    try:
        channel.greet()
    except BaseException as error:
        channel.close()
        # A server listens a moment before it writes its token, and a script may be polling for it.
        if isinstance(error, AuthenticationError) and token is None and not channel.finds_token and MadeToken.find(uri):
            return _reach_server(uri, None, tls_root_certs, retry_for)
        raise
    return channel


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
    """The tables under a root, from `connect`. Leaving a `with` block closes it.

    It, its tables and its jobs are thread-safe, and can be pickled for workers, each of which then opens the root or
    reaches the server itself. Properties and a token that were given go with them. Environment variables do not, nor
    does a token that the server made: a worker of the same user finds that on its own machine.
    """

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def __repr__(self) -> str:
        return f"Connection({self._channel.place!r})"

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def uri(self) -> str:
        """The server's address. For a root, asking starts one in this process, on loopback, until `close`."""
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
        return Table(self._channel, name, self._channel.action("describe", {"table": name, "columns": []}))

    def create_table(
        self, name: str, data: Any, *, rows_per_fragment: int | None = None, cluster_by: Sequence[str] = ()
    ) -> Table:
        """Makes a table.

        Args:
            name: Its directory under the root, which must not hold a table yet.
            data: Rows as `Table.append` takes them, or a `pyarrow.Schema` for an empty table.
            rows_per_fragment: The most rows in a fragment of `data`. By default, 1,048,576.
            cluster_by: Columns of which each fragment is to hold one value.
        """
        if is_ray_dataset(data):
            options = {"rows_per_fragment": rows_per_fragment, "cluster_by": names(cluster_by)}
            write_on_ray(self._channel, {"op": "create", "table": name, **options}, data)
            return self.table(name)
        with waiting(name):
            schema, batches = (data, []) if isinstance(data, pa.Schema) else _rows.source(data, lambda: pa.schema([]))
        request = {"op": "create", "table": name, "rows_per_fragment": rows_per_fragment}
        with counted(name, batches) as shown:
            reply = self._channel.put({**request, "cluster_by": names(cluster_by)}, schema, shown)
        return Table(self._channel, name, reply)

    def import_table(
        self,
        name: str,
        dataset: str | os.PathLike[str],
        *,
        version: int | str | None = None,
        columns: Sequence[str] | None = None,
        copy: bool = False,
        max_checksum_bytes: int | None = None,
    ) -> Table:
        """Makes a table from a Lance dataset, and warns of whatever it does not carry over as it was.

        Unless it is a copy, the table reads the dataset's files. Keep the dataset, and the tag that this adds to it.

        Args:
            name: The new table's.
            dataset: A path or URI. A server takes only the name of a directory under its root.
            version: A number or a tag of the dataset. By default, its latest version.
            columns: The columns to import, by default all.
            copy: Whether to write the rows into files of the table's own. The dataset is then only read, and may go.
            max_checksum_bytes: Above this size, by default 16 GiB, checksums are left to `Table.checksum`.
        """
        request = {
            "table": name,
            "dataset": self._channel.location(os.fspath(dataset)),
            "tag" if isinstance(version, str) else "version": version,
            "columns": None if columns is None else names(columns),
            "copy": copy,
            "max_checksum_bytes": max_checksum_bytes,
        }
        with waiting(f"Importing {name}"):
            reply = self._channel.action("import", request)
        for warning in reply["warnings"]:
            warnings.warn(printable(warning), stacklevel=2)
        return Table(self._channel, name, reply)

    def drop_table(self, name: str) -> None:
        """Deletes a table for good, with all its versions and jobs, even if it is damaged. It does not ask.

        Where there is no table, it deletes what an unfinished `create_table` has written.

        Raises:
            NotFoundError: If there is neither.
            InvalidInputError: If an export points at its files.
        """
        try:
            table_id = self._channel.action("identify", {"table": name})["table_id"]
        except (CorruptTableError, NotFoundError) as error:
            # Without an id, a retry could drop a table that has been made under the name meanwhile.
            dropped = self._channel.action("drop", {"table": name}, repeatable=False)["dropped"]
            if not dropped and isinstance(error, NotFoundError):
                raise
        else:
            self._channel.action("drop", {"table": name, "table_id": table_id})

    def close(self) -> None:
        """Ends the connection. Rows that it has returned stay valid."""
        self._channel.close()
