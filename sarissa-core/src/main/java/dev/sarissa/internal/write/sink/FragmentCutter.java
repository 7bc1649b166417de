package dev.sarissa.internal.write.sink;

import dev.sarissa.WriteOptions;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.index.NewFiles;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.types.RowCopier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Writes one file at a time, and starts the next when it is full or the cluster value changes. */
final class FragmentCutter {
    private final NewFiles files;
    private final List<Column> columns;
    private final Schema schema;
    private final List<Integer> fieldIds;
    private final WriteOptions options;
    private final Supplier<ObjectId> ids;
    private final List<Fragment> fragments = new ArrayList<>();
    private @Nullable JoiningWriter writer;
    private String cluster = "";

    FragmentCutter(NewFiles files, List<Column> columns, WriteOptions options, Supplier<ObjectId> ids) {
        this.files = files;
        this.columns = columns;
        this.schema = new Schema(columns.stream().map(Column::field).toList());
        this.fieldIds = columns.stream().map(Column::id).toList();
        this.options = options;
        this.ids = ids;
    }

    /** An empty batch of the fragments' columns, which the caller closes. */
    VectorSchemaRoot newBatch() {
        return RowCopier.newBatch(schema, files.allocator());
    }

    long bytesPerFragment() {
        return options.bytesPerFragment();
    }

    /** Writes rows that all have one cluster value. */
    void write(String batchCluster, VectorSchemaRoot batch) {
        if (!batchCluster.equals(cluster)) {
            cut();
            cluster = batchCluster;
        }
        int done = 0;
        while (done < batch.getRowCount()) {
            if (writer == null) {
                writer = new JoiningWriter(files, ids.get(), columns);
            }
            int count = Math.min(batch.getRowCount() - done, options.rowsPerFragment() - writer.rows());
            writer.write(batch, done, count);
            done += count;
            if (writer.rows() == options.rowsPerFragment() || writer.bytesInMemory() >= options.bytesPerFragment()) {
                cut();
            }
        }
    }

    List<Fragment> finish() {
        cut();
        return List.copyOf(fragments);
    }

    /** Removes every file, finished or not. */
    void discard() {
        if (writer != null) {
            writer.close();
            writer = null;
        }
        fragments.forEach(fragment -> fragment.files().forEach(birth -> files.discard(birth.content())));
        fragments.clear();
    }

    private void cut() {
        if (writer == null) {
            return;
        }
        try (DataFileWriter full = writer) {
            writer = null;
            BirthFile birth = new BirthFile(full.finish(), fieldIds);
            fragments.add(new Fragment(birth.file().rows(), List.of(birth), RowSet.EMPTY, cluster));
        }
    }
}
