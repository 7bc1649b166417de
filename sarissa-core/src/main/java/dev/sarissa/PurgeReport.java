package dev.sarissa;

import java.util.List;

/**
 * What a purge did, or would do.
 *
 * @param version the latest version when it ended
 * @param filesRewritten the data files whose live values were copied to new ones
 * @param bytesRewritten their size
 * @param bytesFreed the size of the files that were deleted
 * @param heldBy all that may still hold a deleted row, an overwritten cell or a dropped column
 */
public record PurgeReport(
        long version, long filesRewritten, long bytesRewritten, long bytesFreed, List<Holder> heldBy) {
    /** Whether everything that was deleted, overwritten or dropped before the purge began is gone. */
    public boolean isComplete() {
        return heldBy.isEmpty();
    }
}
