package dev.sarissa.internal.lance.page;

import org.jspecify.annotations.Nullable;

/** Recognizes Lance's descriptions of how values are compressed. Whatever has a further field is not recognized. */
final class Encodings {
    private static final int FLAT = 1;
    private static final int VARIABLE = 2;
    private static final int OUT_OF_LINE_BITPACKING = 4;
    private static final int INLINE_BITPACKING = 5;
    private static final int FSST = 6;
    private static final int RLE = 8;
    private static final int FIXED_SIZE_LIST = 11;

    private static final int ALL_VALID_LAYER = 1;
    private static final int NULLABLE_LAYER = 3;

    private Encodings() {}

    /** Values of varying size, each with an offset or a length of {@code offsetBytes}. */
    record Varying(int offsetBytes, Symbols symbols) {}

    /** Whether a page has values that are inside nothing, and may be null just if {@code nullable}. */
    static boolean isOneLayer(long[] layers, boolean nullable) {
        return layers.length == 1 && layers[0] == (nullable ? NULLABLE_LAYER : ALL_VALID_LAYER);
    }

    /** The bits of each value if they are stored as they are, and otherwise 0. */
    static long flatBits(Proto encoding) {
        if (is(encoding, FIXED_SIZE_LIST, 1, 2)) {
            Proto list = encoding.child(FIXED_SIZE_LIST);
            return list.number(1) * itemBits(list.child(2));
        }
        return itemBits(encoding);
    }

    private static long itemBits(Proto encoding) {
        return is(encoding, FLAT, 1) ? encoding.child(FLAT).number(1) : 0;
    }

    static @Nullable Varying varying(Proto encoding) {
        boolean hasSymbols = is(encoding, FSST, 1, 2);
        int offsetBytes = offsetBytes(hasSymbols ? encoding.child(FSST, 2) : encoding);
        Symbols symbols = hasSymbols ? Symbols.of(encoding.child(FSST, 1).bytes()) : Symbols.NONE;
        return offsetBytes == 0 || symbols == null ? null : new Varying(offsetBytes, symbols);
    }

    /** The size of each offset if values of varying size are stored as they are, and otherwise 0. */
    static int offsetBytes(Proto encoding) {
        long bits = is(encoding, VARIABLE, 1) ? flatBits(encoding.child(VARIABLE, 1)) : 0;
        return bits == Integer.SIZE || bits == Long.SIZE ? (int) bits / Byte.SIZE : 0;
    }

    static @Nullable Numbers numbers(Proto encoding) {
        if (is(encoding, INLINE_BITPACKING, 1)) {
            long bits = encoding.child(INLINE_BITPACKING).number(1);
            return isWord(bits) ? new Numbers.Packed((int) bits) : null;
        }
        if (is(encoding, OUT_OF_LINE_BITPACKING, 1, 3)) {
            long bits = encoding.child(OUT_OF_LINE_BITPACKING).number(1);
            long packedBits = flatBits(encoding.child(OUT_OF_LINE_BITPACKING, 3));
            return isWord(bits) && packedBits > 0 && packedBits < bits
                    ? new Numbers.PackedAlike((int) bits, (int) packedBits)
                    : null;
        }
        if (is(encoding, RLE, 1, 2)) {
            long bits = flatBits(encoding.child(RLE, 1));
            return isWord(bits) && flatBits(encoding.child(RLE, 2)) == Byte.SIZE ? new Numbers.Runs((int) bits) : null;
        }
        long bits = itemBits(encoding);
        return bits == 1 || isWord(bits) ? new Numbers.Flat((int) bits) : null;
    }

    private static boolean isWord(long bits) {
        return bits % Byte.SIZE == 0 && Words.isWidth(bits / Byte.SIZE);
    }

    private static boolean is(Proto encoding, int kind, int... fields) {
        return encoding.has(kind)
                && encoding.hasOnly(kind)
                && encoding.child(kind).hasOnly(fields);
    }
}
