package dev.sarissa.internal.lance.page;

import dev.sarissa.internal.model.Ranks;
import java.util.Arrays;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Ascending runs of rows that do not touch. */
public final class RowRuns {
    private int[] edges = new int[2];
    private int size;
    private final int rows;

    /** There must be a row. */
    public RowRuns(RoaringBitmap set) {
        rows = set.getCardinality();
        if (Ranks.isRange(set)) {
            add(set.first(), set.last() + 1);
            return;
        }
        for (IntIterator each = set.getIntIterator(); each.hasNext(); ) {
            int row = each.next();
            add(row, row + 1);
        }
    }

    private void add(int start, int end) {
        if (size == 0 || edges[size - 1] != start) {
            edges = size == edges.length ? Arrays.copyOf(edges, 2 * size) : edges;
            edges[size] = start;
            size += 2;
        }
        edges[size - 1] = end;
    }

    int rows() {
        return rows;
    }

    int count() {
        return size / 2;
    }

    int start(int run) {
        return edges[2 * run];
    }

    int end(int run) {
        return edges[2 * run + 1];
    }
}
