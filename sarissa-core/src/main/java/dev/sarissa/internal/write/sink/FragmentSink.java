package dev.sarissa.internal.write.sink;

import dev.sarissa.InvalidInputException;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.file.index.NewFiles;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.types.ColumnTypes;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches as new fragments, each with one file. With cluster columns, each fragment holds one value of them. A
 * sink is not thread-safe.
 */
public final class FragmentSink implements AutoCloseable {
    public static final long BUFFER_BYTES = 64L << 20;

    private final FragmentCutter cutter;
    private final @Nullable Partitioner partitioner;
    private boolean open = true;

    /**
     * Makes a sink that holds nothing yet.
     *
     * @param clusterFieldIds the table's cluster columns; one that is not among {@code columns} is null in every row
     * @param ids names each new file
     * @param bufferBytes how much waits in memory for rows of its cluster value
     */
    public FragmentSink(
            NewFiles files,
            List<Column> columns,
            List<Integer> clusterFieldIds,
            WriteOptions options,
            Supplier<ObjectId> ids,
            long bufferBytes) {
        if (columns.isEmpty()) {
            throw new InvalidInputException("The data has no columns. Give at least one.");
        }
        columns.forEach(column -> ColumnTypes.checkStorable(column.field()));
        cutter = new FragmentCutter(
                files, columns, position -> options.rowsPerFragment(), options.bytesPerFragment(), ids);
        partitioner = clusterFieldIds.isEmpty()
                ? null
                : new Partitioner(cutter, new ClusterValue(columns, clusterFieldIds), bufferBytes);
    }

    /** Adds rows that have exactly the sink's columns, by position. The batch stays the caller's. */
    public void write(VectorSchemaRoot batch) {
        checkOpen();
        open = false; // A failure may leave part of the batch written, so nothing can follow it.
        if (partitioner == null) {
            cutter.write("", batch);
        } else {
            partitioner.write(batch);
        }
        open = true;
    }

    /** The fragments, whose files are durable and now the caller's. Rows of one cluster value keep their order. */
    public List<Fragment> finish() {
        checkOpen();
        open = false;
        if (partitioner != null) {
            partitioner.finish();
        }
        return cutter.finish();
    }

    /** Discards every file unless the sink was finished. */
    @Override
    public void close() {
        open = false;
        try (partitioner) {
            cutter.close();
        }
    }

    private void checkOpen() {
        if (!open) {
            throw new IllegalStateException("The sink is finished, closed or has failed");
        }
    }
}
