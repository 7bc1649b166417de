package dev.sarissa.internal.scan.batch;

import dev.sarissa.internal.file.ByteBudget;

/**
 * How much a reader takes on at once. Bytes are those of values in memory.
 *
 * @param batchBytes what a batch is cut to, unless it has so many columns that each would get too little of it
 * @param stepsAhead how many batches may be in progress or waiting for the consumer
 * @param bytesAhead no further batch is started once those add up to this
 */
record ReadLimits(int batchRows, long batchBytes, int stepsAhead, long bytesAhead) {
    private static final long BATCH_BYTES = 8 << 20;

    /** A batch for each processor keeps them all busy. More would only take memory. */
    private static final int BATCHES_AHEAD =
            Math.max(2, Math.min(4, Runtime.getRuntime().availableProcessors()));

    static final ReadLimits DEFAULT = new ReadLimits(256 << 10, BATCH_BYTES, 16, BATCHES_AHEAD * BATCH_BYTES);

    /** Each column's share ends in a block that the next batch fetches again, so a share has to be many blocks. */
    private static final int COLUMNS_PER_BATCH_BYTES = 64;

    private static final int WIDE_FACTOR_MAX = 16;

    /** Where a request takes long, so many full batches are in flight, or so many times the steps if they are small. */
    private static final int DISTANT_BATCHES_AHEAD = 16;

    private static final int DISTANT_FACTOR = 4;

    long batchBytes(int columns) {
        return Math.max(
                batchBytes, Math.min(WIDE_FACTOR_MAX * batchBytes, columns * batchBytes / COLUMNS_PER_BATCH_BYTES));
    }

    /** What a take's batch is cut to. None is read ahead, and its rows are fetched side by side, so it is larger. */
    long takeBytes() {
        return 4 * batchBytes;
    }

    ReadLimits distant() {
        return new ReadLimits(batchRows, batchBytes, DISTANT_FACTOR * stepsAhead, DISTANT_BATCHES_AHEAD * batchBytes);
    }

    /** What rows that were cut to some size may turn out to take. A single row is read whatever its size. */
    static ByteBudget budget(int rows, long bytes) {
        return rows == 1 ? ByteBudget.unlimited() : new ByteBudget(2 * bytes);
    }
}
