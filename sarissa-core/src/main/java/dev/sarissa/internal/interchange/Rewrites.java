package dev.sarissa.internal.interchange;

import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.index.NewFiles;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.types.Batches;
import dev.sarissa.types.ColumnTypes;
import java.util.List;

/** Writes rows anew where a file cannot be shared. */
final class Rewrites {
    private Rewrites() {}

    /** Writes the visible rows of a slice as one file. */
    static WrittenFile write(TableContext table, FragmentSlice slice, List<Column> columns, NewFiles to) {
        ObjectId id = ObjectId.next(table.environment(), ObjectId.NO_OWNER, 0);
        List<Column> relaxed = columns.stream().map(Rewrites::nullable).toList();
        try (DataFileWriter writer = to.create(id, relaxed)) {
            Batches.drain(table.reader().readAll(List.of(slice).iterator(), relaxed), writer::write);
            return writer.finish();
        }
    }

    /** A deleted row may be null in a column that became NOT NULL later. */
    static Column nullable(Column column) {
        return new Column(column.id(), ColumnTypes.nullable(column.field()));
    }
}
