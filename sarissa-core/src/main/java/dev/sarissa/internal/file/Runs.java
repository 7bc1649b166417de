package dev.sarissa.internal.file;

import java.util.Arrays;

/** A recipe for a vector: runs of consecutive values, each copied from one of several sources or made of nulls. */
public final class Runs {
    /** The source of a run of nulls. */
    public static final int NULLS = -1;

    private static final int INTS_PER_RUN = 3;

    private int[] runs = new int[8 * INTS_PER_RUN];
    private int size;
    private int values;

    /** Appends values, extending the last run if they follow it. */
    public void add(int source, int start, int length) {
        if (length == 0) {
            return;
        }
        values = Math.addExact(values, length);
        int last = size - 1;
        if (size > 0 && source(last) == source && (source == NULLS || start(last) + length(last) == start)) {
            runs[last * INTS_PER_RUN + 2] += length;
            return;
        }
        append(source, start, length);
    }

    /** Appends values as a run of their own. */
    public void addApart(int source, int start, int length) {
        values = Math.addExact(values, length);
        append(source, start, length);
    }

    /** Appends a run of another recipe. */
    public void addFrom(Runs other, int run) {
        add(other.source(run), other.start(run), other.length(run));
    }

    private void append(int source, int start, int length) {
        int at = size++ * INTS_PER_RUN;
        if (at == runs.length) {
            runs = Arrays.copyOf(runs, 2 * at);
        }
        runs[at] = source;
        runs[at + 1] = start;
        runs[at + 2] = length;
    }

    public int size() {
        return size;
    }

    /** The length of all runs together. */
    public int values() {
        return values;
    }

    int source(int run) {
        return runs[run * INTS_PER_RUN];
    }

    int start(int run) {
        return runs[run * INTS_PER_RUN + 1];
    }

    int length(int run) {
        return runs[run * INTS_PER_RUN + 2];
    }
}
