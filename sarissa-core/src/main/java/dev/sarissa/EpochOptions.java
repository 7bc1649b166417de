package dev.sarissa;

import java.util.OptionalLong;

/**
 * Immutable settings for one reader's share of one epoch of a {@link Shuffle}.
 *
 * @param seed see {@link #of}
 * @param batchRows see {@link #of}
 * @param epoch see {@link #withEpoch}
 * @param rank see {@link #withRank}
 * @param worldSize see {@link #withRank}
 * @param start see {@link #withStart}
 * @param blockRows see {@link #withBlockRows}
 */
public record EpochOptions(
        long seed, long batchRows, long epoch, long rank, long worldSize, long start, OptionalLong blockRows) {
    /** The most that {@link #withBlockRows} takes. */
    public static final int BLOCK_ROWS_MAX = 1 << 16;

    /** Refuses numbers that are out of range. */
    public EpochOptions {
        Require.between("The batch size", batchRows, 1, 1 << 24);
        Require.between("The epoch", epoch, 0, Long.MAX_VALUE);
        Require.between("The world size", worldSize, 1, 1 << 20);
        Require.between("The rank", rank, 0, worldSize - 1);
        Require.between("The start", start, 0, Long.MAX_VALUE);
        blockRows.ifPresent(rows -> Require.between("The rows of a block", rows, 1, BLOCK_ROWS_MAX));
    }

    /** The whole of epoch 0, for one reader that takes {@code batchRows} rows in each step. */
    public static EpochOptions of(long seed, long batchRows) {
        return new EpochOptions(seed, batchRows, 0, 0, 1, 0, OptionalLong.empty());
    }

    /** Each epoch has another order. */
    public EpochOptions withEpoch(long number) {
        return new EpochOptions(seed, batchRows, number, rank, worldSize, start, blockRows);
    }

    /** Reads the share of one of several readers, which count from 0. */
    public EpochOptions withRank(long number, long readers) {
        return new EpochOptions(seed, batchRows, epoch, number, readers, start, blockRows);
    }

    /** Resumes after the first rows of the epoch: those that all readers together have had, however many they were. */
    public EpochOptions withStart(long rows) {
        return new EpochOptions(seed, batchRows, epoch, rank, worldSize, rows, blockRows);
    }

    /** The most rows in a block, in place of {@link Shuffle#blockRows}. The order depends on it, so keep it to resume. */
    public EpochOptions withBlockRows(long rows) {
        return new EpochOptions(seed, batchRows, epoch, rank, worldSize, start, OptionalLong.of(rows));
    }
}
