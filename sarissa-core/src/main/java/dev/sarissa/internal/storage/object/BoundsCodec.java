package dev.sarissa.internal.storage.object;

/** The stored form of {@link Bounds}. */
public final class BoundsCodec {
    private static final int NULL = 1;
    private static final int NAN = 2;
    private static final int VALUE = 4;
    private static final int MAX = 8;

    private BoundsCodec() {}

    public static void write(Bounds bounds, Encoder out) {
        byte[] max = bounds.mayHaveValue() ? bounds.max() : null;
        out.number((bounds.mayHaveNull() ? NULL : 0)
                | (bounds.mayHaveNan() ? NAN : 0)
                | (bounds.mayHaveValue() ? VALUE : 0)
                | (max != null ? MAX : 0));
        if (bounds.mayHaveValue()) {
            out.bytes(bounds.min());
        }
        if (max != null) {
            out.bytes(max);
        }
    }

    public static Bounds read(Decoder in) {
        int flags = in.count();
        byte[] min = (flags & VALUE) != 0 ? in.bytes() : Bounds.NOTHING.min();
        byte[] max = (flags & MAX) != 0 ? in.bytes() : null;
        if (flags == (NULL | NAN | VALUE) && min.length == 0) {
            return Bounds.UNKNOWN;
        }
        return new Bounds((flags & NULL) != 0, (flags & NAN) != 0, (flags & VALUE) != 0, min, max);
    }
}
