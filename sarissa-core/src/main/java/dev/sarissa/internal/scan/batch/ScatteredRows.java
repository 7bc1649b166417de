package dev.sarissa.internal.scan.batch;

import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Rows to read in a given order, a large load at a time. Each load's rows lie in clusters, which are read whole.
 *
 * @param loads gives the positions of the next load's rows, or none at the end. It is told the mean size of the last load's rows, at first 0.
 *     If they turn out too large to hold, they are read as several loads
 * @param reader streams the rows at ascending positions. Several threads call it
 * @param clusterRows about how many positions a cluster spans
 * @param threads how many clusters are read at once
 * @param stepRows batches end at multiples of this where they can
 */
public record ScatteredRows(
        LongFunction<long[]> loads,
        Function<long[], ArrowReader> reader,
        int clusterRows,
        int threads,
        long stepRows) {}
