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
 * @param columns those that exist already
 * @param keys the columns that every file must have, as a merge joins on them
 * @param absentIsNull whether a row may lack an existing column that another file or JSON object has
 */
public record Destination(
        List<Field> columns, List<String> keys, boolean takesNewColumns, boolean takesOnlyKeys, boolean absentIsNull) {
    /** New rows of a table with this schema, or of a new table if it is null. */
    public static Destination rowsOf(@Nullable Schema table) {
        return new Destination(table == null ? List.of() : table.getFields(), List.of(), table == null, false, true);
    }

    /** The rows of a merge into a version. */
    public static Destination mergeInto(Snapshot table, MergeOptions merge, boolean absentIsNull) {
        Stream<Field> rowId = table.scan().select(merge.keys()).schema().getFields().stream()
                .filter(key -> Scan.ROW_ID.equals(key.getName()));
        List<Field> columns =
                Stream.concat(table.schema().getFields().stream(), rowId).toList();
        boolean mayLack = absentIsNull || merge.whenMatched() != MergeOptions.WhenMatched.UPDATE;
        return new Destination(columns, merge.keys(), merge.addColumns(), !merge.usesValues(), mayLack);
    }

    boolean isMerge() {
        return !keys.isEmpty();
    }

    /** The names of the columns of a file that has no header. */
    List<String> namesInOrder(int width) {
        return width == keys.size() ? keys : Fields.names(new Schema(columns));
    }
}
