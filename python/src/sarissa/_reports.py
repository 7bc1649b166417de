"""The results of a table's methods."""

import re
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from typing import Any, TypeVar

import pyarrow as pa

from ._channel import Request
from ._errors import InvalidInputError

T = TypeVar("T")

_UNITS = {"ms": "milliseconds", "s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@dataclass(frozen=True)
class MergeReport:
    """What `Table.merge` did.

    Attributes:
        version: The version that holds it, or the latest if there was nothing to change.
        updated: The table's rows in which a cell was written.
        inserted: The given rows that were appended.
        deleted: The table's rows that were deleted.
        unchanged: The table's rows that matched, and stayed as they were.
        unmatched: The given rows that matched none, and were left out.
        stale_cells: The cells of computed columns that it made stale.
        repeated: Whether the merge had been made under its `key` before. The counts are then those of that time.
    """

    version: int
    updated: int
    inserted: int
    deleted: int
    unchanged: int
    unmatched: int
    stale_cells: int
    repeated: bool


@dataclass(frozen=True)
class TakenBack:
    """What a restore of a whole table took back.

    Attributes:
        undo_version: The version that it replaced. Restoring that undoes it.
        rows_before: The rows of that version.
        rows_after: The rows that the restore left.
        columns_removed: Those that the restored version lacks.
        columns_brought_back: Those that had been dropped since.
        columns_renamed: The name that each has again, by the name that it had got.
        columns_rewritten: Those in which it took back an update or a backfill.
    """

    undo_version: int
    rows_before: int
    rows_after: int
    columns_removed: list[str]
    columns_brought_back: list[str]
    columns_renamed: dict[str, str]
    columns_rewritten: list[str]


@dataclass(frozen=True)
class RestoreReport:
    """What `Table.restore` did.

    Attributes:
        version: The version that holds it, or the latest if there was nothing to change.
        rows: The rows that it restored.
        stale_cells: The cells of computed columns that a restore of their inputs made stale.
        repeated: Whether the restore had been made under its `key` before.
        took_back: None for a restore of columns, or if a cleanup has expired the version that it replaced.
    """

    version: int
    rows: int
    stale_cells: int
    repeated: bool
    took_back: TakenBack | None


@dataclass(frozen=True)
class Holder:
    """Something that keeps data which the table no longer shows.

    Attributes:
        kind: "tag", "job" or "export". A purge also knows "versions", "uncommitted_files", "import", "stale_cells"
            and "bucket_versions".
        name: The tag, job, location or column. It is empty if there is only one of the kind.
        bytes: The size of the data files that it keeps. Two holders may keep the same files.
        advice: What it is, and how to let go of it.
    """

    kind: str
    name: str
    bytes: int
    advice: str


@dataclass(frozen=True)
class CleanupReport:
    """What `Table.cleanup` deleted, or would delete.

    Attributes:
        oldest_version: The oldest version that is retained without a tag or job.
        versions_removed: The versions that can no longer be read.
        files_removed: The data and metadata files.
        bytes_freed: Their size.
        held_by: Each tag, open job and export that keeps an expired version or files of its own, largest first.
    """

    oldest_version: int
    versions_removed: int
    files_removed: int
    bytes_freed: int
    held_by: list[Holder]


@dataclass(frozen=True)
class PurgeReport:
    """What `Table.purge` did, or would do.

    Attributes:
        version: The latest version when it ended.
        files_rewritten: The data files whose live values were copied to new ones.
        bytes_rewritten: Their size.
        bytes_freed: The size of the files that were deleted.
        complete: Whether all that was deleted, overwritten or dropped before the purge began is gone.
        held_by: All that may still hold some of it.
    """

    version: int
    files_rewritten: int
    bytes_rewritten: int
    bytes_freed: int
    complete: bool
    held_by: list[Holder]


@dataclass(frozen=True)
class CompactionReport:
    """What one call of `Table.compact` did.

    Attributes:
        version: The table's version afterwards.
        fragments_removed: The fragments that it replaced.
        fragments_added: The fragments that it wrote in their place.
        tasks: The groups of fragments that it rewrote, and the fragments in which it folded patches.
    """

    version: int
    fragments_removed: int
    fragments_added: int
    tasks: int


@dataclass(frozen=True)
class ScanPlan:
    """What a scan would read, from `Table.explain`. Each fragment is either scanned or skipped for one reason.

    Attributes:
        version: The version that it would read.
        fragments_total: All of its fragments.
        fragments_skipped_by_summaries: Those whose entries need not even be read, as a whole subtree cannot match.
        fragments_skipped_by_bounds: Those that the bounds of their files exclude.
        fragments_skipped_by_indexes: Those of which indexes exclude every row.
        fragments_scanned: The others.
        rows_total: All of its rows.
        rows_skipped_by_indexes: Those that indexes exclude, in skipped and scanned fragments alike.
        rows_scanned: Those on which the filter would be evaluated.
    """

    version: int
    fragments_total: int
    fragments_skipped_by_summaries: int
    fragments_skipped_by_bounds: int
    fragments_skipped_by_indexes: int
    fragments_scanned: int
    rows_total: int
    rows_skipped_by_indexes: int
    rows_scanned: int


@dataclass(frozen=True)
class VerifyReport:
    """What `Table.verify` checked and found.

    Attributes:
        ok: Whether nothing was found wrong.
        versions: The versions that were checked.
        files: The files that were read.
        bytes: Their size.
        problems: A sentence for each of the first 1,000 faults, naming its file.
    """

    ok: bool
    versions: int
    files: int
    bytes: int
    problems: list[str]


@dataclass(frozen=True)
class ChecksumReport:
    """What one call of `Table.checksum` did.

    Attributes:
        version: A version in which every file that it met has block checksums.
        files: The data files that it read.
        bytes: Their size.
    """

    version: int
    files: int
    bytes: int


@dataclass(frozen=True)
class ExportReport:
    """What `Table.export` wrote.

    Attributes:
        version: The version of the table that was exported.
        lance_version: The version that it is in the dataset.
        rows: Its rows.
        files_written: The data files that were written into the dataset. The rest stay where they are.
        bytes_written: Their size.
        pin: The tag that keeps the version from cleanup, or None after a copy.
    """

    version: int
    lance_version: int
    rows: int
    files_written: int
    bytes_written: int
    pin: str | None


@dataclass(frozen=True)
class TableInfo:
    """One version of a table, from `Table.info`.

    Attributes:
        version: Its number.
        time: When it was committed.
        rows: Its rows.
        fragments: Its fragments.
        schema: Its columns.
        cluster_by: The columns of which each fragment holds one value.
        indexes: The types of index that a column has, for each that has any.
    """

    version: int
    time: datetime
    rows: int
    fragments: int
    schema: pa.Schema
    cluster_by: list[str]
    indexes: dict[str, list[str]]


def report(kind: type[T], reply: Request, **given: Any) -> T:
    """A dataclass from the fields of a reply, which may have more."""
    known = {**reply, **given}
    return kind(**{field.name: known[field.name] for field in fields(kind)})  # type: ignore[arg-type]


def with_holders(kind: type[T], reply: Request) -> T:
    return report(kind, reply, held_by=[report(Holder, holder) for holder in reply["held_by"]])


def age_millis(age: timedelta | str | int | None) -> int | None:
    """A bare number is refused, since seconds that were meant as days would expire a table's history."""
    if age is None:
        return None
    if isinstance(age, timedelta):
        return age // timedelta(milliseconds=1)
    if isinstance(age, str) and (match := re.fullmatch(r"(\d{1,9})(ms|s|m|h|d|w)", age)):
        return int(match[1]) * (timedelta(**{_UNITS[match[2]]: 1}) // timedelta(milliseconds=1))
    if age == 0 and not isinstance(age, bool):
        return 0
    raise InvalidInputError(f"older_than takes a timedelta, or a duration such as '7d' or '0s', but is {age!r}.")
