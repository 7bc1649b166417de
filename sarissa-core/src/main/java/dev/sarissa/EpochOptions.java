package dev.sarissa;

import java.util.OptionalInt;
import java.util.function.Consumer;

/** Immutable settings for one reader's share of one epoch of a {@link Shuffle}. */
public final class EpochOptions {
    /** The most that {@link #withBlockRows} takes. */
    public static final int BLOCK_ROWS_MAX = 1 << 16;

    private final long seed;
    private final int batchRows;
    private long epoch;
    private int rank;
    private int worldSize = 1;
    private long start;
    private OptionalInt blockRows = OptionalInt.empty();

    private EpochOptions(long seed, int batchRows) {
        this.seed = seed;
        this.batchRows = batchRows;
    }

    /** The whole of epoch 0, for one reader that takes {@code batchRows} rows in each step. */
    public static EpochOptions of(long seed, long batchRows) {
        return new EpochOptions(seed, (int) Require.between("The batch size", batchRows, 1, 1 << 24));
    }

    /** Each epoch has another order. */
    public EpochOptions withEpoch(long number) {
        return with(next -> next.epoch = Require.between("The epoch", number, 0, Long.MAX_VALUE));
    }

    /** Reads the share of one of several readers, which count from 0. */
    public EpochOptions withRank(long number, long readers) {
        return with(next -> {
            next.worldSize = (int) Require.between("The world size", readers, 1, 1 << 20);
            next.rank = (int) Require.between("The rank", number, 0, readers - 1);
        });
    }

    /** Resumes after the first rows of the epoch: those that all readers together have had, however many they were. */
    public EpochOptions withStart(long rows) {
        return with(next -> next.start = Require.between("The start", rows, 0, Long.MAX_VALUE));
    }

    /** The most rows in a block, in place of {@link Shuffle#blockRows}. The order depends on it, so keep it to resume. */
    public EpochOptions withBlockRows(long rows) {
        return with(next ->
                next.blockRows = OptionalInt.of((int) Require.between("The rows of a block", rows, 1, BLOCK_ROWS_MAX)));
    }

    /** See {@link #of}. */
    public long seed() {
        return seed;
    }

    /** See {@link #of}. */
    public int batchRows() {
        return batchRows;
    }

    /** See {@link #withEpoch}. */
    public long epoch() {
        return epoch;
    }

    /** See {@link #withRank}. */
    public int rank() {
        return rank;
    }

    /** See {@link #withRank}. */
    public int worldSize() {
        return worldSize;
    }

    /** See {@link #withStart}. */
    public long start() {
        return start;
    }

    /** See {@link #withBlockRows}. */
    public OptionalInt blockRows() {
        return blockRows;
    }

    private EpochOptions with(Consumer<EpochOptions> edit) {
        EpochOptions next = new EpochOptions(seed, batchRows);
        next.epoch = epoch;
        next.rank = rank;
        next.worldSize = worldSize;
        next.start = start;
        next.blockRows = blockRows;
        edit.accept(next);
        return next;
    }
}
