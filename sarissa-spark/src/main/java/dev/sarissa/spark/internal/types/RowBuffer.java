package dev.sarissa.spark.internal.types;

import dev.sarissa.types.RowCopier;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Gathers some columns of Spark's rows into an Arrow batch, for the core to cast. Its owner decides when the batch is full. */
public final class RowBuffer implements AutoCloseable {
    /** Narrow rows cost more in bookkeeping than in values. */
    private static final int ROWS_MAX = 1 << 16;

    private final Schema schema;
    private final DataType[] types;
    private final int firstOrdinal;
    private final BufferAllocator allocator;
    private final Setters.Setter[] setters;
    private long[] addresses = new long[0];
    private @Nullable VectorSchemaRoot batch;
    private int rows;
    private long bytes;

    /** The rows have these columns in order, from {@code firstOrdinal} on. */
    public RowBuffer(List<Field> fields, int firstOrdinal, BufferAllocator allocator) {
        this.firstOrdinal = firstOrdinal;
        this.allocator = allocator;
        schema = new Schema(fields.stream().map(ArrowTypes::carrier).toList());
        types = SparkTypes.requireAll(fields);
        setters = new Setters.Setter[types.length];
    }

    /** Adds a row, and returns about how many bytes it takes. */
    public long add(InternalRow row) {
        if (batch == null) {
            batch = RowCopier.newBatch(schema, allocator);
            batch.allocateNew();
            for (int i = 0; i < setters.length; i++) {
                setters[i] = new Setters(schema.getFields().get(i).getName()).of(types[i], batch.getVector(i));
            }
        }
        long added = 0;
        for (int i = 0; i < setters.length; i++) {
            added += setters[i].set(rows, row, firstOrdinal + i);
        }
        rows++;
        bytes += added;
        return added;
    }

    /** The same for a buffer that keeps each row's address. */
    public long add(long address, InternalRow row) {
        if (addresses.length == rows) {
            addresses = Arrays.copyOf(addresses, Math.max(Long.SIZE, 2 * rows));
        }
        addresses[rows] = address;
        return Long.BYTES + add(row);
    }

    public boolean isFull(long bytesMax) {
        return rows >= ROWS_MAX || bytes >= bytesMax;
    }

    /** Passes on the rows, if there are any, with their addresses if it keeps them. It is then empty. */
    public void drain(BiConsumer<long[], VectorSchemaRoot> to) {
        try {
            if (batch != null && rows > 0) {
                batch.setRowCount(rows);
                to.accept(Arrays.copyOf(addresses, Math.min(rows, addresses.length)), batch);
            }
        } finally {
            close();
        }
    }

    /** A file writer may still share a batch's memory, so no batch is filled twice. */
    @Override
    public void close() {
        if (batch != null) {
            batch.close();
            batch = null;
        }
        rows = 0;
        bytes = 0;
    }
}
