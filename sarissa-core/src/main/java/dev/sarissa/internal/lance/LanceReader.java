package dev.sarissa.internal.lance;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Lance's batches under the caller's fields and in the caller's column order, with no value copied. */
final class LanceReader extends ArrowReader {
    private final Schema schema;
    private final int batchRows;
    private int rowsLeft;
    private boolean closed;

    /** Null while there is nothing to ask Lance for: the read has no rows left, or no columns. */
    private @Nullable Read read;

    LanceReader(BufferAllocator allocator, List<Field> fields, int rows, int batchRows) {
        super(allocator);
        this.schema = new Schema(fields);
        this.rowsLeft = rows;
        this.batchRows = batchRows;
    }

    /** Takes over an open file, and has Lance start to read it. */
    void start(OpenFile file, ReaderPool pool, List<Integer> positions, RoaringBitmap rows) {
        try {
            for (int i = 0; i < positions.size(); i++) {
                file.checkHolds(positions.get(i), schema.getFields().get(i));
            }
            // Lance returns each column once, in the file's order.
            int[] sorted = positions.stream()
                    .mapToInt(Integer::intValue)
                    .sorted()
                    .distinct()
                    .toArray();
            List<Integer> sources = positions.stream()
                    .map(position -> Arrays.binarySearch(sorted, position))
                    .toList();
            read = new Read(file, pool, file.read(sorted, rows, Math.min(batchRows, rowsLeft)), sources);
        } catch (RuntimeException e) {
            file.close();
            throw e;
        }
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (closed) {
            throw new IllegalStateException("The reader is closed");
        }
        VectorSchemaRoot batch = getVectorSchemaRoot();
        batch.clear();
        int rows = Math.min(batchRows, rowsLeft);
        if (read != null) {
            read.next(rows, batch);
        }
        batch.setRowCount(rows);
        rowsLeft -= rows;
        if (rowsLeft == 0) {
            release();
        }
        return rows > 0;
    }

    @Override
    public long bytesRead() {
        return 0;
    }

    @Override
    protected Schema readSchema() {
        return schema;
    }

    @Override
    protected void closeReadSource() throws IOException {
        closed = true;
        release();
    }

    private void release() throws IOException {
        Read ended = read;
        read = null;
        if (ended == null) {
            return;
        }
        try {
            ended.batches().close();
        } finally {
            if (rowsLeft == 0) {
                ended.pool().giveBack(ended.file());
            } else {
                // What Lance read ahead for an abandoned read would count against the next one.
                ended.file().close();
            }
        }
    }

    /**
     * A read in progress.
     *
     * @param sources for each of our columns, its index in Lance's batches
     */
    private record Read(OpenFile file, ReaderPool pool, ArrowReader batches, List<Integer> sources) {
        void next(int rows, VectorSchemaRoot into) {
            VectorSchemaRoot loaded;
            try {
                loaded = batches.getVectorSchemaRoot();
                int found = batches.loadNextBatch() ? loaded.getRowCount() : 0;
                if (found != rows) {
                    throw new IOException("it gave " + found + " rows where " + rows + " were expected");
                }
            } catch (IOException | IllegalArgumentException e) {
                throw file.explain(e);
            }
            for (int i = 0; i < sources.size(); i++) {
                SharedBuffers.share(loaded.getVector(sources.get(i)), into.getVector(i));
            }
            loaded.clear();
        }
    }
}
