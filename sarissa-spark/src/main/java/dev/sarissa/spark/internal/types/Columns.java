package dev.sarissa.spark.internal.types;

import dev.sarissa.types.ColumnTypes;
import java.math.BigDecimal;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Shows Arrow vectors to Spark without copying them. */
public final class Columns {
    private static final long MILLIS_PER_DAY = 86_400_000;
    private static final long NANOS_PER_MICRO = 1_000;

    private Columns() {}

    /** {@code type} is the one that {@link SparkTypes} gives the vector's column. */
    public static ColumnVector of(DataType type, FieldVector vector) {
        ArrowType arrow = vector.getField().getType();
        if (vector instanceof NullVector) {
            return new ArrowColumn(type, vector);
        } else if (vector instanceof StructVector struct) {
            StructField[] fields = ((StructType) type).fields();
            return new Struct(type, vector, children(struct, i -> fields[i].dataType()));
        } else if (!vector.getField().getChildren().isEmpty()) {
            return new Lists(type, vector);
        } else if (type instanceof StringType || type instanceof BinaryType) {
            return new Bytes(type, vector);
        } else if (type instanceof DecimalType) {
            return new Decimals(type, vector);
        } else if (vector instanceof BaseIntVector integers && !((ArrowType.Int) arrow).getIsSigned()) {
            long mask = (1L << ((ArrowType.Int) arrow).getBitWidth()) - 1;
            return new Widened(type, vector, row -> integers.getValueAsLong(row) & mask);
        } else if (vector instanceof Float2Vector halves) {
            return new Widened(type, vector, row -> Float.floatToRawIntBits(Float16.toFloat(halves.get(row))));
        }
        Plain plain = new Plain(type, vector);
        if (vector instanceof DateMilliVector) {
            return new Widened(type, vector, row -> Math.toIntExact(Math.floorDiv(plain.getLong(row), MILLIS_PER_DAY)));
        }
        boolean isTimed = vector instanceof TimeStampVector || vector instanceof DurationVector;
        long micros = isTimed ? ColumnTypes.tickNanos(arrow) / NANOS_PER_MICRO : 1;
        return micros == 1 ? plain : new Widened(type, vector, row -> Math.multiplyExact(plain.getLong(row), micros));
    }

    /** A struct of whole columns, which is never null. */
    public static ColumnVector struct(StructType type, ColumnVector[] fields) {
        return new Struct(type, fields);
    }

    /** The fragment ids in a column of row addresses. */
    public static ColumnVector fragmentIds(ColumnVector addresses) {
        return new ArrowColumn(DataTypes.LongType) {
            @Override
            public long getLong(int row) {
                return addresses.getLong(row) >>> Integer.SIZE;
            }
        };
    }

    private static ColumnVector[] children(StructVector struct, IntFunction<DataType> types) {
        return IntStream.range(0, struct.size())
                .mapToObj(i -> of(types.apply(i), (FieldVector) struct.getChildByOrdinal(i)))
                .toArray(ColumnVector[]::new);
    }

    /** Values that Arrow lays out as Spark does. */
    private static final class Plain extends ArrowColumn {
        private final long data;

        Plain(DataType type, FieldVector vector) {
            super(type, vector);
            data = vector.getDataBuffer().memoryAddress();
        }

        @Override
        public boolean getBoolean(int row) {
            return bit(data, row);
        }

        @Override
        public byte getByte(int row) {
            return Platform.getByte(null, data + row);
        }

        @Override
        public short getShort(int row) {
            return Platform.getShort(null, data + (long) row * Short.BYTES);
        }

        @Override
        public int getInt(int row) {
            return Platform.getInt(null, data + (long) row * Integer.BYTES);
        }

        @Override
        public long getLong(int row) {
            return Platform.getLong(null, data + (long) row * Long.BYTES);
        }

        @Override
        public float getFloat(int row) {
            return Platform.getFloat(null, data + (long) row * Float.BYTES);
        }

        @Override
        public float[] getFloats(int row, int count) {
            float[] values = new float[count];
            Platform.copyMemory(
                    null,
                    data + (long) row * Float.BYTES,
                    values,
                    Platform.FLOAT_ARRAY_OFFSET,
                    (long) count * Float.BYTES);
            return values;
        }

        @Override
        public double getDouble(int row) {
            return Platform.getDouble(null, data + (long) row * Double.BYTES);
        }
    }

    /** Values that Spark holds in a wider type or a finer unit. A float is given as its bits. */
    private static final class Widened extends ArrowColumn {
        private final IntToLongFunction values;

        Widened(DataType type, FieldVector vector, IntToLongFunction values) {
            super(type, vector);
            this.values = values;
        }

        @Override
        public short getShort(int row) {
            return (short) getLong(row);
        }

        @Override
        public int getInt(int row) {
            return (int) getLong(row);
        }

        @Override
        public long getLong(int row) {
            return isNullAt(row) ? 0 : values.applyAsLong(row);
        }

        @Override
        public float getFloat(int row) {
            return Float.intBitsToFloat(getInt(row));
        }
    }

    private static final class Decimals extends ArrowColumn {
        private final FieldVector vector;
        private final long data;
        private final long width;

        Decimals(DataType type, FieldVector vector) {
            super(type, vector);
            this.vector = vector;
            data = vector.getDataBuffer().memoryAddress();
            width = ((BaseFixedWidthVector) vector).getTypeWidth();
        }

        @Override
        public @Nullable Decimal getDecimal(int row, int precision, int scale) {
            if (isNullAt(row)) {
                return null;
            } else if (precision <= Decimal.MAX_LONG_DIGITS()) {
                return Decimal.createUnsafe(Platform.getLong(null, data + row * width), precision, scale);
            }
            BigDecimal value = vector instanceof UInt8Vector unsigned
                    ? new BigDecimal(unsigned.getObjectNoOverflow(row))
                    : (BigDecimal) vector.getObject(row);
            return Decimal.apply(value, precision, scale);
        }
    }

    /** Values that each span a range of bytes or of items. */
    private static class Ranges extends ArrowColumn {
        private final long fixedLength;
        private final boolean large;
        private final long offsets;

        Ranges(DataType type, FieldVector vector) {
            super(type, vector);
            fixedLength = vector instanceof FixedSizeListVector list
                    ? list.getListSize()
                    : vector instanceof FixedSizeBinaryVector binary ? binary.getByteWidth() : 0;
            large = vector instanceof BaseLargeVariableWidthVector || vector instanceof LargeListVector;
            offsets = fixedLength > 0 ? 0 : vector.getOffsetBuffer().memoryAddress();
        }

        final long start(int row) {
            if (fixedLength > 0) {
                return row * fixedLength;
            }
            return large
                    ? Platform.getLong(null, offsets + (long) row * Long.BYTES)
                    : Platform.getInt(null, offsets + (long) row * Integer.BYTES);
        }

        final int length(int row) {
            return Math.toIntExact(start(row + 1) - start(row));
        }
    }

    private static final class Bytes extends Ranges {
        /** Fewer rows would not repay the table of their strings. */
        private static final int SHARING_ROWS_MIN = 8192;

        private final long data;
        private final long lastSharedStart;
        private @Nullable ShortStrings shared;

        Bytes(DataType type, FieldVector vector) {
            super(type, vector);
            data = vector.getDataBuffer().memoryAddress();
            lastSharedStart = vector.getDataBuffer().capacity() - ShortStrings.READ_BYTES;
            int rows = vector.getValueCount();
            if (type instanceof StringType
                    && rows - numNulls() >= SHARING_ROWS_MIN
                    && start(rows) / rows < ShortStrings.BYTES_MAX) {
                shared = new ShortStrings();
            }
        }

        @Override
        public @Nullable UTF8String getUTF8String(int row) {
            if (isNullAt(row)) {
                return null;
            }
            long start = start(row);
            int length = length(row);
            if (shared != null && length <= ShortStrings.BYTES_MAX && start <= lastSharedStart) {
                UTF8String string = shared.find(data + start, length);
                if (string != null) {
                    return string;
                }
                shared = null;
            }
            return UTF8String.fromAddress(null, data + start, length);
        }

        @Override
        public byte @Nullable [] getBinary(int row) {
            return isNullAt(row)
                    ? null
                    : UTF8String.fromAddress(null, data + start(row), length(row))
                            .getBytes();
        }
    }

    private static final class Lists extends Ranges {
        /** An array's items, or a map's keys and values. */
        private final ColumnVector[] parts;

        Lists(DataType type, FieldVector vector) {
            super(type, vector);
            FieldVector items = vector.getChildrenFromFields().get(0);
            parts = type instanceof MapType map
                    ? children((StructVector) items, i -> i == 0 ? map.keyType() : map.valueType())
                    : new ColumnVector[] {of(((ArrayType) type).elementType(), items)};
        }

        @Override
        public @Nullable ColumnarArray getArray(int row) {
            return isNullAt(row) ? null : new ColumnarArray(parts[0], Math.toIntExact(start(row)), length(row));
        }

        @Override
        public @Nullable ColumnarMap getMap(int row) {
            return isNullAt(row) ? null : new ColumnarMap(parts[0], parts[1], Math.toIntExact(start(row)), length(row));
        }
    }

    private static final class Struct extends ArrowColumn {
        private final ColumnVector[] fields;

        Struct(DataType type, ColumnVector[] fields) {
            super(type);
            this.fields = fields;
        }

        Struct(DataType type, FieldVector vector, ColumnVector[] fields) {
            super(type, vector);
            this.fields = fields;
        }

        @Override
        public ColumnVector getChild(int ordinal) {
            return fields[ordinal];
        }
    }
}
