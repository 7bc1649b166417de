"""What every group of a table's methods rests on."""

from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from typing import Any, TypeAlias, TypeVar

import pyarrow as pa

from ._channel import Channel, Request, decode_schema
from ._errors import InvalidInputError
from ._job import names
from ._reports import report

Version: TypeAlias = int | str | datetime | None
T = TypeVar("T")

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


class Handle:
    def __init__(self, channel: Channel, name: str, found: Request) -> None:
        """`found` is the reply that has found or made the table."""
        self._name = name
        self._table = {"table": name, "table_id": found.get("table_id")}
        self._channel = channel

    def __repr__(self) -> str:
        return f"Table({self.name!r}, {self._channel.place!r})"

    def _action(self, action: str, **fields: Any) -> Request:
        return self._channel.action(action, {**self._table, **fields})

    @property
    def name(self) -> str:
        """The table's directory under the root."""
        return self._name

    @property
    def schema(self) -> pa.Schema:
        """The columns of the latest version. Each use looks anew."""
        return decode_schema(self._action("describe")["schema"])

    @property
    def version(self) -> int:
        """The number of the latest version. Each use looks anew."""
        return int(self._action("describe", columns=[])["version"])

    @property
    def fragment_count(self) -> int:
        """How many fragments the latest version has. Each use looks anew."""
        return int(self._action("describe", columns=[])["fragments"])

    def _query(self, columns: Sequence[str] | None, where: str | None, version: Version) -> Request:
        if not isinstance(where, str | None):
            raise InvalidInputError(
                f"where takes SQL, such as 'id > 3', not this {type(where).__name__}. "
                "For a filter of pyarrow or Polars, use table.dataset() or table.to_polars()."
            )
        return {**self._table, "columns": optional_names(columns), "where": where, **version_fields(version)}

    def _number(self, version: Version) -> int | None:
        """For the calls that the service takes only with a version's number."""
        if not isinstance(version, str | datetime):
            return version
        return int(self._action("describe", columns=[], **version_fields(version))["version"])

    def _retry_key(self, key: str | None) -> str:
        """Under a key that the service has made, a change that changes nothing makes no version."""
        return str(self._channel.action("key", {})["key"]) if key is None else key

    def _change(self, kind: type[T], action: str, key: str | None = None, **fields: Any) -> T:
        """Makes a change once, however often its call has to be tried."""
        return keyed(kind, self._action(action, key=self._retry_key(key), **fields), key)


def version_fields(version: Version) -> Request:
    if not isinstance(version, datetime):
        return {"tag" if isinstance(version, str) else "version": version}
    if version.utcoffset() is None:
        raise InvalidInputError(f"The time {version} could be in any zone. Give it a tzinfo, such as timezone.utc.")
    return {"as_of_millis": (version - EPOCH) // timedelta(milliseconds=1)}


def keyed(kind: type[T], reply: Request, key: str | None) -> T:
    """If the caller gave no key, what the service takes for a repeat is this call's own retry."""
    return report(kind, reply, repeated=key is not None and reply.get("repeated", False))


def optional_names(columns: Sequence[str] | None) -> list[str] | None:
    return None if columns is None else names(columns)
