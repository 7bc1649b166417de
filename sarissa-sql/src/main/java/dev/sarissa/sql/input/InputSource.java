package dev.sarissa.sql.input;

import dev.sarissa.sql.value.BadValueException;
import dev.sarissa.sql.value.SqlTypes;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** One input file whose columns are known. */
interface InputSource {
    InputFile file();

    List<Column> columns();

    /** Words where in the file a row is, given the number of rows before it. It may read the file again. */
    String placeOf(long row) throws IOException;

    /** Starts reading those of the {@link #columns} that have a target. */
    Pass open(List<Target> targets) throws IOException, SQLException;

    /**
     * A column of a file.
     *
     * @param field has the null type if the column holds no value
     * @param position its place in the file's rows, or -1 if it comes from the name of a folder
     * @param profile what its values say of it, in a text file
     * @param lineWithout the line of the first row that does not mention it, not even as null, or else 0
     */
    record Column(Field field, int position, @Nullable ValueProfile profile, long lineWithout) {
        String name() {
            return field.getName();
        }

        /** Whether its type is the file's own, rather than inferred from text. */
        boolean isTyped() {
            return profile == null && position >= 0;
        }
    }

    /**
     * A pass over the file.
     *
     * @param next fills the targets' vectors, which are empty, and gives the number of rows: 0 at the end
     */
    record Pass(IOSupplier<Integer> next, Closeable reader) {}

    /**
     * Where a column goes.
     *
     * @param inferred whether the type comes from the input, rather than from the table or the user
     * @param declared whether the user asked for the type
     */
    record Target(Column source, Field field, FieldVector vector, boolean inferred, boolean declared) {
        boolean isInFile() {
            return source.position() >= 0;
        }

        /** Words a value's failure to fit, with the way out. */
        String explain(BadValueException failure) {
            String option = "--type '%s=%s'".formatted(field.getName(), inferred ? "VARCHAR" : SqlTypes.name(field));
            String remedy = inferred ? "Correct it, or choose the column's type, as in " : failure.remedy();
            String next = declared || remedy == null ? "Correct the value" : remedy + option;
            return "in column '%s', %s. %s".formatted(field.getName(), failure.getMessage(), next);
        }
    }
}
