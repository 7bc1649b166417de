"""Tables."""

from datetime import timedelta

from . import _html
from ._channel import decode_schema
from ._computing import Computing
from ._handle import EPOCH, Version, version_fields
from ._history import History
from ._integrations import Integrations
from ._maintenance import Maintenance
from ._reading import Reading
from ._reports import TableInfo, report
from ._writing import Writing

_COLUMNS_SHOWN_MAX = 200


class Table(Reading, Writing, Computing, History, Maintenance, Integrations):
    """A handle on one table, from `Connection.table`, `create_table` or `import_table`.

    It holds no version, so each call sees the latest unless it is told otherwise. Once the table is dropped, each call
    raises `NotFoundError`, even if another table has taken its name.
    """

    def info(self, *, version: Version = None) -> TableInfo:
        """Describes a version, by default the latest. It costs the same whatever the table's size."""
        reply = self._action("info", **version_fields(version))
        time = EPOCH + timedelta(milliseconds=reply["time_millis"])
        return report(TableInfo, reply, time=time, schema=decode_schema(reply["schema"]))

    def _repr_html_(self) -> str:
        """It reads no rows, since one may take gigabytes."""
        info = self.info()
        inputs = {column["name"]: column["inputs"] for column in self._action("computed")["columns"]}
        rows = [
            [
                field.name,
                f"{field.type}{'' if field.nullable else ' not null'}",
                ", ".join(inputs.get(field.name, ())),
                ", ".join(info.indexes.get(field.name, ())),
            ]
            for field in list(info.schema)[:_COLUMNS_SHOWN_MAX]
        ]
        size = f"{_counted(info.rows, 'row')} in {_counted(info.fragments, 'fragment')}"
        summary = f"{self.name}, version {info.version}: {size}"
        more = len(info.schema) - len(rows)
        return (
            _html.paragraph(summary)
            + _html.table(["column", "type", "computed from", "indexes"], rows)
            + (_html.paragraph(f"And {_counted(more, 'more column')}.") if more else "")
        )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
