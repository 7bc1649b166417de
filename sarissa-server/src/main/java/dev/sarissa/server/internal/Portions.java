package dev.sarissa.server.internal;

import dev.sarissa.InvalidInputException;
import dev.sarissa.types.BatchCheck;
import dev.sarissa.types.Casts;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.MisfitException;
import dev.sarissa.types.PlainTypes;
import dev.sarissa.types.RowBytes;
import dev.sarissa.types.RowCopier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.types.pojo.Schema;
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
    public @Nullable Dictionary lookup(long id) {
        return source.lookup(id);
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
            rows = cut(rows);
        }
        offset += rows;
        taken += rows;
        wanted -= rows;
        return true;
    }

    /** Copies the plain values of the source's next rows, as many as a batch should hold, and returns their number. */
    private int cut(int rowsMax) {
        VectorSchemaRoot batch = source.getVectorSchemaRoot();
        Schema plain = PlainTypes.of(batch.getSchema(), source);
        if (offset == 0) {
            plain.getFields().forEach(ColumnTypes::checkStorable);
            BatchCheck.check(batch, source);
        }
        int rows = new RowBytes(batch.getFieldVectors(), source, 0).rowsWithin(offset, rowsMax, RowBytes.BATCH_BYTES);
        copy = RowCopier.newBatch(plain, allocator);
        try {
            for (int i = 0; i < plain.getFields().size(); i++) {
                Casts.copy(batch.getVector(i), offset, rows, source, copy.getVector(i), Casts.Floats.EXACT);
            }
        } catch (MisfitException e) {
            throw e.refusal(taken - offset);
        }
        copy.setRowCount(rows);
        return rows;
    }

    @Override
    public void close() {
        if (copy != null) {
            copy.close();
            copy = null;
        }
    }
}
