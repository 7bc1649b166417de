package dev.sarissa.internal.job;

import dev.sarissa.internal.lineage.Cargo;
import dev.sarissa.internal.lineage.CellWrite;
import dev.sarissa.internal.lineage.Hop;
import dev.sarissa.internal.lineage.Placement;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSets;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * An attempt as it stands in one fragment, after the rows that went stale on the way there were taken out. A failure has
 * no file, so its rows are numbered as if it had one.
 *
 * @param awaited by input, the file rows that were computed from an upstream job's value which is not in the table yet
 * @param contested by output, the file rows in which another writer has values that the task did not see
 * @param unchanged by output, the file rows that are known to equal the cells that they would replace
 * @param rival a patch that contests some row, to name in an error, if one is known
 */
record StagedValues(
        Attempt attempt,
        Placement placement,
        Map<Integer, RoaringBitmap> awaited,
        Map<Integer, RoaringBitmap> contested,
        Map<Integer, RoaringBitmap> unchanged,
        @Nullable Patch rival)
        implements Cargo<StagedValues> {
    /** Of two results for the same rows, the one that read later is kept. */
    static final Comparator<StagedValues> PREFERENCE = Comparator.<StagedValues>comparingLong(
                    values -> -values.readStamps().version())
            .thenComparingLong(values -> values.attempt instanceof StagedFile file ? file.source() : 0);

    static StagedValues of(long fragmentId, Attempt attempt, Content content) {
        RowSets rowSets = content.storage();
        Placement placement = Placement.of(
                fragmentId, rowSets.load(attempt.rows()), attempt instanceof StagedFile file ? file.firstRow() : 0);
        Map<Integer, RoaringBitmap> awaited = new HashMap<>();
        List<Long> upstreamFiles = attempt.readStamps().upstreamFiles();
        for (int input = 0; input < upstreamFiles.size(); input++) {
            if (upstreamFiles.get(input) != 0) {
                awaited.put(input, placement.fileRows());
            }
        }
        Map<Integer, RoaringBitmap> unchanged = new HashMap<>();
        if (attempt instanceof StagedFile file
                && file.readStamps().epoch() == content.header().epoch()) {
            file.unchanged().forEach(rows -> unchanged.put(unchanged.size(), rowSets.load(rows)));
        }
        return new StagedValues(attempt, placement, awaited, Map.of(), unchanged, null);
    }

    ReadStamps readStamps() {
        return attempt.readStamps();
    }

    @Override
    public @Nullable StagedValues forward(Hop hop) {
        Placement moved = placement.forward(hop);
        return moved == null ? null : at(moved);
    }

    StagedValues at(Placement moved) {
        return new StagedValues(attempt, moved, awaited, contested, unchanged, rival);
    }

    /**
     * Takes in the writes to an input since it was read, oldest first. If the input came from the table, the rows are
     * stale. If it came from an upstream job's staged file, all depends on the last write:
     *
     * <ol>
     *   <li>The upstream job publishes that file: the rows no longer await it.
     *   <li>Someone else writes the cells: they await it again, since that job may yet publish over them. If it will
     *       not, {@link Resolver} finds that it no longer offers the file, and drops the rows.
     * </ol>
     */
    StagedValues afterInputChange(int input, CellWrite change) {
        RoaringBitmap waiting = awaited.get(input);
        if (waiting == null) {
            return at(placement.without(change.rows()));
        }
        Map<Integer, RoaringBitmap> next = new HashMap<>(awaited);
        RoaringBitmap fileRows = placement.fileRowsOf(change.rows());
        boolean isTheFileRead =
                change.patch().source() == readStamps().upstreamFiles().get(input);
        next.put(input, isTheFileRead ? RoaringBitmap.andNot(waiting, fileRows) : RoaringBitmap.or(waiting, fileRows));
        return new StagedValues(attempt, placement, next, contested, unchanged, rival);
    }

    /** Takes in a write to an output since it was read. Only another job's publish contests the cells. */
    StagedValues afterOutputChange(int output, CellWrite change, boolean contests) {
        RoaringBitmap fileRows = placement.fileRowsOf(change.rows());
        Map<Integer, RoaringBitmap> stillUnchanged = new HashMap<>(unchanged);
        stillUnchanged.computeIfPresent(output, (any, rows) -> RoaringBitmap.andNot(rows, fileRows));
        return contests
                ? new StagedValues(
                        attempt, placement, awaited, contestedWith(output, fileRows), stillUnchanged, change.patch())
                : new StagedValues(attempt, placement, awaited, contested, stillUnchanged, rival);
    }

    /** Takes in others' values of an output, which its task did not see. */
    StagedValues contestedIn(int output, RoaringBitmap rows) {
        return new StagedValues(
                attempt, placement, awaited, contestedWith(output, placement.fileRowsOf(rows)), unchanged, rival);
    }

    private Map<Integer, RoaringBitmap> contestedWith(int output, RoaringBitmap fileRows) {
        Map<Integer, RoaringBitmap> more = new HashMap<>(contested);
        more.merge(output, fileRows, (a, b) -> RoaringBitmap.or(a, b));
        return more;
    }

    /** The rows of the fragment that one of the three maps has for a column. */
    RoaringBitmap rows(Map<Integer, RoaringBitmap> fileRows, int column) {
        RoaringBitmap found = fileRows.get(column);
        return found == null ? new RoaringBitmap() : placement.rowsOf(found);
    }

    /** The rows that await any input. */
    RoaringBitmap awaitingRows() {
        return awaited.isEmpty()
                ? new RoaringBitmap()
                : placement.rowsOf(RoaringBitmap.or(awaited.values().iterator()));
    }
}
