"""A table's methods that change its rows and columns."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import pyarrow as pa

from . import _rows
from ._channel import Request, encode_schema
from ._errors import InvalidInputError
from ._handle import Handle, keyed
from ._integrations import is_ray_dataset, write_on_ray
from ._job import Commit, names
from ._progress import counted, waiting
from ._reports import MergeReport


class Writing(Handle):
    def _put(self, request: Request, data: Any) -> Request:
        if is_ray_dataset(data):
            return write_on_ray(self._channel, {**request, **self._table}, data)
        adds, fills = bool(request.get("add_columns")), request["op"] != "merge"
        with waiting(self.name):
            schema, batches = _rows.source(data, lambda: self.schema, adds_columns=adds, fills_gaps=fills)
        with counted(self.name, batches) as shown:
            return self._channel.put({**request, **self._table}, schema, shown)

    def append(self, data: Any, *, key: str | None = None, rows_per_fragment: int | None = None) -> Commit:
        """Adds rows, all or none. Columns match by name, and nullable ones may be left out.

        Args:
            data: An Arrow table, batch, reader or dataset, a data frame, a Hugging Face dataset, a dict of columns, a
                list of dicts, or a generator of those. Rows that are in memory are sent again if a server goes away,
                and are still added only once. The others are streamed. A Ray dataset is written by its own tasks.
            key: A repeat with the same key, from any process, changes nothing.
            rows_per_fragment: The most rows in a fragment. By default, 1,048,576.
        """
        request = {"op": "append", "rows_per_fragment": rows_per_fragment, "key": self._retry_key(key)}
        return keyed(Commit, self._put(request, data), key)

    def overwrite(self, data: Any, *, key: str | None = None, rows_per_fragment: int | None = None) -> Commit:
        """Replaces all rows, and keeps the columns and the history. The arguments are those of `append`."""
        request = {"op": "overwrite", "rows_per_fragment": rows_per_fragment, "key": self._retry_key(key)}
        return keyed(Commit, self._put(request, data), key)

    def update(self, values: Mapping[str, str], where: str | None = None, *, key: str | None = None) -> Commit:
        """Assigns columns in the rows that match an SQL predicate, or in all. Only those cells are written.

        Args:
            values: By column, a DuckDB expression over the row, such as `{"lang": "'de'", "views": "views + 1"}`.
            where: The rows to change.
            key: A repeat with the same key, from any process, changes nothing.
        """
        if not isinstance(values, Mapping) or not all(isinstance(text, str) for text in [*values, *values.values()]):
            raise InvalidInputError("Give each column an SQL expression, as in update({'views': '0'}, where='id = 7').")
        return self._change(Commit, "update", key, set=dict(values), where=where)

    def delete(self, where: str, *, key: str | None = None) -> Commit:
        """Deletes the rows that match an SQL predicate. A repeat with the same `key` changes nothing."""
        return self._change(Commit, "delete", key, where=where)

    def merge(
        self,
        data: Any,
        on: str | Sequence[str],
        *,
        when_matched: Literal["update", "delete", "ignore"] = "update",
        when_not_matched: Literal["insert", "ignore"] | None = None,
        add_columns: bool = False,
        key: str | None = None,
        rows_per_fragment: int | None = None,
    ) -> MergeReport:
        """Joins rows to the table by key, and updates, deletes or inserts them, all or none.

        Only cells that differ are written. A null overwrites a value, except in a computed column.

        Args:
            data: Rows as `append` takes them, with the key columns and any others. In a list of dicts, a column of the
                table that is to be updated must be in all or in none.
            on: The key columns, or `_rowid`. In `data`, no key may be null or come twice.
            when_matched: What happens to each row of the table that has a given key.
            when_not_matched: What happens to a given row whose key the table lacks. By default it is inserted, but
                ignored with "delete", `add_columns` or `_rowid`.
            add_columns: Whether to add the columns that the table lacks, rather than refuse them.
            key: A repeat with the same key, from any process, changes nothing and gives the first one's counts.
            rows_per_fragment: The most rows in a fragment of inserted rows. By default, 1,048,576.
        """
        if when_matched == "update":
            _rows.check_no_gaps(data, lambda: self.schema)
        request = {
            "op": "merge",
            "on": names(on),
            "when_matched": when_matched,
            "when_not_matched": when_not_matched,
            "add_columns": add_columns,
            "rows_per_fragment": rows_per_fragment,
            "key": self._retry_key(key),
        }
        return keyed(MergeReport, self._put(request, data), key)

    def add_column(self, name: str | pa.Field, type: pa.DataType | None = None, *, key: str | None = None) -> Commit:
        """Adds a column that reads as null, from a name and a type or from a field. No data is written."""
        if not (
            isinstance(type, pa.DataType) if isinstance(name, str) else isinstance(name, pa.Field) and type is None
        ):
            raise InvalidInputError("Give a name and a type, as in add_column('score', pyarrow.float32()), or a field.")
        field = pa.field(name, type) if isinstance(name, str) else name
        return self._change(Commit, "column.add", key, schema=encode_schema(pa.schema([field])))

    def rename_column(self, name: str, new_name: str, *, key: str | None = None) -> Commit:
        """Renames a column. Files, running jobs and the columns that are computed from it are not affected."""
        return self._change(Commit, "column.rename", key, column=name, name=new_name)

    def drop_column(self, name: str, *, key: str | None = None) -> Commit:
        """Drops a column. Earlier versions keep it, until `cleanup` or `purge`."""
        return self._change(Commit, "column.drop", key, column=name)
