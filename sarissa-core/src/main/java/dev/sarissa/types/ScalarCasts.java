package dev.sarissa.types;

import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Exact casts of strings, binaries and times. {@link NumberCasts} has those of numbers. */
final class ScalarCasts {
    private static final int SHOWN_BYTES_MAX = 24;

    /** Copies a value that is not null, or returns false if that would change it. */
    interface Cast {
        boolean copy(int slot, int at);
    }

    private ScalarCasts() {}

    static Cast between(FieldVector from, FieldVector to, Casts.Floats floats) {
        return switch (from.getField().getType().getTypeID()) {
            case Int, FloatingPoint, Decimal ->
                NumberCasts.between((BaseFixedWidthVector) from, (BaseFixedWidthVector) to, floats);
            case Date, Time, Timestamp, Duration -> times((BaseFixedWidthVector) from, (BaseFixedWidthVector) to);
            default -> bytes(from, to);
        };
    }

    private static Cast bytes(FieldVector from, FieldVector to) {
        if (to instanceof FixedSizeBinaryVector fixed) {
            return (slot, at) -> {
                byte[] value = bytesAt(from, slot);
                if (value.length == fixed.getByteWidth()) {
                    fixed.setSafe(at, value);
                }
                return value.length == fixed.getByteWidth();
            };
        }
        VariableWidthFieldVector target = (VariableWidthFieldVector) to;
        if (!Layouts.isPackedBytes(from)) {
            return (slot, at) -> {
                target.setSafe(at, bytesAt(from, slot));
                return true;
            };
        }
        return (slot, at) -> {
            long length = Layouts.length(from, slot);
            if (length <= Integer.MAX_VALUE) {
                ByteBuffer value = from.getDataBuffer().nioBuffer(Layouts.start(from, slot), (int) length);
                target.setSafe(at, value, 0, (int) length);
            }
            return length <= Integer.MAX_VALUE;
        };
    }

    private static byte[] bytesAt(FieldVector vector, int slot) {
        return vector instanceof FixedSizeBinaryVector fixed
                ? fixed.get(slot)
                : ((VariableWidthFieldVector) vector).get(slot);
    }

    private static Cast times(BaseFixedWidthVector from, BaseFixedWidthVector to) {
        long fromTick = ColumnTypes.tickNanos(from.getField().getType());
        long toTick = ColumnTypes.tickNanos(to.getField().getType());
        // A date in milliseconds still holds only whole days.
        long finest = to.getField().getType() instanceof ArrowType.Date ? ColumnTypes.NANOS_PER_DAY : toTick;
        long divisor = Math.max(1, finest / fromTick);
        long factor = Math.max(fromTick, finest) / toTick;
        long max = (to.getTypeWidth() == Integer.BYTES ? Integer.MAX_VALUE : Long.MAX_VALUE) / factor;
        long min = (to.getTypeWidth() == Integer.BYTES ? Integer.MIN_VALUE : Long.MIN_VALUE) / factor;
        return (slot, at) -> {
            long ticks = Layouts.number(from, slot);
            long whole = ticks / divisor;
            return whole * divisor == ticks && whole >= min && whole <= max && NumberCasts.put(to, at, whole * factor);
        };
    }

    /** A value that is not null, in a few words for a message. */
    static String show(FieldVector vector, int slot) {
        return switch (vector.getField().getType().getTypeID()) {
            case Int, FloatingPoint, Decimal -> NumberCasts.show((BaseFixedWidthVector) vector, slot);
            case Date, Time, Timestamp, Duration ->
                showTime(vector.getField().getType(), Layouts.number((BaseFixedWidthVector) vector, slot));
            default -> showBytes(vector, slot);
        };
    }

    private static String showBytes(FieldVector vector, int slot) {
        long length = Layouts.isPackedBytes(vector) ? Layouts.length(vector, slot) : bytesAt(vector, slot).length;
        return length > SHOWN_BYTES_MAX
                ? "a value of %d bytes".formatted(length)
                : "X'%s'".formatted(HexFormat.of().formatHex(bytesAt(vector, slot)));
    }

    private static String showTime(ArrowType type, long ticks) {
        try {
            Duration time = Duration.ofNanos(ColumnTypes.tickNanos(type)).multipliedBy(ticks);
            if (type instanceof ArrowType.Duration) {
                return time.toString();
            } else if (type instanceof ArrowType.Time) {
                return LocalTime.ofNanoOfDay(time.toNanos()).toString();
            }
            Instant instant = Instant.EPOCH.plus(time);
            return type instanceof ArrowType.Timestamp stamp && Casts.hasZone(stamp)
                    ? instant.toString()
                    : LocalDateTime.ofInstant(instant, ZoneOffset.UTC).toString();
        } catch (ArithmeticException | DateTimeException beyondTheCalendar) {
            return Long.toString(ticks);
        }
    }
}
