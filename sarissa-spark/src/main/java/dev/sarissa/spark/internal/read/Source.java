package dev.sarissa.spark.internal.read;

import dev.sarissa.ConflictException;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.spark.internal.types.SparkTypes;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * One version of a table, with the columns that Spark sees of it.
 *
 * @param snapshot the version, or a job's view of it
 */
public record Source(Settings settings, Table table, Snapshot snapshot, StructType schema) {
    public static Source of(Settings settings, Table table, Snapshot snapshot) {
        Stream<Field> fields = snapshot.schema().getFields().stream();
        Stream<StructField> visible = settings.skipsUnsupportedColumns()
                ? fields.flatMap(field -> SparkTypes.field(field).stream())
                : fields.map(SparkTypes::require);
        return new Source(settings, table, snapshot, new StructType(visible.toArray(StructField[]::new)));
    }

    public static Source latest(Settings settings, Table table) {
        return of(settings, table, table.latest());
    }

    /** Another view of the table, in which the columns that Spark has resolved must be the same. */
    public Source showing(Snapshot view) {
        if (!view.schema().getFields().containsAll(snapshot.schema().getFields())) {
            throw new ConflictException(
                    "The columns of %s changed after the query named it. Load the table again.".formatted(table));
        }
        return new Source(settings, table, view, schema);
    }

    /** The metadata column of fragment ids. */
    public String fragmentColumn() {
        return unused("_fragment");
    }

    /** The metadata column that repeats the whole row, by which an update tells what it changed. */
    public String originalColumn() {
        return unused("_original");
    }

    private String unused(String name) {
        return Stream.of(schema.fieldNames()).anyMatch(name::equalsIgnoreCase) ? unused("_" + name) : name;
    }

    /** Whether both show the same rows, so that Spark may reuse what it has computed from one. */
    public boolean isSame(Source other) {
        return snapshot.equals(other.snapshot)
                || (snapshot.isCommitted()
                        && other.snapshot.isCommitted()
                        && snapshot.version() == other.snapshot.version()
                        && table.location().equals(other.table.location())
                        && table.id().equals(other.table.id()));
    }
}
