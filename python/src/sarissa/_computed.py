"""What a table knows of its computed columns."""

from dataclasses import dataclass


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
