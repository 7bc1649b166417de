package dev.sarissa.internal.write.sink;

import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.index.NewFiles;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.types.Batches;
import dev.sarissa.types.RowCopier;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Writes one data file, joining small batches first: a call into Lance costs as much as copying thousands of values.
 * Batches must already have been checked against the columns.
 */
public final class JoiningWriter implements AutoCloseable {
    private static final int JOIN_BELOW_ROWS = 1024;
    private static final int JOINED_ROWS = 8192;
    private static final long JOINED_BYTES = 4 << 20;

    private final NewFiles files;
    private final Schema schema;
    private final DataFileWriter file;
    private @Nullable VectorSchemaRoot joined;
    private int joinedRows;
    private long joinedBytes;
    private boolean closed;

    public JoiningWriter(NewFiles files, ObjectId id, List<Column> columns) {
        this.files = files;
        schema = new Schema(columns.stream().map(Column::field).toList());
        file = files.create(id, columns);
    }

    /** Appends some rows of a batch. A failure closes the writer, as it may have lost rows of earlier calls. */
    public void write(VectorSchemaRoot batch, int start, int count) {
        checkOpen();
        try {
            long bytes = Batches.bytes(batch);
            // A file's first batch is often its only one, and so is never copied.
            if (count == batch.getRowCount()
                    && (file.rows() == 0 || count >= JOIN_BELOW_ROWS || bytes >= JOINED_BYTES)) {
                flush();
                file.write(batch);
            } else {
                join(batch, start, count, bytes * count / Math.max(1, batch.getRowCount()));
            }
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    private void join(VectorSchemaRoot batch, int start, int count, long bytes) {
        if (bytes >= JOINED_BYTES) {
            flush();
        }
        if (joined == null) {
            joined = RowCopier.newBatch(schema, files.allocator());
        }
        RowCopier.copy(batch, start, count, joined, joinedRows);
        joinedRows += count;
        joinedBytes += bytes;
        if (joinedRows >= JOINED_ROWS || joinedBytes >= JOINED_BYTES) {
            flush();
        }
    }

    private void flush() {
        try (VectorSchemaRoot batch = joined) {
            joined = null;
            if (batch != null) {
                batch.setRowCount(joinedRows);
                file.write(batch);
            }
        }
        joinedRows = 0;
        joinedBytes = 0;
    }

    public int rows() {
        return Math.addExact(file.rows(), joinedRows);
    }

    public long bytesInMemory() {
        return file.bytesInMemory() + joinedBytes;
    }

    public WrittenFile finish() {
        checkOpen();
        try (this) {
            flush();
            return file.finish();
        }
    }

    public boolean isOpen() {
        return !closed;
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The writer is finished, closed or has failed");
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            try (file) {
                if (joined != null) {
                    joined.close();
                }
            }
        }
    }
}
