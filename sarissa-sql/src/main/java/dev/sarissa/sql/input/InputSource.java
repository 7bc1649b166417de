package dev.sarissa.sql.input;

import dev.sarissa.sql.value.BadValueException;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.SqlTypes;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;

/** One input file whose columns are known. */
interface InputSource {
    InputFile file();

    /** The file's columns. One that holds no value has the null type. */
    List<Field> fields();

    /** Whether the types are the file's own, rather than inferred from text. */
    boolean isTyped();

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

    /** A pass over the file. */
    interface Pass extends Closeable {
        /** Fills the targets' vectors, which are empty, and returns the number of rows: 0 at the end. */
        int next() throws IOException;
    }

    /**
     * Where a column goes.
     *
     * @param source its position among the file's {@link InputSource#fields}
     * @param inferred whether the type comes from the input, rather than from the table or the user
     * @param declared whether the user asked for the type
     */
    record Target(int source, Field field, FieldVector vector, boolean inferred, boolean declared) {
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
