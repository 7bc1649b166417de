"""A version of a table as a Ray dataset. The driver plans, and each task reads its own parts."""

import functools
import inspect
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import ray.data
from ray.data.block import BlockAccessor, BlockMetadata

from ._channel import Request
from ._errors import InvalidInputError
from ._pinned import PinnedScan
from ._streams import empty


def dataset(scan: PinnedScan, options: dict[str, Any]) -> Any:
    source = SarissaDatasource(scan, {name: name for name in scan.schema.names}, None)
    # Ray would otherwise cut even the smallest table into hundreds of blocks.
    return ray.data.read_datasource(source, **{"override_num_blocks": max(1, len(source.tickets)), **options})


class SarissaDatasource(ray.data.Datasource):  # type: ignore[misc]
    """Ray drops the operators that it pushes down, so this applies all of them, renames too.

    Args:
        outputs: By column of the table, its name in the dataset.
        predicate: An expression of Ray's, on the table's own names.
    """

    def __init__(self, scan: PinnedScan, outputs: dict[str, str], predicate: Any) -> None:
        super().__init__()
        self._scan = scan
        self._outputs = outputs
        self._predicate = predicate

    def supports_projection_pushdown(self) -> bool:
        """Ray 2.52 takes `with_column("copy", col("a"))` for a mere selection, and would lose the copy.

        It does not pass the projection that it asks about, so that is found in its frames. Otherwise the answer is no.
        """
        frame = inspect.currentframe()
        for _ in range(3):
            frame = frame and frame.f_back
            for value in list(frame.f_locals.values()) if frame else ():
                if type(value).__name__ == "Project" and hasattr(value, "exprs"):
                    from . import _ray_filters

                    return not _ray_filters.copies_a_column(value.exprs)
        return False

    def get_projection_map(self) -> dict[str, str]:
        return dict(self._outputs)

    def get_column_renames(self) -> dict[str, str] | None:
        return {column: name for column, name in self._outputs.items() if column != name} or None

    def apply_projection(self, projection_map: dict[str, str] | None) -> "SarissaDatasource":
        if projection_map is None:
            return self
        columns = {name: column for column, name in self._outputs.items()}
        if missing := [name for name in projection_map if name not in columns]:
            raise InvalidInputError(f"The dataset has no column '{missing[0]}'. It has {list(columns)}.")
        return SarissaDatasource(
            self._scan, {columns[old]: new for old, new in projection_map.items()}, self._predicate
        )

    def supports_predicate_pushdown(self) -> bool:
        return True

    def get_current_predicate(self) -> Any:
        return self._predicate

    def apply_predicate(self, predicate_expr: Any) -> "SarissaDatasource":
        both = predicate_expr if self._predicate is None else self._predicate & predicate_expr
        return SarissaDatasource(self._scan, self._outputs, both)

    @functools.cached_property
    def tickets(self) -> list[Request]:
        names, where = set(self._outputs), None
        if self._predicate is not None:
            from . import _ray_filters

            tested = _ray_filters.columns(self._predicate)
            names.update(self._scan.schema.names if tested is None else tested)
            where = _ray_filters.condition(self._predicate, self._scan.filterable).sql
        # A block with no columns loses its rows.
        return self._scan.plan(self._scan.among(names) or self._scan.schema.names[:1], where)

    def estimate_inmemory_data_size(self) -> None:
        return None

    def get_read_tasks(self, parallelism: int, per_task_row_limit: int | None = None, **_: Any) -> list[Any]:
        """There is always one, so that an empty dataset has its columns."""
        tickets = self.tickets
        count = max(1, min(parallelism, len(tickets)))
        schema = _shaped(pa.table(empty(self._scan.schema)), self._outputs).schema
        unknown = {"num_rows": None, "size_bytes": None, "input_files": None, "exec_stats": None}
        # Ray has moved the schema from a block's metadata to its task.
        in_metadata = "schema" in BlockMetadata.__dataclass_fields__
        metadata = BlockMetadata(**unknown, **({"schema": schema} if in_metadata else {}))
        options = {} if in_metadata else {"schema": schema}
        options |= {} if per_task_row_limit is None else {"per_task_row_limit": per_task_row_limit}
        shares = [tickets[len(tickets) * i // count : len(tickets) * (i + 1) // count] for i in range(count)]
        return [ray.data.ReadTask(self._reader(share), metadata, **options) for share in shares]

    def _reader(self, tickets: list[Request]) -> Any:
        """It holds only its own tickets, since it is sent to a worker."""
        scan, outputs, predicate = self._scan, self._outputs, self._predicate

        def read() -> Iterator[pa.Table]:
            is_empty = True
            for ticket in tickets:
                for batch in scan.channel.get(ticket)[1]:
                    rows = pa.Table.from_batches([batch])
                    rows = rows if predicate is None else BlockAccessor.for_block(rows).filter(predicate)
                    if rows.num_rows:
                        is_empty = False
                        yield _shaped(rows, outputs)
            if is_empty:
                yield _shaped(pa.table(empty(scan.schema)), outputs)

        return read


def _shaped(rows: pa.Table, outputs: dict[str, str]) -> pa.Table:
    if not outputs:
        return rows.select([0])
    selected = rows.select(list(outputs))
    return selected if list(outputs) == list(outputs.values()) else selected.rename_columns(list(outputs.values()))
