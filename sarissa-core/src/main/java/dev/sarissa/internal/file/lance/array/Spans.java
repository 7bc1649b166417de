package dev.sarissa.internal.file.lance.array;

import dev.sarissa.internal.file.lance.decode.RowRuns;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.Arrays;

/** Ascending runs of a physical column's rows. Within lists, a file may have more rows than an int can number. */
final class Spans {
    private long[] edges = new long[2];
    private int size;
    private long rows;

    static Spans of(RowRuns runs) {
        Spans spans = new Spans();
        for (int run = 0; run < runs.count(); run++) {
            spans.add(runs.start(run), runs.end(run));
        }
        return spans;
    }

    void add(long start, long end) {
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

    long rows() {
        return rows;
    }

    int count() {
        return size / 2;
    }

    long start(int run) {
        return edges[2 * run];
    }

    long end(int run) {
        return edges[2 * run + 1];
    }
}
