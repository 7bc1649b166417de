package dev.sarissa.sql.value;

import dev.sarissa.types.Casts;
import dev.sarissa.types.MisfitException;
import dev.sarissa.types.PlainTypes;
import java.util.List;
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
        return Casts.isPossible(loose(from), loose(to));
    }

    /** The type without its zones, which --time-zone can supply. */
    private static Field loose(Field field) {
        return Fields.rewrite(
                field,
                part -> part.getType() instanceof ArrowType.Timestamp stamp
                        ? Fields.retyped(part, new ArrowType.Timestamp(stamp.getUnit(), null), List.of())
                        : part);
    }

    /**
     * Fills an empty vector with {@code count} values of another, which must be valid Arrow data.
     *
     * @throws BadValueException if a value would change, with its row in {@code from}
     */
    public static void copy(
            FieldVector from,
            int start,
            int count,
            DictionaryProvider dictionaries,
            FieldVector to,
            ValueSetter writer) {
        Field plain = PlainTypes.of(from.getField(), dictionaries);
        if (Casts.isPossible(plain, to.getField())) {
            cast(from, start, count, dictionaries, to, writer.floats());
            return;
        }
        try (FieldVector values = plain.createVector(from.getAllocator())) {
            cast(from, start, count, dictionaries, values, Casts.Floats.EXACT);
            Field target = to.getField();
            to.allocateNew();
            for (int row = 0; row < count; row++) {
                try {
                    writer.set(to, target, row, ValueGetter.get(values, row));
                } catch (BadValueException e) {
                    throw e.at(start + row);
                }
            }
            to.setValueCount(count);
        }
    }

    /** The same for all values of a vector that has no dictionary. */
    public static void copy(FieldVector from, FieldVector to, ValueSetter writer) {
        copy(from, 0, from.getValueCount(), PlainTypes.NO_DICTIONARIES, to, writer);
    }

    private static void cast(
            FieldVector from,
            int start,
            int count,
            DictionaryProvider dictionaries,
            FieldVector to,
            Casts.Floats floats) {
        try {
            Casts.copy(from, start, count, dictionaries, to, floats);
        } catch (MisfitException e) {
            String value = e.value();
            BadValueException bad =
                    value == null ? BadValueException.missing() : BadValueException.inexact(value, e.target());
            bad.initCause(e);
            throw bad.at(e.row());
        }
    }
}
