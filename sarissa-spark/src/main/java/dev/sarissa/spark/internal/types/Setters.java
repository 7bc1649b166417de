package dev.sarissa.spark.internal.types;

import dev.sarissa.InvalidInputException;
import java.math.BigDecimal;
import java.util.stream.IntStream;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** Copies Spark's values into Arrow vectors. A value that its column cannot hold is refused; only floats are rounded. */
final class Setters {
    private final String column;
    private byte[] scratch = new byte[0];

    /** Sets one slot of a vector, and returns about how many bytes that took. Slots are set in ascending order. */
    interface Setter {
        long set(int slot, SpecializedGetters row, int ordinal);
    }

    /** The same for a value of a fixed width. */
    private interface Fixed {
        void set(int slot, SpecializedGetters row, int ordinal);
    }

    Setters(String column) {
        this.column = column;
    }

    Setter of(DataType type, FieldVector vector) {
        if (vector instanceof NullVector) {
            return (slot, row, ordinal) -> 0;
        }
        Setter present = present(type, vector);
        long nullBytes = vector instanceof FixedSizeListVector list
                ? (long) list.getListSize() * ((ArrayType) type).elementType().defaultSize()
                : Long.BYTES;
        return (slot, row, ordinal) -> {
            if (row.isNullAt(ordinal)) {
                vector.setNull(slot);
                return nullBytes;
            }
            return present.set(slot, row, ordinal);
        };
    }

    private Setter present(DataType type, FieldVector vector) {
        if (vector instanceof StructVector struct) {
            StructField[] fields = ((StructType) type).fields();
            Setter[] children = IntStream.range(0, fields.length)
                    .mapToObj(i -> of(fields[i].dataType(), (FieldVector) struct.getChildByOrdinal(i)))
                    .toArray(Setter[]::new);
            return (slot, row, ordinal) -> {
                struct.setIndexDefined(slot);
                InternalRow value = row.getStruct(ordinal, children.length);
                long bytes = 0;
                for (int i = 0; i < children.length; i++) {
                    bytes += children[i].set(slot, value, i);
                }
                return bytes;
            };
        } else if (type instanceof ArrayType array) {
            Setter item = of(array.elementType(), vector.getChildrenFromFields().get(0));
            return (slot, row, ordinal) -> {
                ArrayData items = row.getArray(ordinal);
                return setItems(item, startList(vector, slot, items.numElements()), items);
            };
        } else if (type instanceof MapType map) {
            return map(map, vector);
        } else if (vector instanceof VariableWidthFieldVector bytes) {
            return type instanceof StringType ? text(bytes) : binary(bytes);
        }
        Fixed fixed = fixed(type, vector);
        long width = Math.max(1, ((BaseFixedWidthVector) vector).getTypeWidth());
        return (slot, row, ordinal) -> {
            fixed.set(slot, row, ordinal);
            return width;
        };
    }

    private Setter map(MapType map, FieldVector vector) {
        StructVector entries = (StructVector) vector.getChildrenFromFields().get(0);
        Setter key = of(map.keyType(), (FieldVector) entries.getChildByOrdinal(0));
        Setter value = of(map.valueType(), (FieldVector) entries.getChildByOrdinal(1));
        return (slot, row, ordinal) -> {
            MapData pairs = row.getMap(ordinal);
            int start = startList(vector, slot, pairs.numElements());
            for (int i = 0; i < pairs.numElements(); i++) {
                entries.setIndexDefined(start + i);
            }
            return setItems(key, start, pairs.keyArray()) + setItems(value, start, pairs.valueArray());
        };
    }

    private static long setItems(Setter item, int start, ArrayData items) {
        long bytes = Integer.BYTES;
        for (int i = 0; i < items.numElements(); i++) {
            bytes += item.set(start + i, items, i);
        }
        return bytes;
    }

    /** Gives a list its length, and returns the slot of its first item. */
    private int startList(FieldVector vector, int slot, int length) {
        if (vector instanceof FixedSizeListVector fixed) {
            if (length != fixed.getListSize()) {
                throw refused("an array of %d items, as its vectors have %d".formatted(length, fixed.getListSize()));
            }
            return fixed.startNewValue(slot);
        } else if (vector instanceof LargeListVector large) {
            int start = Math.toIntExact(large.startNewValue(slot));
            large.endValue(slot, length);
            return start;
        }
        int start = ((ListVector) vector).startNewValue(slot);
        ((ListVector) vector).endValue(slot, length);
        return start;
    }

    private Setter text(VariableWidthFieldVector vector) {
        return (slot, row, ordinal) -> {
            UTF8String text = row.getUTF8String(ordinal);
            if (!text.isValid()) {
                throw refused("a string that is not valid UTF-8");
            }
            if (scratch.length < text.numBytes()) {
                scratch = new byte[Math.max(text.numBytes(), 2 * scratch.length)];
            }
            text.writeToMemory(scratch, Platform.BYTE_ARRAY_OFFSET);
            vector.setSafe(slot, scratch, 0, text.numBytes());
            return (long) Integer.BYTES + text.numBytes();
        };
    }

    private static Setter binary(VariableWidthFieldVector vector) {
        return (slot, row, ordinal) -> {
            byte[] value = row.getBinary(ordinal);
            vector.setSafe(slot, value, 0, value.length);
            return (long) Integer.BYTES + value.length;
        };
    }

    private Fixed fixed(DataType type, FieldVector vector) {
        if (vector instanceof BitVector bits) {
            return (slot, row, i) -> bits.setSafe(slot, row.getBoolean(i) ? 1 : 0);
        } else if (vector instanceof Float2Vector halves) {
            return (slot, row, i) -> halves.setSafe(slot, Float16.toFloat16(row.getFloat(i)));
        } else if (vector instanceof Float4Vector floats) {
            return (slot, row, i) -> floats.setSafe(slot, row.getFloat(i));
        } else if (vector instanceof Float8Vector doubles) {
            return (slot, row, i) -> doubles.setSafe(slot, row.getDouble(i));
        } else if (type instanceof DecimalType decimal) {
            return decimal(decimal, vector);
        } else if (vector instanceof BaseIntVector integers) {
            return integer(type, integers, (ArrowType.Int) vector.getField().getType());
        } else if (vector instanceof DateDayVector days) {
            return (slot, row, i) -> days.setSafe(slot, row.getInt(i));
        } else if (vector instanceof DateMilliVector days) {
            return (slot, row, i) -> days.setSafe(slot, row.getInt(i) * Columns.MILLIS_PER_DAY);
        } else if (vector instanceof FixedSizeBinaryVector binary) {
            return (slot, row, i) -> {
                byte[] value = row.getBinary(i);
                if (value.length != binary.getByteWidth()) {
                    throw refused("%d bytes, as its values have %d".formatted(value.length, binary.getByteWidth()));
                }
                binary.setSafe(slot, value);
            };
        }
        long unit = SparkTypes.micros(vector.getField().getType());
        return vector instanceof TimeStampVector stamps
                ? (slot, row, i) -> stamps.setSafe(slot, inUnits(row.getLong(i), unit))
                : (slot, row, i) -> ((DurationVector) vector).setSafe(slot, inUnits(row.getLong(i), unit));
    }

    private long inUnits(long micros, long unit) {
        if (unit > 1 && micros % unit != 0) {
            throw refused("a time that is finer than its unit of %d microseconds".formatted(unit));
        }
        return micros / unit;
    }

    private Fixed integer(DataType type, BaseIntVector vector, ArrowType.Int arrow) {
        int width = type.defaultSize();
        return (slot, row, i) -> {
            long value = switch (width) {
                case Byte.BYTES -> row.getByte(i);
                case Short.BYTES -> row.getShort(i);
                case Integer.BYTES -> row.getInt(i);
                default -> row.getLong(i);
            };
            if (!arrow.getIsSigned() && value >>> arrow.getBitWidth() != 0) {
                throw refused("%d, as it is uint%d".formatted(value, arrow.getBitWidth()));
            }
            vector.setWithPossibleTruncate(slot, value);
        };
    }

    private Fixed decimal(DecimalType type, FieldVector vector) {
        return (slot, row, i) -> {
            BigDecimal value = row.getDecimal(i, type.precision(), type.scale())
                    .toJavaBigDecimal()
                    .setScale(type.scale());
            if (vector instanceof DecimalVector narrow) {
                narrow.setSafe(slot, value);
            } else if (vector instanceof Decimal256Vector wide) {
                wide.setSafe(slot, value);
            } else if (value.signum() < 0 || value.unscaledValue().bitLength() > Long.SIZE) {
                throw refused(value + ", as it is uint64");
            } else {
                ((UInt8Vector) vector).setSafe(slot, value.longValue());
            }
        };
    }

    private InvalidInputException refused(String value) {
        return new InvalidInputException("The column '%s' cannot hold %s. Correct the value.".formatted(column, value));
    }
}
