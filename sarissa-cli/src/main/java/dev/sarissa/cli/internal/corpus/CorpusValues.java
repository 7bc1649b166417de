package dev.sarissa.cli.internal.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.types.Layouts;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.jspecify.annotations.Nullable;

/**
 * Moves the corpus's values in and out of Arrow. Lists and structs are arrays, primitive ones where they can be, so
 * {@code Objects.deepEquals} compares gigabytes in seconds.
 */
final class CorpusValues {
    private CorpusValues() {}

    /** Rows must be set in order. */
    static void set(FieldVector vector, int row, @Nullable Object value) {
        if (value == null) {
            vector.setNull(row);
        } else if (vector instanceof ListVector list) {
            list.endValue(row, setItems(list.getDataVector(), list.startNewValue(row), value));
        } else if (vector instanceof FixedSizeListVector list) {
            setItems(list.getDataVector(), list.startNewValue(row), value);
        } else if (vector instanceof StructVector struct) {
            struct.setIndexDefined(row);
            List<FieldVector> fields = struct.getChildrenFromFields();
            for (int i = 0; i < fields.size(); i++) {
                set(fields.get(i), row, ((Object[]) value)[i]);
            }
        } else if (vector instanceof VarCharVector strings) {
            strings.setSafe(row, ((String) value).getBytes(UTF_8));
        } else if (vector instanceof VarBinaryVector bytes) {
            bytes.setSafe(row, (byte[]) value);
        } else if (vector instanceof IntVector ints) {
            ints.setSafe(row, (Integer) value);
        } else if (vector instanceof BigIntVector longs) {
            longs.setSafe(row, (Long) value);
        } else if (vector instanceof Float8Vector doubles) {
            doubles.setSafe(row, (Double) value);
        } else {
            ((BitVector) vector).setSafe(row, (Boolean) value ? 1 : 0);
        }
    }

    private static int setItems(FieldVector items, int start, Object values) {
        if (values instanceof int[] ints) {
            for (int i = 0; i < ints.length; i++) {
                ((IntVector) items).setSafe(start + i, ints[i]);
            }
            return ints.length;
        }
        if (values instanceof float[] floats) {
            for (int i = 0; i < floats.length; i++) {
                ((Float4Vector) items).setSafe(start + i, floats[i]);
            }
            return floats.length;
        }
        Object[] objects = (Object[]) values;
        for (int i = 0; i < objects.length; i++) {
            set(items, start + i, objects[i]);
        }
        return objects.length;
    }

    static @Nullable Object get(FieldVector vector, int row) {
        if (vector.isNull(row)) {
            return null;
        }
        if (Layouts.isList(vector)) {
            return items(
                    Layouts.items(vector), (int) Layouts.start(vector, row), (int) Layouts.start(vector, row + 1L));
        }
        if (vector instanceof StructVector struct) {
            return struct.getChildrenFromFields().stream()
                    .map(field -> get(field, row))
                    .toArray();
        }
        return vector instanceof VarCharVector strings ? new String(strings.get(row), UTF_8) : vector.getObject(row);
    }

    private static Object items(FieldVector items, int start, int end) {
        if (items instanceof IntVector vector) {
            int[] ints = new int[end - start];
            Arrays.setAll(ints, i -> vector.get(start + i));
            return ints;
        }
        if (items instanceof Float4Vector vector) {
            float[] floats = new float[end - start];
            for (int i = 0; i < floats.length; i++) {
                floats[i] = vector.get(start + i);
            }
            return floats;
        }
        @Nullable Object[] objects = new Object[end - start];
        for (int i = 0; i < objects.length; i++) {
            objects[i] = get(items, start + i);
        }
        return objects;
    }
}
