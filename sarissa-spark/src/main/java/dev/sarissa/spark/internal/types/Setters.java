package dev.sarissa.spark.internal.types;

import dev.sarissa.InvalidInputException;
import dev.sarissa.types.Layouts;
import java.util.stream.IntStream;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.StructVector;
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

/** Copies Spark's values into vectors of their {@linkplain ArrowTypes#carrier carrier} types. */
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
        return (slot, row, ordinal) -> {
            if (row.isNullAt(ordinal)) {
                vector.setNull(slot);
                return Long.BYTES;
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
                return setItems(item, Layouts.addList(vector, slot, items.numElements()), items);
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
            int start = Layouts.addList(vector, slot, pairs.numElements());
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

    private Setter text(VariableWidthFieldVector vector) {
        return (slot, row, ordinal) -> {
            UTF8String text = row.getUTF8String(ordinal);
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
            return (slot, row, i) -> halves.setSafe(slot, half(row.getFloat(i)));
        } else if (vector instanceof Float4Vector floats) {
            return (slot, row, i) -> floats.setSafe(slot, row.getFloat(i));
        } else if (vector instanceof Float8Vector doubles) {
            return (slot, row, i) -> doubles.setSafe(slot, row.getDouble(i));
        } else if (type instanceof DecimalType decimal) {
            return (slot, row, i) -> ((DecimalVector) vector)
                    .setSafe(
                            slot,
                            row.getDecimal(i, decimal.precision(), decimal.scale())
                                    .toJavaBigDecimal()
                                    .setScale(decimal.scale()));
        }
        return integer(type, (BaseFixedWidthVector) vector);
    }

    /** Dates, timestamps and durations are integers too, to Spark as to Arrow. */
    private static Fixed integer(DataType type, BaseFixedWidthVector vector) {
        int width = type.defaultSize();
        return (slot, row, i) -> {
            long value = switch (width) {
                case Byte.BYTES -> row.getByte(i);
                case Short.BYTES -> row.getShort(i);
                case Integer.BYTES -> row.getInt(i);
                default -> row.getLong(i);
            };
            Layouts.setNumber(vector, slot, value);
        };
    }

    private short half(float value) {
        short half = Float16.toFloat16(value);
        if (Float.isFinite(value) && !Float.isFinite(Float16.toFloat(half))) {
            throw new InvalidInputException(
                    "Column '%s' is of float16, and cannot hold %s. Correct the value.".formatted(column, value));
        }
        return half;
    }
}
