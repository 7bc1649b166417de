"""What a table knows of its computed columns."""

from dataclasses import dataclass

from . import _html

_STATE_COLOURS = {
    "fresh": "#2e9e5b",
    "stale": "#e0a526",
    "missing": "#9aa0a6",
    "waiting": "#4c8bf5",
    "failed": "#d93025",
    "excluded": "#dadce0",
}


@dataclass(frozen=True)
class ColumnStatus:
    """A computed column's definition, and its cells by their state. Each row counts once.

    Attributes:
        inputs: The columns that its function reads.
        function_version: "1", until a backfill gives another.
        description: That of its backfill, or its SQL.
        fresh: Computed by the current function from the current inputs, or written by a user since those changed.
        missing: Never written, or appended as null.
        stale: With a value from before an input or the function changed.
        waiting: With a computed input that is itself waiting, missing, stale or failed.
        failed: The function raised there. `Table.errors` tells why.
        excluded: With no value, and left out by the filter.
        where: The filter of its last backfill.
        dropped_inputs: With any of these, the values stay and can no longer be refreshed.
    """

    inputs: list[str]
    function_version: str
    description: str
    fresh: int
    missing: int
    stale: int
    waiting: int
    failed: int
    excluded: int
    where: str | None
    dropped_inputs: list[str]


class Status(dict[str, ColumnStatus]):
    """A dict that a notebook shows as a table."""

    def _repr_html_(self) -> str:
        if not self:
            return _html.paragraph("The table has no computed column.")
        rows = []
        for name, column in self.items():
            counts = {state: getattr(column, state) for state in _STATE_COLOURS}
            bar = _html.bar((_STATE_COLOURS[state], count) for state, count in counts.items())
            rows.append([name, ", ".join(column.inputs), column.function_version, bar, *counts.values()])
        return _html.table(["column", "inputs", "version", "", *_STATE_COLOURS], rows)
