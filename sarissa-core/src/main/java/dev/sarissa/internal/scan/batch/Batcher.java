package dev.sarissa.internal.scan.batch;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.types.ColumnTypes;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Cuts rows into batches of some columns, and reads them. It is thread-safe.
 *
 * <p>The type gives the size of a column of fixed width, and the files' page indexes give that of any other. What they
 * cannot give is how far compressed values expand. So a read also has a budget, and one that exceeds it stops, and
 * reads fewer rows. Later cuts allow for the expansion that was seen.
 */
final class Batcher {
    /** A cut is good enough from this share of a batch's bytes on, and aims at the middle of what is good. */
    private static final double LEAST_SHARE = 0.7;

    private static final double AIMED_SHARE = (LEAST_SHARE + 1) / 2;
    private static final int MEASURES_MAX = 24;
    private static final int QUICK_FILE_BYTES_MAX = 4 << 10;

    /** Chunks of narrow values end at multiples of this, so batches that do too decode none twice. */
    private static final int ROUND_ROWS = 1024;

    private final CellReader cells;
    private final List<Integer> columns;
    private final List<Integer> varying;
    private final long leastRowBytes;
    private final long fixedRowBytes;
    private final long batchBytes;
    private final int batchRows;

    /** Where the search for the next cut starts. */
    private volatile int lastRows = Integer.MAX_VALUE;

    private volatile double expansion = 1;

    /** Whether even small files have proved to hold more than a batch. */
    private volatile boolean hasOverflowed;

    /** Rows of a slice, and what the indexes say that they take; or, if they were not measured, their files' size. */
    record Cut(FragmentSlice slice, RoaringBitmap rows, long bytes, boolean isMeasured) {}

    /**
     * What a step found.
     *
     * @param batch its first rows, if it read any
     * @param rest rows that are still to be read, if there are any
     */
    record Found(@Nullable Batch batch, @Nullable SliceRows rest) {}

    Batcher(CellReader cells, List<Integer> columns, ReadLimits limits) {
        this.cells = cells;
        this.columns = columns;
        List<Integer> found = new ArrayList<>();
        long least = 0;
        long fixed = 0;
        for (int column : columns) {
            Field field = cells.columns().get(column).field();
            least += ColumnTypes.fixedBytes(field);
            if (ColumnTypes.variesInSize(field)) {
                found.add(column);
            } else {
                fixed += ColumnTypes.fixedBytes(field);
            }
        }
        varying = found;
        leastRowBytes = Math.max(1, least);
        fixedRowBytes = fixed;
        batchBytes = limits.batchBytes(columns.size());
        batchRows = (int) Math.max(1, Math.min(limits.batchRows(), batchBytes / leastRowBytes));
    }

    /** Whether reading a slice takes longer than handing it to another thread. */
    boolean isSlow(FragmentSlice slice) {
        return cells.fileBytes(slice, columns) > QUICK_FILE_BYTES_MAX || readsDistantFiles(slice);
    }

    boolean readsDistantFiles(FragmentSlice slice) {
        return cells.readsDistantFiles(slice, columns);
    }

    /** Whether cutting a slice takes its files' indexes. */
    boolean measures(FragmentSlice slice) {
        return cells.fileBytes(slice, varying) > (hasOverflowed ? 0 : batchBytes / 4);
    }

    /** Takes the next batch's rows: at least one. */
    Cut cut(SliceRows from, long rowsMax) {
        Cut cut = peek(from, rowsMax);
        return new Cut(cut.slice(), from.take(cut.rows().getCardinality()), cut.bytes(), cut.isMeasured());
    }

    /** Finds those rows, and leaves them where they are. */
    Cut peek(SliceRows from, long rowsMax) {
        FragmentSlice slice = from.slice();
        int limit = (int) Math.min(Math.min(rowsMax, batchRows), from.count());
        if (!measures(slice)) {
            int rows = limit == batchRows && limit < from.count() ? round(limit) : limit;
            return new Cut(slice, from.first(rows), rows * leastRowBytes + cells.fileBytes(slice, varying), false);
        }
        // The most rows that are known to fit, and the fewest that are known not to.
        int low = 0;
        long lowBytes = 0;
        int high = limit + 1;
        long highBytes = 0;
        double fitting = batchBytes / expansion;
        int guess = Math.min(limit, lastRows);
        for (int measures = 1; ; measures++) {
            long bytes = guess * fixedRowBytes + cells.measure(slice, varying, from.first(guess));
            if (bytes <= fitting) {
                low = guess;
                lowBytes = bytes;
            } else {
                high = guess;
                highBytes = bytes;
            }
            if (high - low == 1 || lowBytes >= LEAST_SHARE * fitting || measures == MEASURES_MAX) {
                break;
            }
            // Proportion finds the end of even rows at once. Halving finds it among a few large values.
            double aimed = high > limit
                    ? low * AIMED_SHARE * fitting / Math.max(1, lowBytes)
                    : low
                            + (high - low)
                                    * (measures % 2 == 0
                                            ? 0.5
                                            : (AIMED_SHARE * fitting - lowBytes) / (highBytes - lowBytes));
            guess = Math.max(low + 1, round((int) Math.min(high - 1, aimed)));
        }
        if (low < limit) {
            lastRows = Math.max(1, low);
        }
        return new Cut(slice, from.first(Math.max(1, low)), low > 0 ? lowBytes : highBytes / high, true);
    }

    private static int round(int rows) {
        return rows < 4 * ROUND_ROWS ? rows : rows & -ROUND_ROWS;
    }

    /** About what a cut takes once it is read. */
    long bytes(Cut cut) {
        return (long) Math.min(cut.bytes() * expansion, (double) Math.max(cut.bytes(), batchBytes));
    }

    /** A bound, found with no request, of the first batch of these columns among the rows of another's cut. */
    long bytesAtMost(Cut cut) {
        long varyingBytes = (long) (cells.fileBytes(cut.slice(), varying) * expansion);
        return Math.min(batchBytes, cut.rows().getCardinality() * leastRowBytes + varyingBytes);
    }

    /** Takes the next batch's rows, and reads them. */
    Batch next(SliceRows from) {
        Found found = read(cut(from, Long.MAX_VALUE));
        if (found.rest() != null) {
            from.putBack(found.rest());
        }
        return requireNonNull(found.batch());
    }

    /** Reads a cut's rows, or as many of the first as its budget allows. */
    Found read(Cut cut) {
        int all = cut.rows().getCardinality();
        SliceRows rest = null;
        RoaringBitmap rows = cut.rows();
        for (int count = all; ; ) {
            try {
                Batch batch = cells.read(cut.slice(), columns, rows, ReadLimits.budget(count, batchBytes));
                if (cut.isMeasured()) {
                    observe(batch, (double) cut.bytes() * count / all);
                }
                if (rest != null) {
                    rest.take(count);
                }
                return new Found(batch, rest);
            } catch (ByteBudget.ExceededException e) {
                hasOverflowed = true;
                rest = rest != null
                        ? rest
                        : new SliceRows(cut.slice(), cut.rows().clone());
                count = Math.max(1, count / 4);
                rows = rest.first(count);
            }
        }
    }

    /** The expansion rises at once and falls by halves. A small batch tells too little of it. */
    private void observe(Batch batch, double measuredBytes) {
        long bytes = batch.bytes();
        if (bytes > batchBytes / 16 || expansion > 1) {
            expansion = Math.max(Math.max(1, expansion / 2), bytes / Math.max(1, measuredBytes));
        }
    }
}
