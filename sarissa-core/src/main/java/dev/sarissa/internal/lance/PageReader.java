package dev.sarissa.internal.lance;

import dev.sarissa.internal.data.KnownSchemaReader;
import dev.sarissa.internal.lance.page.ColumnPages;
import dev.sarissa.internal.lance.page.FileWindow;
import dev.sarissa.internal.lance.page.RowRuns;
import dev.sarissa.internal.object.MalformedException;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Batches that are decoded from a local file's pages, on the caller's thread and with no call to Lance. */
final class PageReader extends KnownSchemaReader {
    private final List<ColumnPages> columns;
    private final ReaderPool pool;
    private final RoaringBitmap wanted;
    private final int batchRows;
    private int rowsRead;
    private boolean closed;

    /** Null once it is back in the pool, or has failed. */
    private @Nullable OpenFile file;

    /** Takes over the file, which the columns belong to. There must be a row to read. */
    PageReader(
            BufferAllocator allocator,
            List<Field> fields,
            List<ColumnPages> columns,
            OpenFile file,
            ReaderPool pool,
            RoaringBitmap rows,
            int batchRows) {
        super(allocator, new Schema(fields));
        this.columns = columns;
        this.file = file;
        this.pool = pool;
        this.wanted = rows;
        this.batchRows = batchRows;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (closed) {
            throw new IllegalStateException("The reader is closed");
        }
        VectorSchemaRoot batch = getVectorSchemaRoot();
        batch.clear();
        OpenFile open = file;
        if (open == null) {
            return false;
        }
        int total = wanted.getCardinality();
        int rows = Math.min(batchRows, total - rowsRead);
        RowRuns runs = new RowRuns(
                rows == total
                        ? wanted
                        : wanted.selectRange(wanted.select(rowsRead), wanted.select(rowsRead + rows - 1) + 1L));
        try (FileWindow window = open.window()) {
            for (int i = 0; i < columns.size(); i++) {
                columns.get(i).read(window, runs, batch.getVector(i));
            }
        } catch (IOException | MalformedException e) {
            // What it keeps of the pages may be damaged, and must not outlast a file that is then restored.
            file = null;
            closed = true;
            open.close();
            throw open.explain(e);
        }
        batch.setRowCount(rows);
        rowsRead += rows;
        if (rowsRead == total) {
            release();
        }
        return true;
    }

    @Override
    protected void closeReadSource() {
        closed = true;
        release();
    }

    private void release() {
        OpenFile open = file;
        file = null;
        if (open != null) {
            pool.giveBack(open);
        }
    }
}
