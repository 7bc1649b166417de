package dev.sarissa.internal.compaction;

import dev.sarissa.internal.data.DataFileWriter;
import dev.sarissa.internal.data.DataFiles;
import dev.sarissa.internal.data.RowCopier;
import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.model.WrittenFile;
import dev.sarissa.internal.object.ObjectId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Writes a stream of batches into files of given sizes. Small batches are joined first, as each write has a cost. */
final class OutputWriter implements AutoCloseable {
    private static final int JOIN_BELOW_ROWS = 1024;
    private static final int JOINED_ROWS = 8192;
    private static final long JOINED_BYTES = 4 << 20;

    private final DataFiles files;
    private final Supplier<ObjectId> ids;
    private final List<Column> columns;
    private final List<Field> fields;
    private final List<Integer> sizes;
    private final List<WrittenFile> finished = new ArrayList<>();
    private @Nullable DataFileWriter file;
    private @Nullable VectorSchemaRoot joined;
    private int joinedRows;
    private long joinedBytes;
    private int rowsInFile;
    private boolean handedOver;

    OutputWriter(DataFiles files, Supplier<ObjectId> ids, List<Column> columns, List<Integer> sizes) {
        this.files = files;
        this.ids = ids;
        this.columns = columns;
        this.sizes = sizes;
        fields = columns.stream().map(Column::field).toList();
    }

    void write(VectorSchemaRoot batch) {
        long bytes = batch.getFieldVectors().stream()
                .mapToLong(FieldVector::getBufferSize)
                .sum();
        for (int start = 0; start < batch.getRowCount(); ) {
            if (finished.size() == sizes.size()) {
                throw new IllegalStateException("A compaction read more rows than its sources have.");
            }
            int count = Math.min(batch.getRowCount() - start, sizes.get(finished.size()) - rowsInFile);
            if (count == batch.getRowCount() && (count >= JOIN_BELOW_ROWS || bytes >= JOINED_BYTES)) {
                flush();
                file().write(batch);
            } else {
                join(batch, start, count, bytes);
            }
            start += count;
            rowsInFile += count;
            if (rowsInFile == sizes.get(finished.size())) {
                finishFile();
            }
        }
    }

    private void join(VectorSchemaRoot batch, int start, int count, long bytes) {
        if (joined == null) {
            joined = RowCopier.newBatch(new Schema(fields), files.allocator());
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
                file().write(batch);
            }
        }
        joinedRows = 0;
        joinedBytes = 0;
    }

    private DataFileWriter file() {
        if (file == null) {
            file = files.createFor(ids.get(), columns);
        }
        return file;
    }

    private void finishFile() {
        flush();
        try (DataFileWriter full = file()) {
            file = null;
            finished.add(full.finish());
        }
        rowsInFile = 0;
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
        if (joined != null) {
            joined.close();
        }
        if (file != null) {
            file.close();
        }
        if (!handedOver) {
            finished.forEach(files::discardWithIndexes);
        }
    }
}
