package dev.sarissa;

import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * A scan's rows in a random order, for training. The order is computed from a seed, so starting or resuming costs the same
 * whatever the table's size. Blocks of neighbouring rows are shuffled across the whole scan, and the rows of 256 blocks at a
 * time are mixed, which keeps reads large. It is thread-safe and needs no closing.
 */
public interface Shuffle {
    /** The rows of an epoch. */
    long rows();

    /** The rows that take about 512 KiB, and at most 4,096. It reads a few rows to learn that. */
    int blockRows();

    /**
     * Streams one reader's rows of an epoch, and reads ahead. The caller closes the reader.
     *
     * <p>A step is the next {@code batchRows * worldSize} rows of the epoch's order, which depends on neither number. Each reader gets
     * {@code batchRows} of them, chosen so that it reads only its own share of the blocks. The last step may be short, and is then
     * shared evenly. A batch of the stream may hold several steps, or part of one.
     */
    ArrowReader read(EpochOptions options);
}
