package dev.sarissa.internal.scan.batch;

import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Positions in ascending order, with the index that each had. A radix sort finds both several times faster than a sort and a search.
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
record Ordering(long[] sorted, int[] origins) {
    private static final int DIGIT_BITS = 11;
    private static final int DIGITS = 1 << DIGIT_BITS;

    /** None may be negative. */
    static Ordering of(long[] positions) {
        Ordering from = new Ordering(
                positions.clone(), IntStream.range(0, positions.length).toArray());
        Ordering to = new Ordering(new long[positions.length], new int[positions.length]);
        int bits = Long.SIZE
                - Long.numberOfLeadingZeros(LongStream.of(positions).max().orElse(0));
        for (int shift = 0; shift < bits; shift += DIGIT_BITS) {
            from.distribute(shift, to);
            Ordering spare = from;
            from = to;
            to = spare;
        }
        return from;
    }

    private void distribute(int shift, Ordering to) {
        int[] next = new int[DIGITS + 1];
        for (long position : sorted) {
            next[digit(position, shift) + 1]++;
        }
        for (int digit = 1; digit < DIGITS; digit++) {
            next[digit] += next[digit - 1];
        }
        for (int i = 0; i < sorted.length; i++) {
            int at = next[digit(sorted[i], shift)]++;
            to.sorted[at] = sorted[i];
            to.origins[at] = origins[i];
        }
    }

    private static int digit(long position, int shift) {
        return (int) (position >>> shift) & (DIGITS - 1);
    }
}
