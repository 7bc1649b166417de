package dev.sarissa.internal.job;

import dev.sarissa.internal.lineage.Cargo;
import dev.sarissa.internal.lineage.CellWrite;
import dev.sarissa.internal.lineage.Hop;
import dev.sarissa.internal.lineage.Placement;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSets;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A staged file as it stands in one fragment, after the rows that went stale on the way there were taken out.
 *
 * @param awaited by input, the file rows that were computed from an upstream job's value which is not in the table yet
 * @param contested by output, the file rows that another job has published since they were read
 * @param rival a patch that contests some row, to name in an error
 */
record StagedValues(
        StagedFile file,
        Placement placement,
        Map<Integer, RoaringBitmap> awaited,
        Map<Integer, RoaringBitmap> contested,
        @Nullable Patch rival)
        implements Cargo<StagedValues> {
    /** Of two results for the same rows, the one that read later is kept. */
    static final Comparator<StagedValues> PREFERENCE = Comparator.<StagedValues>comparingLong(
                    values -> -values.file.readStamps().version())
            .thenComparingLong(values -> values.file.source());

    static StagedValues of(long fragmentId, StagedFile file, RowSets rowSets) {
        Placement placement = Placement.of(fragmentId, rowSets.load(file.rows()), file.firstRow());
        Map<Integer, RoaringBitmap> awaited = new HashMap<>();
        List<Long> upstreamFiles = file.readStamps().upstreamFiles();
        IntStream.range(0, upstreamFiles.size())
                .filter(input -> upstreamFiles.get(input) != 0)
                .forEach(input -> awaited.put(input, placement.fileRows()));
        return new StagedValues(file, placement, awaited, Map.of(), null);
    }

    @Override
    public @Nullable StagedValues forward(Hop hop) {
        Placement moved = placement.forward(hop);
        return moved == null ? null : at(moved);
    }

    StagedValues at(Placement moved) {
        return new StagedValues(file, moved, awaited, contested, rival);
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
                change.patch().source() == file.readStamps().upstreamFiles().get(input);
        next.put(input, isTheFileRead ? RoaringBitmap.andNot(waiting, fileRows) : RoaringBitmap.or(waiting, fileRows));
        return new StagedValues(file, placement, next, contested, rival);
    }

    /** Takes in a patch that another job has published on an output since it was read. */
    StagedValues afterRivalPublish(int output, CellWrite change) {
        RoaringBitmap fileRows = placement.fileRowsOf(change.rows());
        Map<Integer, RoaringBitmap> next = new HashMap<>(contested);
        next.merge(output, fileRows, (a, b) -> RoaringBitmap.or(a, b));
        return new StagedValues(file, placement, awaited, next, change.patch());
    }

    RoaringBitmap contestedRows(int output) {
        RoaringBitmap fileRows = contested.get(output);
        return fileRows == null ? new RoaringBitmap() : placement.rowsOf(fileRows);
    }
}
