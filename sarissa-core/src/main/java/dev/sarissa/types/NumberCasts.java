package dev.sarissa.types;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Exact casts between integers, floats and decimals. A float also stands for the shortest decimal fraction to which
 * it is the nearest, so 0.1 passes between the two. Integers must be equal.
 */
final class NumberCasts {
    private static final double TWO_TO_THE_63 = 0x1p63;

    private NumberCasts() {}

    static ScalarCasts.Cast between(BaseFixedWidthVector from, BaseFixedWidthVector to, Casts.Floats floats) {
        ArrowType source = from.getField().getType();
        ArrowType target = to.getField().getType();
        boolean rounds = floats == Casts.Floats.ROUNDED;
        if (source instanceof ArrowType.Int given && target instanceof ArrowType.Int wanted) {
            return (slot, at) -> {
                long value = integer(from, given, slot);
                // Beyond a long there is only uint64, from which no other integer type takes such a value.
                return (value >= 0 || given.getIsSigned()) && putInteger(to, wanted, at, value);
            };
        } else if (source instanceof ArrowType.Int given && target instanceof ArrowType.FloatingPoint) {
            return (slot, at) -> {
                long value = integer(from, given, slot);
                boolean fitsDouble = (value >= 0 || given.getIsSigned()) && value < 1L << 53 && value > -(1L << 53);
                return fitsDouble
                        ? putFloat(to, at, (double) value, rounds)
                        : putDecimal(to, target, at, decimal(from, slot), rounds);
            };
        } else if (!(source instanceof ArrowType.FloatingPoint)) {
            return (slot, at) -> putDecimal(to, target, at, decimal(from, slot), rounds);
        } else if (target instanceof ArrowType.FloatingPoint) {
            return (slot, at) -> putFloat(to, at, real(from, slot), rounds);
        }
        return (slot, at) -> {
            double value = real(from, slot);
            if (target instanceof ArrowType.Int wanted && Math.abs(value) < TWO_TO_THE_63) {
                return value == Math.rint(value) && putInteger(to, wanted, at, (long) value);
            }
            return Double.isFinite(value) && putDecimal(to, target, at, decimalFor(from, value, scale(target)), rounds);
        };
    }

    /** Sets a slot, and returns true. */
    static boolean put(BaseFixedWidthVector vector, int slot, long bits) {
        Layouts.setNumber(vector, slot, bits);
        return true;
    }

    static String show(BaseFixedWidthVector vector, int slot) {
        if (vector.getField().getType() instanceof ArrowType.FloatingPoint) {
            double value = real(vector, slot);
            return vector instanceof Float8Vector ? Double.toString(value) : Float.toString((float) value);
        }
        return decimal(vector, slot).toPlainString();
    }

    /** A uint64 beyond a long is negative. */
    private static long integer(BaseFixedWidthVector vector, ArrowType.Int type, int slot) {
        return Layouts.number(vector, slot) & (type.getIsSigned() ? -1L : -1L >>> (Long.SIZE - type.getBitWidth()));
    }

    private static double real(BaseFixedWidthVector vector, int slot) {
        long bits = Layouts.number(vector, slot);
        return switch (vector.getTypeWidth()) {
            case Short.BYTES -> Float16.toFloat((short) bits);
            case Integer.BYTES -> Float.intBitsToFloat((int) bits);
            default -> Double.longBitsToDouble(bits);
        };
    }

    private static BigDecimal decimal(BaseFixedWidthVector vector, int slot) {
        if (vector.getField().getType() instanceof ArrowType.Int type) {
            long value = integer(vector, type, slot);
            return value >= 0 || type.getIsSigned()
                    ? BigDecimal.valueOf(value)
                    : new BigDecimal(Long.toUnsignedString(value));
        }
        return (BigDecimal) vector.getObject(slot);
    }

    private static int scale(ArrowType exact) {
        return exact instanceof ArrowType.Decimal decimal ? decimal.getScale() : 0;
    }

    /** The decimal for a finite float: its exact value, unless only its shortest spelling has so few places. */
    private static BigDecimal decimalFor(BaseFixedWidthVector floats, double value, int placesMax) {
        BigDecimal exact = new BigDecimal(value);
        for (int places = 1; places <= placesMax && exact.scale() > placesMax; places++) {
            BigDecimal rounded = exact.setScale(places, RoundingMode.HALF_EVEN);
            if (nearest(floats, rounded.doubleValue()) == value) {
                return rounded;
            }
        }
        return exact;
    }

    private static double nearest(BaseFixedWidthVector floats, double value) {
        return switch (floats.getTypeWidth()) {
            case Short.BYTES -> Float16.toFloat(Float16.toFloat16((float) value));
            case Integer.BYTES -> (float) value;
            default -> value;
        };
    }

    static boolean putInteger(BaseFixedWidthVector to, ArrowType.Int type, int at, long value) {
        int unused = Long.SIZE - type.getBitWidth();
        boolean fits = type.getIsSigned()
                ? (value << unused) >> unused == value
                : value >= 0 && (value << unused) >>> unused == value;
        return fits && put(to, at, value);
    }

    static boolean putFloat(BaseFixedWidthVector to, int at, double value, boolean rounds) {
        double held = nearest(to, value);
        if (held != value && !Double.isNaN(value) && !(rounds && Double.isFinite(held))) {
            return false;
        }
        long bits = switch (to.getTypeWidth()) {
            case Short.BYTES -> Float16.toFloat16(Double.isNaN(value) ? Float.NaN : (float) held);
            case Integer.BYTES -> Float.floatToRawIntBits((float) held);
            default -> Double.doubleToRawLongBits(held);
        };
        return put(to, at, bits);
    }

    static boolean putDecimal(BaseFixedWidthVector to, ArrowType type, int at, BigDecimal value, boolean rounds) {
        if (type instanceof ArrowType.FloatingPoint) {
            double held = nearest(to, value.doubleValue());
            int places = Math.max(0, value.stripTrailingZeros().scale());
            return Double.isFinite(held)
                    && (rounds || decimalFor(to, held, places).compareTo(value) == 0)
                    && putFloat(to, at, held, false);
        }
        BigDecimal scaled = value.setScale(scale(type), RoundingMode.DOWN);
        if (scaled.compareTo(value) != 0) {
            return false;
        } else if (type instanceof ArrowType.Int wanted) {
            BigInteger integer = scaled.unscaledValue();
            return integer.bitLength() < Long.SIZE
                    ? putInteger(to, wanted, at, integer.longValue())
                    : to instanceof UInt8Vector
                            && integer.signum() > 0
                            && integer.bitLength() == Long.SIZE
                            && put(to, at, integer.longValue());
        } else if (scaled.precision() > ((ArrowType.Decimal) type).getPrecision()) {
            return false;
        } else if (to instanceof DecimalVector narrow) {
            narrow.setSafe(at, scaled);
        } else {
            ((Decimal256Vector) to).setSafe(at, scaled);
        }
        return true;
    }
}
