package dev.sarissa.server.internal;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.data.RowCopier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Reads one stream as the values of several tasks in turn, wherever its batches happen to end. */
final class Portions extends RowStream {
    private final RowStream source;
    private final long total;
    private long taken;
    private int wanted;

    /** The rows of the source's batch that have been passed on, and the number that it has. */
    private int offset;

    private int available;
    private @Nullable VectorSchemaRoot copy;

    Portions(RowStream source, long total, BufferAllocator allocator) {
        super(allocator);
        this.source = source;
        this.total = total;
    }

    /** Makes the reader go on for this many rows. */
    Portions next(int rows) {
        wanted = rows;
        return this;
    }

    @Override
    public VectorSchemaRoot getVectorSchemaRoot() {
        return copy == null ? source.getVectorSchemaRoot() : copy;
    }

    @Override
    public boolean loadNextBatch() {
        close();
        if (wanted == 0) {
            // Values that are left over may mean that all of them are on the wrong rows.
            if (taken == total && (offset < available || source.loadNextBatch())) {
                throw new InvalidInputException(
                        "The tasks have %d rows, but more values were given. Give one for each row, in order."
                                .formatted(total));
            }
            return false;
        }
        if (offset == available) {
            if (!source.loadNextBatch()) {
                return false;
            }
            offset = 0;
            available = source.getVectorSchemaRoot().getRowCount();
        }
        int rows = Math.min(wanted, available - offset);
        if (rows < available) {
            VectorSchemaRoot batch = source.getVectorSchemaRoot();
            copy = RowCopier.newBatch(batch.getSchema(), allocator);
            RowCopier.copy(batch, offset, rows, copy, 0);
            copy.setRowCount(rows);
        }
        offset += rows;
        taken += rows;
        wanted -= rows;
        return true;
    }

    @Override
    public void close() {
        if (copy != null) {
            copy.close();
            copy = null;
        }
    }
}
