package dev.sarissa.internal.scan;

import dev.sarissa.EpochOptions;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * The places of an epoch that fall to one rank, in order. The places of each step are sorted by lane, and cut into a part for each
 * rank. So a rank keeps to the same few lanes, and no two read the same blocks, but for those at the cuts.
 */
final class RankPlaces {
    private static final int LANES = EpochOrder.LANES;

    private final EpochOrder order;
    private final EpochOptions options;
    private long stepStart;
    private long[] places = {};
    private int next;

    RankPlaces(EpochOrder order, EpochOptions options) {
        this.order = order;
        this.options = options;
        stepStart = options.start();
    }

    boolean hasNext() {
        while (next == places.length && stepStart < order.rows()) {
            long end = stepStart + Math.min(order.rows() - stepStart, options.batchRows() * options.worldSize());
            places = options.worldSize() == 1 ? LongStream.range(stepStart, end).toArray() : share(stepStart, end);
            next = 0;
            stepStart = end;
        }
        return next < places.length;
    }

    /** Only after {@link #hasNext}. */
    long peek() {
        return places[next];
    }

    long next() {
        return places[next++];
    }

    private long[] share(long start, long end) {
        long each = (end - start) / options.worldSize();
        long spare = (end - start) % options.worldSize();
        long before = each * options.rank() + Math.min(spare, options.rank());
        long[] share = new long[(int) each + (options.rank() < spare ? 1 : 0)];
        long[] counts = countByLane(start, end);
        int filled = 0;
        for (int lane = 0; filled < share.length; lane++) {
            long skipped = Math.min(before, counts[lane]);
            before -= skipped;
            if (skipped < counts[lane]) {
                long firstRound = start / LANES + (order.placeOf(start / LANES, lane) < start ? 1 : 0);
                for (long i = skipped; i < counts[lane] && filled < share.length; i++) {
                    share[filled++] = order.placeOf(firstRound + i, lane);
                }
            }
        }
        Arrays.sort(share);
        return share;
    }

    /** A whole round has a place in every lane, so only those at the ends are looked at. */
    private long[] countByLane(long start, long end) {
        long wholeStart = Math.min(end, (start + LANES - 1) / LANES * LANES);
        long wholeEnd = Math.max(wholeStart, end / LANES * LANES);
        long[] counts = new long[LANES];
        Arrays.fill(counts, (wholeEnd - wholeStart) / LANES);
        LongStream.concat(LongStream.range(start, wholeStart), LongStream.range(wholeEnd, end))
                .forEach(place -> counts[order.laneOf(place)]++);
        return counts;
    }
}
