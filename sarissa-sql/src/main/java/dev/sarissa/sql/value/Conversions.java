package dev.sarissa.sql.value;

import dev.sarissa.types.Casts;
import dev.sarissa.types.MisfitException;
import dev.sarissa.types.PlainTypes;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Converts whole vectors. The core's exact casts do all that they can. What only the command offers goes value by value:
 * reading text as another type, spelling a value as text, and placing local times in a zone.
 */
public final class Conversions {
    private Conversions() {}

    /** Whether only a look at each value can rule a conversion out, when the user has not asked for one. */
    public static boolean isPlausible(Field from, Field to) {
        return Casts.isPossible(Fields.rewrite(from, Conversions::local), Fields.rewrite(to, Conversions::local));
    }

    /** The type without its zone, which --time-zone can supply. */
    private static Field local(Field field) {
        return field.getType() instanceof ArrowType.Timestamp stamp
                ? Fields.retyped(field, new ArrowType.Timestamp(stamp.getUnit(), null))
                : field;
    }

    /**
     * Fills an empty vector with {@code count} values of another, which must be valid Arrow data.
     *
     * @throws BadValueException if a value would change
     */
    public static void copy(
            FieldVector from, int start, int count, DictionaryProvider provider, FieldVector to, ValueSetter writer) {
        Field plain = PlainTypes.of(from.getField(), provider);
        Field target = to.getField();
        int row = 0;
        try {
            if (Casts.isPossible(plain, target)) {
                Casts.copy(from, start, count, provider, to, writer.floats());
                return;
            }
            try (FieldVector values = plain.createVector(from.getAllocator())) {
                Casts.copy(from, start, count, provider, values, Casts.Floats.EXACT);
                to.allocateNew();
                for (; row < count; row++) {
                    writer.set(to, target, row, ValueGetter.get(values, row));
                }
                to.setValueCount(count);
            }
        } catch (BadValueException e) {
            throw e.at(row);
        } catch (MisfitException e) {
            BadValueException bad = BadValueException.misfit(e.value(), e.target());
            bad.initCause(e);
            throw bad.at(e.row() - start);
        }
    }

    /** The same for all values of a vector that has no dictionary. */
    public static void copy(FieldVector from, FieldVector to, ValueSetter writer) {
        copy(from, 0, from.getValueCount(), PlainTypes.NO_DICTIONARIES, to, writer);
    }
}
