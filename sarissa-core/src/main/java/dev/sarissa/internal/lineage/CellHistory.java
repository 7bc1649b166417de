package dev.sarissa.internal.lineage;

import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Patch;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Who has written one column of one fragment, and when. This is the one judge of whether a cell has changed since it
 * was read. It knows only its own fragment, so ask it at every stop of a {@link Lineage}. It is for one thread.
 */
public final class CellHistory {
    /** Every write is news to this reader. */
    private static final Seen NOTHING = new Seen(-1, 0);

    private final Content content;
    private final List<Patch> patches;
    private final long newestStamp;
    private Seen indexedFor = NOTHING;
    private @Nullable PatchIndex index;

    /**
     * How much of a column a reader saw.
     *
     * @param stamp the column's version then, or the {@link #newestStamp} of the fragment that it read
     */
    public record Seen(long epoch, long stamp) {}

    /** Row ids, row addresses and columns that the table does not have yet have an empty history. */
    public CellHistory(Content content, int fieldId, long fragmentId) {
        this.content = content;
        patches = fieldId > Column.ROW_ID.id() ? content.patches(fieldId, fragmentId) : List.of();
        long newest = 0;
        for (Patch patch : patches) {
            newest = Math.max(newest, patch.stamp());
        }
        newestStamp = newest;
    }

    public List<Patch> patches() {
        return patches;
    }

    /** Zero if the column was never patched here. */
    public long newestStamp() {
        return newestStamp;
    }

    /**
     * Whether a restore has taken back a write that a reader of this very fragment saw. No stamp is used twice, so if the
     * newest patch that it saw is still here, so are all before it.
     */
    public boolean hasLost(Seen seen) {
        return isRestoredSince(seen)
                && seen.stamp() != 0
                && patches.stream().noneMatch(patch -> patch.stamp() == seen.stamp());
    }

    /**
     * Whether a restore has made cells unwritten since a stamp. A copy of the column from before that has values in them, and no
     * patch could hide those.
     */
    public boolean isClearedSince(long stamp) {
        return patches.stream().anyMatch(patch -> patch.cause() == Patch.Cause.CLEAR && patch.stamp() > stamp);
    }

    /** The writes that have changed any of these rows since, oldest first. */
    public List<CellWrite> changesSince(Seen seen, RoaringBitmap rows) {
        if (newestStamp <= seen.stamp()) {
            return List.of();
        }
        return indexFor(seen).touching(rows).stream()
                .filter(write -> isChange(write.patch(), seen))
                .sorted(Comparator.comparingLong(write -> write.patch().stamp()))
                .toList();
    }

    /**
     * Whether a patch gave its cells values that a reader has not seen. A fold only stores old values anew, and the
     * writes that it replaces stay as traces. But it can be all that is left of them:
     *
     * <ol>
     *   <li>An update writes a cell, a fold takes that in, and cleanup removes the trace. The version is tagged.
     *   <li>A restore goes back to before the update, and a job reads the cell.
     *   <li>Another restore returns to the tag.
     * </ol>
     */
    public boolean isChange(Patch patch, Seen seen) {
        return patch.stamp() > seen.stamp()
                && switch (patch.cause()) {
                    case UPDATE, PUBLISH, CLEAR -> true;
                    case FOLD -> isRestoredSince(seen);
                    case KEEP -> false;
                };
    }

    private boolean isRestoredSince(Seen seen) {
        return seen.epoch() != content.header().epoch();
    }

    /**
     * One reader costs only the bitmaps of the writes that it missed. A fragment that was merged from thousands may have
     * as many readers, so one who saw less than the first gets an index of everything, which serves the rest.
     */
    private PatchIndex indexFor(Seen seen) {
        boolean serves = indexedFor.equals(NOTHING)
                || (seen.epoch() == indexedFor.epoch() && seen.stamp() >= indexedFor.stamp());
        if (index == null || !serves) {
            indexedFor = index == null ? seen : NOTHING;
            index = new PatchIndex(patches.stream().filter(patch -> isChange(patch, indexedFor)), content.storage());
        }
        return index;
    }
}
