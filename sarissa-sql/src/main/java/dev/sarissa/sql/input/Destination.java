package dev.sarissa.sql.input;

import dev.sarissa.MergeOptions;
import dev.sarissa.Scan;
import dev.sarissa.Snapshot;
import dev.sarissa.sql.value.Fields;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What the rows of input files are for, which decides the columns that the files must and may have.
 *
 * @param absentIsNull whether a row may lack an existing column that another file or JSON object has
 */
public record Destination(@Nullable Schema table, @Nullable MergeOptions merge, boolean absentIsNull) {
    /** New rows of a table with this schema, or of a new table if it is null. */
    public static Destination rowsOf(@Nullable Schema table) {
        return new Destination(table, null, true);
    }

    /** The rows of a merge into a version. */
    public static Destination mergeInto(Snapshot table, MergeOptions merge, boolean absentIsNull) {
        Stream<Field> rowId = table.scan().select(merge.keys()).schema().getFields().stream()
                .filter(key -> Scan.ROW_ID.equals(key.getName()));
        return new Destination(
                new Schema(Stream.concat(table.schema().getFields().stream(), rowId)
                        .toList()),
                merge,
                absentIsNull || merge.whenMatched() != MergeOptions.WhenMatched.UPDATE);
    }

    /** The columns that exist already. */
    List<Field> columns() {
        return table == null ? List.of() : table.getFields();
    }

    /** The columns that every file must have. */
    List<String> keys() {
        return merge == null ? List.of() : merge.keys();
    }

    boolean isMerge() {
        return merge != null;
    }

    boolean takesNewColumns() {
        return table == null || (merge != null && merge.addColumns());
    }

    boolean takesOnlyKeys() {
        return merge != null && !merge.usesValues();
    }

    /** The names of the columns of a file that has no header. */
    List<String> namesInOrder(int width) {
        return width == keys().size() ? keys() : Fields.names(new Schema(columns()));
    }
}
