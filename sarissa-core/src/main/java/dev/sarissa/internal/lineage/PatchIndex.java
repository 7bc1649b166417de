package dev.sarissa.internal.lineage;

import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the patches of a fragment that may touch some rows. A fragment that was merged from thousands has the patches
 * of them all, and comparing each with each would take minutes.
 */
final class PatchIndex {
    private final List<CellWrite> byFirstRow;

    /** The sorted patches are a balanced tree, with each range's middle at its top. This is the last row below each. */
    private final int[] lastRows;

    PatchIndex(Stream<Patch> patches, RowSets rowSets) {
        byFirstRow = patches.map(patch -> new CellWrite(patch, rowSets.load(patch.rows())))
                .sorted(Comparator.comparingInt(write -> write.rows().first()))
                .toList();
        lastRows = new int[byFirstRow.size()];
        summarize(0, lastRows.length);
    }

    private int summarize(int start, int end) {
        if (start == end) {
            return -1;
        }
        int middle = (start + end) >>> 1;
        int below = Math.max(summarize(start, middle), summarize(middle + 1, end));
        lastRows[middle] = Math.max(below, byFirstRow.get(middle).rows().last());
        return lastRows[middle];
    }

    /** The patches that share a row with {@code rows}. */
    List<CellWrite> touching(RoaringBitmap rows) {
        List<CellWrite> found = new ArrayList<>();
        if (!rows.isEmpty()) {
            collect(0, lastRows.length, rows, found);
        }
        return found;
    }

    private void collect(int start, int end, RoaringBitmap rows, List<CellWrite> found) {
        int middle = (start + end) >>> 1;
        if (start == end || lastRows[middle] < rows.first()) {
            return;
        }
        collect(start, middle, rows, found);
        CellWrite candidate = byFirstRow.get(middle);
        if (candidate.rows().first() <= rows.last()) {
            if (RoaringBitmap.intersects(candidate.rows(), rows)) {
                found.add(candidate);
            }
            collect(middle + 1, end, rows, found);
        }
    }
}
