package dev.sarissa.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/** A reader of rows that are made as they are taken. Each is a list with a string or a long for each column. */
public final class ValueRows extends KnownSchemaReader {
    private static final int BATCH_TEXT_BYTES = 1 << 20;

    private final Stream<? extends List<?>> source;
    private final Iterator<? extends List<?>> rows;
    private final int batchRows;

    /** Makes a reader that closes the stream when it is closed itself. */
    public ValueRows(Schema schema, Stream<? extends List<?>> source, int batchRows, BufferAllocator allocator) {
        super(allocator, schema);
        this.source = source;
        this.batchRows = batchRows;
        rows = source.iterator();
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        VectorSchemaRoot batch = getVectorSchemaRoot();
        // The last batch's buffers may still be on their way to a client.
        batch.allocateNew();
        int row = 0;
        for (long bytes = 0; row < batchRows && bytes < BATCH_TEXT_BYTES && rows.hasNext(); row++) {
            List<?> values = rows.next();
            for (int i = 0; i < values.size(); i++) {
                if (values.get(i) instanceof String text) {
                    ((VarCharVector) batch.getVector(i)).setSafe(row, text.getBytes(UTF_8));
                    bytes += text.length();
                } else {
                    Layouts.setNumber((BaseFixedWidthVector) batch.getVector(i), row, (Long) values.get(i));
                }
            }
        }
        batch.setRowCount(row);
        return row > 0;
    }

    @Override
    protected void closeReadSource() {
        source.close();
    }
}
