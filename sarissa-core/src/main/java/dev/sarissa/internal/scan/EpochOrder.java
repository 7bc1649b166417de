package dev.sarissa.internal.scan;

import java.util.Arrays;

/**
 * Which of a scan's rows stands at each place of an epoch. Saved states rely on it, so it must not change. It is for one thread.
 *
 * <p>The rows are cut into blocks, from a random start, and the blocks are shuffled. Each {@value #LANES} blocks in turn form a window,
 * with a block in each lane. A window is dealt out in rounds, each of which takes a random further row from every lane. The last
 * window may be short, and its lanes then share its rows evenly.
 */
final class EpochOrder {
    static final int LANES = 256;
    private static final int LANE_BITS = Integer.numberOfTrailingZeros(LANES);

    private final long rows;
    private final int blockRows;
    private final long firstRow;
    private final Permutation blocks;
    private final long laneKey;
    private final long rowKey;

    /** The window in which a row was last asked for, and the rows of those of its lanes that have been needed. */
    private long window = -1;

    private final long[] laneStarts = new long[LANES + 1];
    private final long[][] laneRows = new long[LANES][];

    EpochOrder(long rows, int blockRowsMax, long seed, long epoch) {
        this.rows = rows;
        // Smaller blocks fill the last window too, which would otherwise mix the rows of too few.
        long windows = ceilDiv(Math.max(1, rows), (long) LANES * blockRowsMax);
        blockRows = (int) ceilDiv(Math.max(1, rows), LANES * windows);
        long key = random(Permutation.mix(seed), epoch);
        firstRow = Math.floorMod(random(key, 0), Math.max(1, rows));
        blocks = new Permutation(rows / blockRows, random(key, 1));
        laneKey = random(key, 2);
        rowKey = random(key, 3);
    }

    private static long ceilDiv(long dividend, long divisor) {
        return (dividend - 1) / divisor + 1;
    }

    private static long random(long key, long index) {
        return Permutation.mix(key + (index + 1) * Permutation.GOLDEN_RATIO);
    }

    long rows() {
        return rows;
    }

    long windowOf(long place) {
        return place / LANES / blockRows;
    }

    /**
     * A round visits the lanes in bit-reversed order, with the halves of each range of lanes swapped at random (Owen's scrambling).
     * So any run of places is spread evenly over the lanes, and an equal share of it always falls in about the same ones.
     */
    int laneOf(long place) {
        long key = random(laneKey, place / LANES);
        int node = 1;
        for (int bit = 0; bit < LANE_BITS; bit++) {
            node = (node << 1) | ((int) (place >> bit ^ random(key, node)) & 1);
        }
        return node - LANES;
    }

    /** The inverse of {@link #laneOf}. */
    long placeOf(long round, int lane) {
        long key = random(laneKey, round);
        long place = round * LANES;
        for (int bit = 0; bit < LANE_BITS; bit++) {
            int child = (LANES + lane) >> (LANE_BITS - 1 - bit);
            place |= ((child ^ random(key, child >> 1)) & 1) << bit;
        }
        return place;
    }

    /** The position in the scan of the row at a place. */
    long rowAt(long place) {
        if (windowOf(place) != window) {
            enter(windowOf(place));
        }
        int lane = laneOf(place);
        if (laneRows[lane].length == 0) {
            laneRows[lane] = shuffledRows(lane);
        }
        return laneRows[lane][(int) (place / LANES % blockRows)];
    }

    private void enter(long next) {
        window = next;
        Arrays.fill(laneRows, new long[0]);
        long start = window * LANES * blockRows;
        long end = Math.min(rows, start + (long) LANES * blockRows);
        Arrays.fill(laneStarts, (end - start) / LANES);
        for (long place = end - end % LANES; place < end; place++) {
            laneStarts[laneOf(place) + 1]++;
        }
        laneStarts[0] = start;
        for (int lane = 0; lane < LANES; lane++) {
            laneStarts[lane + 1] += laneStarts[lane];
        }
    }

    /** A lane's stretch of the shuffled blocks, itself shuffled by the "inside-out" form of Fisher and Yates. */
    private long[] shuffledRows(int lane) {
        long[] shuffled = new long[(int) (laneStarts[lane + 1] - laneStarts[lane])];
        long key = random(rowKey, window * LANES + lane);
        long blockStart = 0;
        for (int i = 0; i < shuffled.length; i++) {
            long at = laneStarts[lane] + i;
            if (i == 0 || at % blockRows == 0) {
                long block = at / blockRows;
                // The rows after the last whole block stay last.
                blockStart = firstRow + (block < blocks.size() ? blocks.at(block) : block) * blockRows;
            }
            int other = Math.floorMod(random(key, i), i + 1);
            shuffled[i] = shuffled[other];
            shuffled[other] = (blockStart + at % blockRows) % rows;
        }
        return shuffled;
    }
}
