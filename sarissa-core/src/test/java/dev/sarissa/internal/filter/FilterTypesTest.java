package dev.sarissa.internal.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.roaringbitmap.RoaringBitmap;

/** Every comparable Arrow type, including those that DuckDB lacks, against a comparison of one value at a time. */
class FilterTypesTest {
    private static final int ROWS = 130;
    private static final Map<String, IntPredicate> OPERATORS = new TreeMap<>(Map.<String, IntPredicate>of(
            "=", order -> order == 0,
            "!=", order -> order != 0,
            "<", order -> order < 0,
            "<=", order -> order <= 0,
            ">", order -> order > 0,
            ">=", order -> order >= 0));

    static List<Field> fields() {
        return SampleFields.scalars();
    }

    @ParameterizedTest
    @MethodSource("fields")
    void comparesAsTheValuesDo(Field field) {
        List<Field> fields = List.of(SampleFields.named("x", field), SampleFields.named("y", field));
        try (BufferAllocator allocator = new RootAllocator();
                VectorSchemaRoot batch = new RandomBatches(7).next(fields, ROWS, allocator)) {
            FilterSample sample = new FilterSample(batch, allocator);
            FieldVector x = batch.getVector(0);
            FieldVector y = batch.getVector(1);
            OPERATORS.forEach((operator, holds) -> {
                sample.check("x " + operator + " y", rows(row -> holds(x, row, holds, y, row)));
                for (int i = 0; i < ROWS; i += 5) {
                    int other = i;
                    String literal = x.isNull(other) ? "NULL" : literal(x, other);
                    if (literal != null) {
                        sample.check("x " + operator + " " + literal, rows(row -> holds(x, row, holds, x, other)));
                    }
                }
            });
        }
    }

    @Test
    void comparesIntsWithBoundsAtTheEndsOfTheirRangeAndBeyond() {
        int[] values = {Integer.MIN_VALUE, Integer.MIN_VALUE + 1, -1, 0, Integer.MAX_VALUE - 1, Integer.MAX_VALUE};
        long[] bounds = {
            Long.MIN_VALUE,
            Integer.MIN_VALUE - 1L,
            Integer.MIN_VALUE,
            0,
            Integer.MAX_VALUE,
            Integer.MAX_VALUE + 1L,
            Long.MAX_VALUE
        };
        try (BufferAllocator allocator = new RootAllocator();
                IntVector x = new IntVector("x", allocator)) {
            IntStream.range(0, ROWS).forEach(row -> x.setSafe(row, values[row % values.length]));
            x.setValueCount(ROWS);
            FilterSample sample = new FilterSample(VectorSchemaRoot.of(x), allocator);
            for (long bound : bounds) {
                OPERATORS.forEach((operator, holds) -> sample.check(
                        "x " + operator + " " + bound, rows(row -> holds.test(Long.compare(x.get(row), bound)))));
            }
        }
    }

    private static RoaringBitmap rows(IntPredicate test) {
        return RoaringBitmap.bitmapOf(IntStream.range(0, ROWS).filter(test).toArray());
    }

    private static boolean holds(FieldVector a, int aRow, IntPredicate operator, FieldVector b, int bRow) {
        if (a.isNull(aRow) || b.isNull(bRow)) {
            return false;
        }
        Object left = value(a, aRow);
        Object right = value(b, bRow);
        if (left instanceof byte[] bytes) {
            return operator.test(Arrays.compareUnsigned(bytes, (byte[]) right));
        }
        return operator.test(
                left instanceof Double number
                        ? Double.compare(number + 0.0, (Double) right + 0.0)
                        : ((BigInteger) left).compareTo((BigInteger) right));
    }

    /** Bytes, a double, or the stored whole number. */
    private static Object value(FieldVector vector, int row) {
        ArrowType type = vector.getField().getType();
        if (vector instanceof VariableWidthFieldVector bytes) {
            return bytes.get(row);
        } else if (vector instanceof FixedSizeBinaryVector bytes) {
            return bytes.get(row);
        } else if (vector instanceof Float2Vector halves) {
            return (double) Float16.toFloat(halves.get(row));
        } else if (type instanceof ArrowType.FloatingPoint) {
            return ((Number) vector.getObject(row)).doubleValue();
        } else if (type instanceof ArrowType.Bool) {
            return (Boolean) vector.getObject(row) ? BigInteger.ONE : BigInteger.ZERO;
        }
        byte[] bytes = new byte[((BaseFixedWidthVector) vector).getTypeWidth()];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = vector.getDataBuffer().getByte((row + 1L) * bytes.length - 1 - i);
        }
        boolean unsigned = type instanceof ArrowType.Int integer && !integer.getIsSigned();
        return unsigned ? new BigInteger(1, bytes) : new BigInteger(bytes);
    }

    /** A literal that equals the value, if the language has one. */
    private static @Nullable String literal(FieldVector vector, int row) {
        ArrowType type = vector.getField().getType();
        Object value = value(vector, row);
        if (value instanceof byte[] bytes) {
            return type instanceof ArrowType.Utf8 || type instanceof ArrowType.LargeUtf8
                    ? "'" + new String(bytes, UTF_8) + "'"
                    : "X'" + HexFormat.of().formatHex(bytes) + "'";
        } else if (value instanceof Double number) {
            return Double.isFinite(number) ? number.toString() : "'" + number + "'";
        }
        BigInteger count = (BigInteger) value;
        if (type instanceof ArrowType.Decimal decimal) {
            return new BigDecimal(count, decimal.getScale()).toPlainString();
        } else if (type instanceof ArrowType.Timestamp timestamp) {
            return timestamp(count.multiply(nanos(timestamp.getUnit().ordinal())));
        } else if (type instanceof ArrowType.Date date) {
            boolean days = date.getUnit() == DateUnit.DAY;
            return timestamp(count.multiply(days ? BigInteger.valueOf(86_400_000_000_000L) : nanos(1)));
        } else if (type instanceof ArrowType.Time time) {
            BigInteger nanos = count.multiply(nanos(time.getUnit().ordinal()));
            return nanos.signum() >= 0 && nanos.bitLength() <= 46
                    ? "'" + LocalTime.ofNanoOfDay(nanos.longValue()) + "'"
                    : null;
        } else if (type instanceof ArrowType.Bool) {
            return vector.getObject(row).toString();
        }
        return type instanceof ArrowType.Int ? count.toString() : null;
    }

    private static BigInteger nanos(int thousandthsOfSecond) {
        return BigInteger.TEN.pow(9 - 3 * thousandthsOfSecond);
    }

    private static @Nullable String timestamp(BigInteger nanos) {
        BigInteger fraction = nanos.mod(nanos(0));
        BigInteger seconds = nanos.subtract(fraction).divide(nanos(0));
        if (seconds.bitLength() > 37) {
            return null;
        }
        LocalDateTime time = LocalDateTime.ofEpochSecond(seconds.longValue(), fraction.intValue(), ZoneOffset.UTC);
        return "TIMESTAMP '" + time.format(DateTimeFormatter.ISO_LOCAL_DATE_TIME) + "'";
    }
}
