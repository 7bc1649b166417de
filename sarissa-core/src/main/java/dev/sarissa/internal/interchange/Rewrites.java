package dev.sarissa.internal.interchange;

import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.types.Batches;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Writes rows anew where a file cannot be shared. */
final class Rewrites {
    private Rewrites() {}

    /** Writes the visible rows of a slice as one file. */
    static WrittenFile write(TableContext table, FragmentSlice slice, List<Column> columns, DataFiles to) {
        ObjectId id = ObjectId.next(table.environment(), ObjectId.NO_OWNER, 0);
        List<Column> relaxed = columns.stream().map(Rewrites::nullable).toList();
        try (DataFileWriter writer = to.createFor(id, relaxed)) {
            Batches.drain(table.reader().readAll(List.of(slice).iterator(), relaxed), writer::write);
            return writer.finish();
        }
    }

    /** A deleted row may be null in a column that became NOT NULL later. */
    static Column nullable(Column column) {
        Field field = column.field();
        FieldType type = new FieldType(true, field.getType(), null, field.getMetadata());
        return new Column(column.id(), new Field(column.name(), type, field.getChildren()));
    }
}
