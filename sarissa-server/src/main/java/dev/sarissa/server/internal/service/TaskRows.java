package dev.sarissa.server.internal.service;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sarissa.types.KnownSchemaReader;
import dev.sarissa.work.RemoteJob;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Pending tasks as rows, planned as the client takes them. */
final class TaskRows extends KnownSchemaReader {
    private static final int BATCH_ROWS = 512;
    private static final int BATCH_BYTES = 1 << 20;
    private static final Schema SCHEMA = new Schema(List.of(
            Field.notNullable("task", ArrowType.Utf8.INSTANCE),
            Field.notNullable("fragment_id", new ArrowType.Int(64, true)),
            Field.notNullable("rows", new ArrowType.Int(64, true))));

    private final Iterator<RemoteJob.Task> tasks;

    TaskRows(Iterator<RemoteJob.Task> tasks, BufferAllocator allocator) {
        super(allocator, SCHEMA);
        this.tasks = tasks;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        VectorSchemaRoot batch = getVectorSchemaRoot();
        // The last batch's buffers may still be on their way to the client.
        batch.allocateNew();
        int row = 0;
        for (long bytes = 0; row < BATCH_ROWS && bytes < BATCH_BYTES && tasks.hasNext(); row++) {
            RemoteJob.Task task = tasks.next();
            ((VarCharVector) batch.getVector(0)).setSafe(row, task.token().getBytes(US_ASCII));
            ((BigIntVector) batch.getVector(1)).setSafe(row, task.fragmentId());
            ((BigIntVector) batch.getVector(2)).setSafe(row, task.rows());
            bytes += task.token().length();
        }
        batch.setRowCount(row);
        return row > 0;
    }
}
