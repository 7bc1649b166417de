package dev.sarissa.internal.storage.object;

import java.io.Serializable;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a set of values may hold. Bounds only exclude: they never prove that a value is there.
 *
 * <p>Values are compared as unsigned bytes, in an encoding that keeps their order, so metadata needs no types.
 *
 * @param mayHaveValue whether there may be a value other than null and NaN
 * @param min no such value is below this; empty if there is no lower bound
 * @param max no such value is above this; null if there is no upper bound
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed, and compared by content below.
public record Bounds(boolean mayHaveNull, boolean mayHaveNan, boolean mayHaveValue, byte[] min, byte @Nullable [] max)
        implements Serializable {
    public static final Bounds UNKNOWN = new Bounds(true, true, true, new byte[0], null);
    public static final Bounds ALL_NULL = new Bounds(true, false, false, new byte[0], null);
    public static final Bounds NOTHING = new Bounds(false, false, false, new byte[0], null);

    private static final int NULL = 1;
    private static final int NAN = 2;
    private static final int VALUE = 4;
    private static final int MAX = 8;

    public static Bounds read(Decoder in) {
        int flags = in.count();
        byte[] min = (flags & VALUE) != 0 ? in.bytes() : NOTHING.min;
        byte[] max = (flags & MAX) != 0 ? in.bytes() : null;
        if (flags == (NULL | NAN | VALUE) && min.length == 0) {
            return UNKNOWN;
        }
        return new Bounds((flags & NULL) != 0, (flags & NAN) != 0, (flags & VALUE) != 0, min, max);
    }

    public void write(Encoder out) {
        int flags = (mayHaveNull ? NULL : 0) | (mayHaveNan ? NAN : 0);
        if (!mayHaveValue) {
            out.number(flags);
        } else if (max == null) {
            out.number(flags | VALUE).bytes(min);
        } else {
            out.number(flags | VALUE | MAX).bytes(min).bytes(max);
        }
    }

    /** Bounds that admit whatever either side admits. */
    public Bounds union(Bounds other) {
        boolean nulls = mayHaveNull || other.mayHaveNull;
        boolean nans = mayHaveNan || other.mayHaveNan;
        if (!mayHaveValue || !other.mayHaveValue) {
            Bounds range = mayHaveValue ? this : other;
            return new Bounds(nulls, nans, range.mayHaveValue, range.min, range.max);
        }
        byte[] lower = Arrays.compareUnsigned(min, other.min) <= 0 ? min : other.min;
        if (max == null || other.max == null) {
            return new Bounds(nulls, nans, true, lower, null);
        }
        return new Bounds(nulls, nans, true, lower, Arrays.compareUnsigned(max, other.max) >= 0 ? max : other.max);
    }

    /** The bytes that the two ends take. */
    public int length() {
        return min.length + (max == null ? 0 : max.length);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Bounds that
                && mayHaveNull == that.mayHaveNull
                && mayHaveNan == that.mayHaveNan
                && mayHaveValue == that.mayHaveValue
                && Arrays.equals(min, that.min)
                && Arrays.equals(max, that.max);
    }

    @Override
    public int hashCode() {
        return Objects.hash(mayHaveNull, mayHaveNan, mayHaveValue, Arrays.hashCode(min), Arrays.hashCode(max));
    }

    @Override
    public String toString() {
        HexFormat hex = HexFormat.of();
        String range = mayHaveValue ? hex.formatHex(min) + ".." + (max == null ? "" : hex.formatHex(max)) : "none";
        return "[" + range + (mayHaveNull ? ", null" : "") + (mayHaveNan ? ", NaN" : "") + "]";
    }
}
