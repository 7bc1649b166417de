"""A table's methods that list, name, restore and expire its versions."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import pyarrow as pa

from ._errors import IncompletePurgeError, summary
from ._handle import Handle, Version, keyed, optional_names
from ._job import Commit
from ._progress import waiting
from ._reports import CleanupReport, PurgeReport, RestoreReport, TakenBack, age_millis, report, with_holders


class History(Handle):
    def history(self, limit: int | None = None) -> pa.Table:
        """The retained versions, or the newest `limit`, newest first.

        Each change has a row: `version`, `time`, `operation`, `rows`, `fragments`, `detail` and `author`, which is the
        name of the server's token that made it, or empty.
        """
        return self._channel.read_all({"op": "history", **self._table, "limit": limit})

    def tags(self) -> dict[str, int]:
        """The version that each tag names."""
        return dict(self._action("tags")["tags"])

    def tag(self, name: str, version: Version = None, *, key: str | None = None) -> Commit:
        """Names a version, by default the latest, and keeps it from cleanup. That is itself a new version."""
        return self._change(Commit, "tag", key, name=name, version=self._number(version))

    def delete_tag(self, name: str, *, key: str | None = None) -> Commit:
        """Removes a tag."""
        return self._change(Commit, "tag.delete", key, name=name)

    def restore(
        self, version: int | str | datetime, columns: Sequence[str] | None = None, *, key: str | None = None
    ) -> RestoreReport:
        """Takes the table, or some columns, back to an earlier version, as a new version.

        Args:
            version: A retained version's number, a tag, or a datetime for the version that was current then.
            columns: Takes back only their values, definitions and states. Without it, everyone's changes since are
                taken back, and the result says what those were.
            key: A repeat with the same key, from any process, changes nothing.
        """
        number = self._number(version)
        reply = self._action("restore", version=number, columns=optional_names(columns), key=self._retry_key(key))
        took_back = report(TakenBack, reply["took_back"]) if "took_back" in reply else None
        return keyed(RestoreReport, {**reply, "took_back": took_back}, key)

    def cleanup(self, older_than: timedelta | str | None = None, *, dry_run: bool = False) -> CleanupReport:
        """Expires old versions, and deletes the files that nothing needs. Tags, open jobs and exports keep theirs.

        Args:
            older_than: Keeps what was current within this time, such as "12h": by default, seven days. Other writes
                that began before that are refused.
            dry_run: Whether only to report.
        """
        with waiting(f"Cleaning up {self.name}"):
            reply = self._action("cleanup", older_than_millis=age_millis(older_than), dry_run=dry_run)
        return with_holders(CleanupReport, reply)

    def purge(self, older_than: timedelta | str | None = None, *, dry_run: bool = False) -> PurgeReport:
        """Erases deleted rows, overwritten cells and dropped columns from the files, and cleans up.

        The arguments are those of `cleanup`. A dry run only reports whether the purge would be `complete`.

        Raises:
            IncompletePurgeError: If something may still hold those values, such as a tag or a recent version.
        """
        with waiting(f"Purging {self.name}"):
            reply = self._action("purge", older_than_millis=age_millis(older_than), dry_run=dry_run)
        done = with_holders(PurgeReport, reply)
        if done.complete or dry_run:
            return done
        advice = summary([holder.advice for holder in done.held_by])
        error = IncompletePurgeError(f"The purge of '{self.name}' is not complete. {advice}")
        error.report = done
        raise error
