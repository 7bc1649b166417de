"""A version of a table as a pyarrow dataset, which is also how DuckDB reads it."""

from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.fs

from . import _arrow_filters
from ._duckdb_filters import DuckDbFilter
from ._errors import InvalidInputError, UnsupportedFeatureError
from ._pinned import PinnedScan
from ._streams import empty

_ADVICE = "Only its own methods can read a Sarissa dataset. Give this call its scanner().to_reader() or its to_table()"


class _ByCaller:
    """The method `scanner`, which knows whose rules its filter follows.

    DuckDB's filters look like anyone's. But it takes this method from the class, as in
    `type(dataset).scanner(dataset, …)`, and others take it from the dataset.
    """

    def __get__(self, dataset: "TableDataset | None", owner: "type[TableDataset]") -> Callable[..., "TableScanner"]:
        return owner._duckdb_scanner if dataset is None else dataset._scanner


class TableDataset(ds.FileSystemDataset):  # type: ignore[misc]
    """Arrow's C++ cannot call a dataset that is written in Python, and some of pyarrow goes straight to C++.

    What it finds there is one file that cannot exist, and whose name says what to do. With no dataset there it would
    crash, and with an empty one it would return no rows.
    """

    def __init__(self, scan: PinnedScan, filter: Any = None) -> None:
        form, files = ds.IpcFileFormat(), pyarrow.fs.LocalFileSystem()
        super().__init__([form.make_fragment(f"/dev/null/{_ADVICE}", files)], scan.schema, form, files)
        self._scan = scan
        self._filter = filter

    def __reduce__(self) -> tuple[Any, ...]:
        return TableDataset, (self._scan, self._filter)

    def __repr__(self) -> str:
        return f"TableDataset({self._scan.query['table']!r}, version={self._scan.query['version']})"

    def _and(self, filter: Any) -> Any:
        if filter is not None and not isinstance(filter, ds.Expression):
            raise InvalidInputError("A filter must be a pyarrow expression. Give SQL to table.dataset(where=...).")
        return self._filter if filter is None else filter if self._filter is None else self._filter & filter

    def filter(self, expression: Any) -> "TableDataset":
        return TableDataset(self._scan, self._and(expression))

    scanner = _ByCaller()

    def _duckdb_scanner(self, columns: Any = None, filter: Any = None, *others: Any, **tuning: Any) -> "TableScanner":
        if filter is None:
            return self._scanner(columns, None, *others, **tuning)
        meant = DuckDbFilter(filter, map(self.schema.field, columns or self.schema.names))
        scanner = self._scanner(columns, meant.expression, *others, **tuning)
        scanner._check = meant.check
        return scanner

    def _scanner(
        self, columns: Any = None, filter: Any = None, batch_size: int | None = None, *_: Any, **tuning: Any
    ) -> "TableScanner":
        """pyarrow's options for threads and reading ahead have no effect."""
        ds.dataset(pa.table({})).scanner(**tuning)  # It refuses a misspelt `filter`.
        return TableScanner(self._scan, columns, self._and(filter), batch_size)

    def to_batches(self, *arguments: Any, **options: Any) -> Iterator[pa.RecordBatch]:
        return self.scanner(*arguments, **options).to_batches()

    def to_table(self, *arguments: Any, **options: Any) -> pa.Table:
        return self.scanner(*arguments, **options).to_table()

    def head(self, num_rows: int, *arguments: Any, **options: Any) -> pa.Table:
        return self.scanner(*arguments, **options).head(num_rows)

    def take(self, indices: Any, *arguments: Any, **options: Any) -> pa.Table:
        return self.scanner(*arguments, **options).take(indices)

    def count_rows(self, *arguments: Any, **options: Any) -> int:
        return self.scanner([], *arguments, **options).count_rows()

    def sort_by(self, *arguments: Any, **options: Any) -> Any:
        return _in_memory(self).sort_by(*arguments, **options)

    def join(self, right_dataset: Any, *arguments: Any, **options: Any) -> Any:
        return _in_memory(self).join(_in_memory(right_dataset), *arguments, **options)

    def join_asof(self, right_dataset: Any, *arguments: Any, **options: Any) -> Any:
        return _in_memory(self).join_asof(_in_memory(right_dataset), *arguments, **options)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise UnsupportedFeatureError(f"{_ADVICE}. To share out a scan, use table.plan().")

    get_fragments = replace_schema = _refuse
    files = property(_refuse)


def _in_memory(dataset: Any) -> Any:
    return ds.dataset(dataset.to_table()) if isinstance(dataset, TableDataset) else dataset


class TableScanner:
    """Has the methods of pyarrow's `Scanner`, and can be run many times. As a subclass it would crash Arrow's C++."""

    def __init__(self, scan: PinnedScan, columns: Any, filter: Any, batch_size: int | None) -> None:
        self._scan = scan
        self._filter = filter
        self._options = {"columns": columns, "filter": filter, "use_threads": False}
        self._options |= {} if batch_size is None else {"batch_size": batch_size}
        self.dataset_schema = scan.schema
        self.projected_schema = ds.InMemoryDataset([], scan.schema).scanner(**self._options).projected_schema
        self._where = None if filter is None else _arrow_filters.condition(filter, scan.filterable).sql
        self._read = _columns_read(scan, columns, filter)
        self._check: Callable[[pa.Table], None] = lambda kept: None

    def _apply(self, rows: pa.RecordBatch | pa.Table) -> pa.Table:
        kept = ds.InMemoryDataset(rows).to_table(**self._options)
        self._check(kept)
        return kept

    def _batches(self, limit: int | None = None) -> Iterator[pa.RecordBatch]:
        for batch in self._scan.batches(self._read, self._where, limit):
            yield from self._apply(batch).to_batches()

    def to_batches(self) -> Iterator[pa.RecordBatch]:
        return self._batches()

    def to_reader(self) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(self.projected_schema, self._batches())

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self.to_reader().__arrow_c_stream__(requested_schema)

    def to_table(self) -> pa.Table:
        return pa.Table.from_batches(self._batches(), self.projected_schema)

    def head(self, num_rows: int) -> pa.Table:
        found, missing = [], num_rows
        for batch in self._batches(num_rows if self._filter is None else None):
            found.append(batch.slice(0, min(missing, batch.num_rows)))
            if (missing := missing - batch.num_rows) <= 0:
                break
        return pa.Table.from_batches(found, self.projected_schema)

    def take(self, indices: Any) -> pa.Table:
        positions = (indices if isinstance(indices, pa.Array | pa.ChunkedArray) else pa.array(indices)).to_pylist()
        if not positions:
            return pa.table(empty(self.projected_schema))
        if self._filter is None:
            return self._apply(self._scan.take(self._read, positions))
        return self.head(max(positions) + 1).take(positions)

    def count_rows(self) -> int:
        return self._scan.count() if self._filter is None else sum(batch.num_rows for batch in self._batches())


def _columns_read(scan: PinnedScan, columns: Any, filter: Any) -> list[str]:
    """All of them, if an expression does not tell which it needs."""
    everything = set(scan.schema.names)
    names: set[str] = set()
    outputs = everything if columns is None else columns.values() if isinstance(columns, dict) else columns
    for item in [*outputs, *([] if filter is None else [filter])]:
        found = _arrow_filters.columns(item) if isinstance(item, ds.Expression) else {item}
        names |= everything if found is None or not found <= everything else found
    return scan.among(names)
