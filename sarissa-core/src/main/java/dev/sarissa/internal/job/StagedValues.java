package dev.sarissa.internal.job;

import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSets;
import dev.sarissa.internal.write.Placement;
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
 * @param awaited by input, the file rows whose borrowed value has not been seen published
 * @param contested by output, the file rows that another job has published since they were read
 * @param rival a patch that contests some row, to name in an error
 */
record StagedValues(
        StagedFile file,
        Placement placement,
        Map<Integer, RoaringBitmap> awaited,
        Map<Integer, RoaringBitmap> contested,
        @Nullable Patch rival) {
    /** Of two results for the same rows, the one that read later is kept. */
    static final Comparator<StagedValues> PREFERENCE = Comparator.<StagedValues>comparingLong(
                    candidate -> -candidate.file.readStamps().version())
            .thenComparingLong(candidate -> candidate.file.source());

    static StagedValues of(long fragmentId, StagedFile file, RowSets rowSets) {
        RoaringBitmap fileRows = RoaringBitmap.bitmapOfRange(
                file.firstRow(), (long) file.firstRow() + file.rows().count());
        Map<Integer, RoaringBitmap> awaited = new HashMap<>();
        List<Long> upstreamFiles = file.readStamps().upstreamFiles();
        IntStream.range(0, upstreamFiles.size())
                .filter(input -> upstreamFiles.get(input) != 0)
                .forEach(input -> awaited.put(input, fileRows));
        return new StagedValues(
                file, new Placement(fragmentId, rowSets.load(file.rows()), fileRows), awaited, Map.of(), null);
    }

    StagedValues at(Placement moved) {
        return new StagedValues(file, moved, awaited, contested, rival);
    }

    /**
     * Takes in a patch that another writer has laid on an input since it was read, in the order of their stamps. A
     * borrowed value that some other has replaced is awaited again, since its job may yet publish over that.
     */
    StagedValues afterInputChange(int input, Patch patch, RoaringBitmap rows) {
        RoaringBitmap waiting = awaited.get(input);
        if (waiting == null) {
            return at(placement.without(rows));
        }
        Map<Integer, RoaringBitmap> next = new HashMap<>(awaited);
        RoaringBitmap fileRows = placement.fileRowsOf(rows);
        boolean isTheFileRead =
                patch.source() == file.readStamps().upstreamFiles().get(input);
        next.put(input, isTheFileRead ? RoaringBitmap.andNot(waiting, fileRows) : RoaringBitmap.or(waiting, fileRows));
        return new StagedValues(file, placement, next, contested, rival);
    }

    /** Takes in a patch that another job has published on an output since it was read. */
    StagedValues afterRivalPublish(int output, Patch patch, RoaringBitmap rows) {
        RoaringBitmap fileRows = placement.fileRowsOf(rows);
        if (fileRows.isEmpty()) {
            return this;
        }
        Map<Integer, RoaringBitmap> next = new HashMap<>(contested);
        next.merge(output, fileRows, (a, b) -> RoaringBitmap.or(a, b));
        return new StagedValues(file, placement, awaited, next, patch);
    }

    RoaringBitmap contestedRows(int output) {
        RoaringBitmap fileRows = contested.get(output);
        return fileRows == null ? new RoaringBitmap() : placement.rowsOf(fileRows);
    }
}
