package dev.sarissa.server.internal.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.Version;
import dev.sarissa.types.KnownSchemaReader;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** A table's history with a row for each change, read as the client takes them. */
final class VersionRows extends KnownSchemaReader {
    private static final int BATCH_ROWS = 256;
    private static final ArrowType NUMBER = new ArrowType.Int(64, true);
    private static final Schema SCHEMA = new Schema(List.of(
            Field.notNullable("version", NUMBER),
            Field.notNullable("time", new ArrowType.Timestamp(TimeUnit.MILLISECOND, "UTC")),
            Field.notNullable("operation", ArrowType.Utf8.INSTANCE),
            Field.notNullable("rows", NUMBER),
            Field.notNullable("fragments", NUMBER),
            Field.notNullable("detail", ArrowType.Utf8.INSTANCE)));

    private final Stream<Version> history;
    private final Iterator<Version> versions;

    VersionRows(Stream<Version> history, BufferAllocator allocator) {
        super(allocator, SCHEMA);
        this.history = history;
        versions = history.iterator();
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        VectorSchemaRoot batch = getVectorSchemaRoot();
        // The last batch's buffers may still be with the client.
        batch.allocateNew();
        int row = 0;
        while (row < BATCH_ROWS && versions.hasNext()) {
            Version version = versions.next();
            for (Version.Change change : version.changes()) {
                ((BigIntVector) batch.getVector("version")).setSafe(row, version.number());
                ((TimeStampVector) batch.getVector("time"))
                        .setSafe(row, version.time().toEpochMilli());
                ((VarCharVector) batch.getVector("operation"))
                        .setSafe(row, change.operation().getBytes(UTF_8));
                ((BigIntVector) batch.getVector("rows")).setSafe(row, change.rows());
                ((BigIntVector) batch.getVector("fragments")).setSafe(row, change.fragments());
                ((VarCharVector) batch.getVector("detail"))
                        .setSafe(row, change.detail().getBytes(UTF_8));
                row++;
            }
        }
        batch.setRowCount(row);
        return row > 0;
    }

    @Override
    protected void closeReadSource() {
        history.close();
    }
}
