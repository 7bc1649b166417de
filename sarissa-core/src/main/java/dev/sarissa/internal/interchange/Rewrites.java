package dev.sarissa.internal.interchange;

import dev.sarissa.internal.data.DataFileWriter;
import dev.sarissa.internal.data.DataFiles;
import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.model.FragmentSlice;
import dev.sarissa.internal.model.WrittenFile;
import dev.sarissa.internal.object.ObjectId;
import dev.sarissa.internal.table.TableContext;
import dev.sarissa.internal.write.Batches;
import java.util.List;
import java.util.stream.IntStream;

/** Writes rows anew where a file cannot be shared. */
final class Rewrites {
    private Rewrites() {}

    /** Writes the visible rows of a slice as one file. */
    static WrittenFile write(TableContext table, FragmentSlice slice, List<Column> columns, DataFiles to) {
        ObjectId id = ObjectId.next(table.environment(), ObjectId.NO_OWNER, 0);
        List<Integer> all = IntStream.range(0, columns.size()).boxed().toList();
        try (DataFileWriter writer = to.createFor(id, columns)) {
            Batches.drain(
                    table.reader().read(List.of(slice).iterator(), columns, all, null, Long.MAX_VALUE), writer::write);
            return writer.finish();
        }
    }
}
