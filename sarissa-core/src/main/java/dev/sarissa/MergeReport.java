package dev.sarissa;

import java.io.Serializable;

/**
 * The result of a merge.
 *
 * @param version the version that holds it; the latest one if there was nothing to change
 * @param updated the table's rows in which a cell was written
 * @param inserted the given rows that were appended
 * @param deleted the table's rows that were deleted
 * @param unchanged the table's rows that matched, and stayed as they were
 * @param unmatched the given rows that matched none, and were left out
 * @param staleCells the cells of computed columns that it has made stale
 * @param repeated whether an earlier call with the same {@linkplain Table#withKey key} made the merge, and this one made none
 */
public record MergeReport(
        long version,
        long updated,
        long inserted,
        long deleted,
        long unchanged,
        long unmatched,
        long staleCells,
        boolean repeated)
        implements Serializable {}
