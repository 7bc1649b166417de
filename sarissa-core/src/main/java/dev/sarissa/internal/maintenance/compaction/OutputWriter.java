package dev.sarissa.internal.maintenance.compaction;

import dev.sarissa.internal.file.index.NewFiles;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.write.sink.JoiningWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Writes a stream of batches into files of given sizes. */
final class OutputWriter implements AutoCloseable {
    private final NewFiles files;
    private final Supplier<ObjectId> ids;
    private final List<Column> columns;
    private final List<Integer> sizes;
    private final List<WrittenFile> finished = new ArrayList<>();
    private @Nullable JoiningWriter file;
    private boolean handedOver;

    OutputWriter(NewFiles files, Supplier<ObjectId> ids, List<Column> columns, List<Integer> sizes) {
        this.files = files;
        this.ids = ids;
        this.columns = columns;
        this.sizes = sizes;
    }

    void write(VectorSchemaRoot batch) {
        for (int start = 0; start < batch.getRowCount(); ) {
            if (finished.size() == sizes.size()) {
                throw new IllegalStateException("A compaction read more rows than its sources have.");
            }
            if (file == null) {
                file = new JoiningWriter(files, ids.get(), columns);
            }
            int size = sizes.get(finished.size());
            int count = Math.min(batch.getRowCount() - start, size - file.rows());
            file.write(batch, start, count);
            start += count;
            if (file.rows() == size) {
                finished.add(file.finish());
                file = null;
            }
        }
    }

    List<WrittenFile> finish() {
        if (finished.size() != sizes.size()) {
            throw new IllegalStateException("A compaction read fewer rows than its sources have.");
        }
        handedOver = true;
        return finished;
    }

    /** Unless the writer was finished, it removes every file that it wrote. */
    @Override
    public void close() {
        if (file != null) {
            file.close();
        }
        if (!handedOver) {
            finished.forEach(files::discard);
        }
    }
}
