package dev.sarissa.internal.file.lance.decode;

import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.Arrays;
import org.roaringbitmap.ContainerBatchIterator;
import org.roaringbitmap.ContainerPointer;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RunContainer;

/** Ascending runs of rows that do not touch. Within lists, a file may have more rows than an int can number, but no page has. */
public final class RowRuns {
    private long[] edges = new long[2];
    private int size;
    private long rows;

    public static RowRuns of(RoaringBitmap set) {
        if (!set.isEmpty() && Ranks.isRange(set)) {
            return range(set.first(), set.last() + 1);
        }
        RowRuns runs = new RowRuns();
        int[] some = new int[Math.min(256, set.getCardinality())];
        for (ContainerPointer part = set.getContainerPointer(); part.getContainer() != null; part.advance()) {
            int base = part.key() << Character.SIZE;
            if (part.getContainer() instanceof RunContainer whole) {
                for (int run = 0; run < whole.numberOfRuns(); run++) {
                    runs.add(base + whole.getValue(run), base + whole.getValue(run) + whole.getLength(run) + 1);
                }
                continue;
            }
            for (ContainerBatchIterator each = part.getContainer().getBatchIterator(); each.hasNext(); ) {
                int count = each.next(base, some);
                for (int i = 0; i < count; i++) {
                    runs.add(some[i], some[i] + 1);
                }
            }
        }
        return runs;
    }

    public static RowRuns range(long start, long end) {
        RowRuns runs = new RowRuns();
        runs.add(start, end);
        return runs;
    }

    /** Appends rows that follow all so far. */
    public void add(long start, long end) {
        if (size > 0 && start < edges[size - 1]) {
            throw new MalformedException("the lists of a column overlap");
        }
        if (start == end) {
            return;
        }
        if (size == 0 || edges[size - 1] != start) {
            edges = size == edges.length ? Arrays.copyOf(edges, 2 * size) : edges;
            edges[size] = start;
            size += 2;
        }
        edges[size - 1] = end;
        rows += end - start;
    }

    public long rows() {
        return rows;
    }

    public int count() {
        return size / 2;
    }

    public long start(int run) {
        return edges[2 * run];
    }

    public long end(int run) {
        return edges[2 * run + 1];
    }
}
