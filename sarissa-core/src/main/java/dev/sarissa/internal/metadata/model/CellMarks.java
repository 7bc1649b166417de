package dev.sarissa.internal.metadata.model;

import java.util.List;
import java.util.stream.Stream;

/**
 * The states of a computed column's cells in one fragment, as they are stored. A cell in none of the sets is fresh.
 *
 * @param revision that of the column's definition when they were written
 * @param hasWork whether a backfill had anything to do here then
 * @param missing the cells with no value
 * @param stale those whose value is out of date
 * @param unexamined those that are missing if they are null, which only their data file can tell
 * @param corrected those that a user wrote, and which a new function therefore leaves alone
 * @param excluded those that the filter left out when it was last tested on them
 */
public record CellMarks(
        long revision,
        boolean hasWork,
        RowSet missing,
        RowSet stale,
        RowSet unexamined,
        RowSet corrected,
        RowSet excluded,
        List<FailedRows> failures) {
    /** Rows on which the function failed with one error. */
    public record FailedRows(RowError error, RowSet rows) {}

    /** Its row sets, in stored order. */
    public Stream<RowSet> rowSets() {
        return Stream.concat(
                Stream.of(missing, stale, unexamined, corrected, excluded),
                failures.stream().map(FailedRows::rows));
    }

    /** The same marks, whose errors have only their types. */
    public CellMarks withoutMessages() {
        List<FailedRows> typed = failures.stream()
                .map(failed -> new FailedRows(new RowError(failed.error().type(), ""), failed.rows()))
                .toList();
        return new CellMarks(revision, hasWork, missing, stale, unexamined, corrected, excluded, typed);
    }
}
