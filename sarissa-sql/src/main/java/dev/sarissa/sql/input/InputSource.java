package dev.sarissa.sql.input;

import dev.sarissa.sql.value.BadValueException;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.ValueSetter;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** One input file whose columns are known. */
interface InputSource {
    InputFile file();

    /** The file's columns. One that holds no value has the null type. */
    List<Field> fields();

    /** Whether the type of one of the {@link #fields} is the file's own, rather than inferred from text. */
    default boolean isTyped(int column) {
        return false;
    }

    /** The line of the first row that does not mention one of the {@link #fields}, not even as null. */
    default OptionalLong lineWithout(String field) {
        return OptionalLong.empty();
    }

    /** Words where in the file a row is, given the number of rows before it. It may read the file again. */
    default String placeOf(long row) throws IOException {
        return "row %d (counting from 0)".formatted(row);
    }

    /** Starts reading those of the {@link #fields} that have a target. */
    Pass open(List<Target> targets) throws IOException;

    /**
     * A pass over the file.
     *
     * @param next fills the targets' vectors, which are empty, and gives the number of rows: 0 at the end
     */
    record Pass(IOSupplier<Integer> next, Closeable reader) {}

    /**
     * Where a column goes.
     *
     * @param source its position among the file's {@link InputSource#fields}
     * @param inferred whether the type comes from the input, rather than from the table or the user
     * @param declared whether the user asked for the type
     */
    record Target(int source, Field field, FieldVector vector, boolean inferred, boolean declared) {
        /** Writes a value that stands on a line of a text file. */
        void set(ValueSetter writer, int row, @Nullable Object value, InputFile file, long line) {
            try {
                writer.set(vector, field, row, value);
            } catch (BadValueException e) {
                throw file.error(line, explain(e));
            }
        }

        /** Words a value's failure to fit, with the way out. */
        String explain(BadValueException failure) {
            String next = inferred
                    ? "Correct it, or choose the column's type, as in --type '%s=VARCHAR'".formatted(field.getName())
                    : "Correct the value";
            if (!declared
                    && !inferred
                    && Fields.contains(field, Kind.FLOAT)
                    && String.valueOf(failure.getMessage()).endsWith("exactly")) {
                next += ", or allow rounding with --type '%s=%s'".formatted(field.getName(), SqlTypes.name(field));
            }
            if (!inferred && failure.isIdentifier()) {
                next = "Load it into a text column, or allow that with --type '%s=%s'"
                        .formatted(field.getName(), SqlTypes.name(field));
            }
            return "in column '%s', %s. %s".formatted(field.getName(), failure.getMessage(), next);
        }
    }
}
