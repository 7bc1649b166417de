"""A table's methods that hand it to other libraries, each of which is imported only when it is used."""

import sys
from collections.abc import Sequence
from typing import Any

from ._channel import Channel, Request
from ._errors import InvalidInputError
from ._handle import Handle, Version
from ._pinned import PinnedScan


class Integrations(Handle):
    def dataset(
        self, columns: Sequence[str] | None = None, *, where: str | None = None, version: Version = None
    ) -> Any:
        """One version as a `pyarrow.dataset.Dataset`, which DuckDB and pyarrow can query many times.

        Each query reads only the columns and rows that it needs. The arguments are those of `scan`.
        """
        from ._dataset import TableDataset

        return TableDataset(PinnedScan.of(self._channel, self._query(columns, where, version)))

    def to_polars(
        self, columns: Sequence[str] | None = None, *, where: str | None = None, version: Version = None
    ) -> Any:
        """One version as a `polars.LazyFrame`, which pushes down columns, filters and limits.

        The arguments are those of `scan`.
        """
        from ._polars import lazy_frame

        return lazy_frame(PinnedScan.of(self._channel, self._query(columns, where, version)))

    def to_ray(
        self, columns: Sequence[str] | None = None, *, where: str | None = None, version: Version = None, **options: Any
    ) -> Any:
        """One version as a `ray.data.Dataset`, whose tasks read it themselves. It pushes down columns and filters.

        `options` go to `ray.data.read_datasource`. The other arguments are those of `scan`.
        """
        from ._ray_source import dataset

        return dataset(PinnedScan.of(self._channel, self._query(columns, where, version)), options)


def is_ray_dataset(data: Any) -> bool:
    return isinstance(data, getattr(sys.modules.get("ray.data"), "Dataset", ()))


def write_on_ray(channel: Channel, request: Request, data: Any) -> Request:
    if request["op"] == "merge":
        raise InvalidInputError(
            "A merge cannot run on Ray. Give it the dataset's iter_batches(batch_format='pyarrow')."
        )
    from ._ray_sink import write

    return write(channel, request, data)
