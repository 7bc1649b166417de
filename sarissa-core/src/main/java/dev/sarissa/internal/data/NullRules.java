package dev.sarissa.internal.data;

import dev.sarissa.InvalidInputException;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Refuses a null in a field that is not nullable, at any depth. Whatever lies beneath a null is ignored.
 */
public final class NullRules {
    private NullRules() {}

    /** Refuses a vector of the field's type that breaks a rule. */
    public static void check(Field field, FieldVector vector) {
        if (mayBreakRule(field, vector)) {
            check(field.getName(), field, vector, RoaringBitmap.bitmapOfRange(0, vector.getValueCount()));
        }
    }

    /** A quick test that also counts nulls beneath a null. */
    private static boolean mayBreakRule(Field field, FieldVector vector) {
        boolean suspect = !field.isNullable() && vector.getNullCount() > 0;
        for (int i = 0; !suspect && i < field.getChildren().size(); i++) {
            suspect = mayBreakRule(
                    field.getChildren().get(i), vector.getChildrenFromFields().get(i));
        }
        return suspect;
    }

    private static void check(String path, Field field, FieldVector vector, RoaringBitmap visible) {
        RoaringBitmap visibleChildren = new RoaringBitmap();
        for (IntIterator slots = visible.getIntIterator(); slots.hasNext(); ) {
            int slot = slots.next();
            if (!vector.isNull(slot)) {
                visibleChildren.add(firstChild(vector, slot), firstChild(vector, slot + 1L));
            } else if (!field.isNullable()) {
                throw new InvalidInputException(
                        "Column '%s' is NOT NULL, but the data has a null in it. Fill or drop those rows."
                                .formatted(path));
            }
        }
        for (int i = 0; i < field.getChildren().size(); i++) {
            Field child = field.getChildren().get(i);
            FieldVector values = vector.getChildrenFromFields().get(i);
            if (mayBreakRule(child, values)) {
                String step = field.getType() instanceof ArrowType.Struct ? "." + child.getName() : "[]";
                check(path + step, child, values, visibleChildren);
            }
        }
    }

    private static long firstChild(FieldVector vector, long slot) {
        if (vector instanceof ListVector) {
            return vector.getOffsetBuffer().getInt(slot * Integer.BYTES);
        } else if (vector instanceof LargeListVector) {
            return vector.getOffsetBuffer().getLong(slot * Long.BYTES);
        }
        return vector instanceof FixedSizeListVector list ? slot * list.getListSize() : slot;
    }
}
