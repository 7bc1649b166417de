"""A table's methods that keep it fast and sound, and change none of its values."""

import os
import warnings
from collections.abc import Sequence
from typing import Literal

from ._errors import CorruptTableError, printable, summary
from ._handle import Handle, Version, optional_names, version_fields
from ._job import Commit
from ._progress import waiting
from ._reports import ChecksumReport, CompactionReport, ExportReport, VerifyReport, report

IndexType = Literal["zonemap", "bloom"]


class Maintenance(Handle):
    def compact(
        self,
        *,
        target_rows: int | None = None,
        target_bytes: int | None = None,
        max_source_fragments: int | None = None,
        max_source_rows: int | None = None,
        max_source_bytes: int | None = None,
        min_deleted_share: float | None = None,
        fold_columns: Sequence[str] | None = None,
        tasks_per_commit: int | None = None,
        threads: int | None = None,
        dry_run: bool = False,
    ) -> CompactionReport:
        """Merges small fragments, frees the space of deleted rows and dropped columns, and folds patches.

        Running jobs lose nothing. A long run commits its finished work once a minute.

        Args:
            target_rows: The most rows in a new fragment. By default, 1,048,576.
            target_bytes: The most bytes in a new fragment. By default, 4 GiB.
            max_source_fragments: The most fragments to rewrite.
            max_source_rows: The most rows to rewrite.
            max_source_bytes: The most bytes to rewrite.
            min_deleted_share: Rewrites a large fragment only once this share of its rows is deleted.
            fold_columns: Folds the patches of these columns alone. No row moves, and no other column is rewritten.
            tasks_per_commit: Commits after every so many tasks too.
            threads: How many tasks run at once. By default, one for each processor.
            dry_run: Reports what it would do, and changes nothing.
        """
        with waiting(f"Compacting {self.name}"):
            reply = self._action(
                "compact",
                target_rows=target_rows,
                target_bytes=target_bytes,
                max_source_fragments=max_source_fragments,
                max_source_rows=max_source_rows,
                max_source_bytes=max_source_bytes,
                min_deleted_share=min_deleted_share,
                fold_columns=optional_names(fold_columns),
                tasks_per_commit=tasks_per_commit,
                threads=threads,
                dry_run=dry_run,
            )
        return report(CompactionReport, reply)

    def create_index(self, column: str, type: IndexType) -> Commit:
        """Declares an index, which every new file then gets, and builds it for the others. A second call resumes it.

        A "zonemap" serves any comparison where near rows have near values. A "bloom" filter serves = and IN.
        """
        with waiting(f"Indexing {column}"):
            return report(Commit, self._action("index.create", column=column, type=type))

    def drop_index(self, column: str, type: IndexType) -> Commit:
        """Drops an index. Cleanup deletes its files once no retained version has it."""
        return report(Commit, self._action("index.drop", column=column, type=type))

    def verify(self) -> VerifyReport:
        """Reads every retained file, and checks every structure and checksum.

        Raises:
            CorruptTableError: If it finds damage. The error's `report` lists it.
        """
        with waiting(f"Verifying {self.name}"):
            found = report(VerifyReport, self._action("verify"))
        if not found.ok:
            raise CorruptTableError(f"The table '{self.name}' is damaged. {summary(found.problems)}", report=found)
        return found

    def checksum(self, *, repair: bool = False) -> ChecksumReport:
        """Records block checksums for imported and old files, so that reads check them. A second call resumes it.

        With `repair`, it also records again those that have been lost or damaged.
        """
        with waiting(f"Reading {self.name}"):
            return report(ChecksumReport, self._action("checksum", repair=repair))

    def coordinator(self) -> str:
        """What orders the table's commits: "storage", or a database's URL."""
        return str(self._action("coordinator")["coordinator"])

    def switch_coordinator(self, coordinator: str) -> None:
        """Hands the table to "storage", or to a `postgresql://host:port/database`. A server refuses this."""
        self._action("coordinator", switch_to=coordinator)

    def export(self, dataset: str | os.PathLike[str], *, version: Version = None, copy: bool = False) -> ExportReport:
        """Writes a version as a Lance dataset, and warns of whatever Lance shows differently.

        Args:
            dataset: A new path or URI, or that of an earlier export. A server takes only a name under its root.
            version: As in `scan`.
            copy: Whether to copy the rows. If not, the dataset reads the table's files, which cleanup then keeps until
                `unpin_export`.
        """
        location = self._channel.location(os.fspath(dataset))
        with waiting(f"Exporting {self.name}"):
            reply = self._action("export", dataset=location, copy=copy, **version_fields(version))
        for warning in reply["warnings"]:
            warnings.warn(printable(warning), stacklevel=2)
        return report(ExportReport, reply)

    def unpin_export(self, dataset: str | os.PathLike[str]) -> Commit:
        """Lets cleanup delete what only the exports to a dataset need. That dataset may then stop working."""
        return report(Commit, self._action("export.unpin", dataset=self._channel.location(os.fspath(dataset))))
