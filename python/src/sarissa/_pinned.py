"""A scan of one version, which other libraries narrow and run as often as they like."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa

from ._channel import Batches, Channel, Request, decode_schema


@dataclass(frozen=True)
class PinnedScan:
    """It names its table by id too, so it never reads another of the same name. It can be pickled.

    Attributes:
        filterable: The columns that a condition can name as they are, which a selected `meta.lang` is not.
    """

    channel: Channel
    query: Request
    schema: pa.Schema
    filterable: pa.Schema

    @staticmethod
    def of(channel: Channel, query: Request) -> "PinnedScan":
        reply = channel.action("describe", query)
        pinned = {name: query[name] for name in ("table", "where")} | {n: reply[n] for n in ("table_id", "version")}
        schema = stored = decode_schema(reply["schema"])
        if query["columns"] is not None and any("." in name for name in schema.names):
            stored = decode_schema(channel.action("describe", pinned)["schema"])
        names = set(stored.names)
        return PinnedScan(channel, pinned, schema, pa.schema([field for field in schema if field.name in names]))

    def among(self, names: Iterable[str]) -> list[str]:
        """The scan's columns that have these names, in its own order."""
        wanted = set(names)
        return [name for name in self.schema.names if name in wanted]

    def _request(self, columns: Sequence[str], where: str | None) -> Request:
        own = self.query["where"]
        # The user's condition has been parsed alone, so it stays within its parentheses. It may end in a comment.
        both = f"({own}\n) AND ({where})" if own and where else where or own
        return {**self.query, "columns": list(columns), "where": both}

    def batches(self, columns: Sequence[str], where: str | None = None, limit: int | None = None) -> Batches:
        """Nothing is read before the first batch is asked for."""
        yield from self.channel.get({**self._request(columns, where), "limit": limit})[1]

    def count(self) -> int:
        return int(self.channel.action("count", self._request([], None))["rows"])

    def take(self, columns: Sequence[str], positions: list[int]) -> pa.Table:
        return self.channel.read_all({**self._request(columns, None), "op": "take", "positions": positions})

    def plan(self, columns: Sequence[str], where: str | None) -> list[Request]:
        return list(self.channel.action("plan", self._request(columns, where))["tickets"])
