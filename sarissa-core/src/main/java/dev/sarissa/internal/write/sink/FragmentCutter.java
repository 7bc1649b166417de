package dev.sarissa.internal.write.sink;

import dev.sarissa.internal.file.index.NewFiles;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.types.RowCopier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Writes one file at a time, and starts the next when it is full or the cluster value changes. Each file is a fragment's. */
public final class FragmentCutter implements AutoCloseable {
    private final NewFiles files;
    private final List<Column> columns;
    private final Schema schema;
    private final List<Integer> fieldIds;
    private final IntUnaryOperator rowsMax;
    private final long bytesMax;
    private final Supplier<ObjectId> ids;
    private final List<Fragment> fragments = new ArrayList<>();
    private @Nullable JoiningWriter writer;
    private String cluster = "";

    /** {@code rowsMax} gives the most rows of each file, by its position. */
    public FragmentCutter(
            NewFiles files, List<Column> columns, IntUnaryOperator rowsMax, long bytesMax, Supplier<ObjectId> ids) {
        this.files = files;
        this.columns = columns;
        this.schema = new Schema(columns.stream().map(Column::field).toList());
        this.fieldIds = columns.stream().map(Column::id).toList();
        this.rowsMax = rowsMax;
        this.bytesMax = bytesMax;
        this.ids = ids;
    }

    /** An empty batch of the fragments' columns, which the caller closes. */
    VectorSchemaRoot newBatch() {
        return RowCopier.newBatch(schema, files.allocator());
    }

    long bytesPerFragment() {
        return bytesMax;
    }

    /** Writes rows that all have one cluster value. */
    public void write(String batchCluster, VectorSchemaRoot batch) {
        if (!batchCluster.equals(cluster)) {
            cut();
            cluster = batchCluster;
        }
        for (int done = 0; done < batch.getRowCount(); ) {
            int rows = rowsMax.applyAsInt(fragments.size());
            if (writer == null) {
                writer = new JoiningWriter(files, ids.get(), columns);
            }
            int count = Math.min(batch.getRowCount() - done, rows - writer.rows());
            writer.write(batch, done, count);
            done += count;
            if (writer.rows() == rows || writer.bytesInMemory() >= bytesMax) {
                cut();
            }
        }
    }

    /** Hands over the fragments, whose files are durable. */
    public List<Fragment> finish() {
        cut();
        List<Fragment> finished = List.copyOf(fragments);
        fragments.clear();
        return finished;
    }

    private void cut() {
        JoiningWriter full = writer;
        writer = null;
        if (full != null) {
            BirthFile birth = new BirthFile(full.finish(), fieldIds);
            fragments.add(new Fragment(birth.file().rows(), List.of(birth), RowSet.EMPTY, cluster));
        }
    }

    /** Removes every file that it has not handed over. */
    @Override
    public void close() {
        if (writer != null) {
            writer.close();
            writer = null;
        }
        fragments.forEach(fragment -> fragment.files().forEach(birth -> files.discard(birth.content())));
        fragments.clear();
    }
}
