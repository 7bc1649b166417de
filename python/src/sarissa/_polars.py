"""A version of a table as a Polars LazyFrame."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from . import _polars_filters
from ._pinned import PinnedScan
from ._streams import empty


def lazy_frame(scan: PinnedScan) -> Any:
    schema = pl.from_arrow(empty(scan.schema)).schema

    def read(columns: list[str] | None, predicate: Any, limit: int | None, _batch_rows: int | None) -> Iterator[Any]:
        outputs = scan.schema.names if columns is None else columns
        tested = [] if predicate is None else predicate.meta.root_names()
        # Polars gives both only for `head(n).filter(...)`, so the limit counts the rows before the predicate.
        is_pushed = predicate is not None and limit is None
        where = _polars_filters.condition(predicate, scan.filterable).sql if is_pushed else None
        # A frame with no columns has no rows.
        for batch in scan.batches(scan.among([*outputs, *tested]) or scan.schema.names[:1], where, limit):
            frame = pl.from_arrow(batch, rechunk=False)
            frame = frame if predicate is None else frame.filter(predicate)
            # `select` would take a name such as `*` or `^a$` for a pattern.
            yield pl.DataFrame([frame.get_column(name) for name in outputs]) if outputs else frame

    return register_io_source(read, schema=schema)
