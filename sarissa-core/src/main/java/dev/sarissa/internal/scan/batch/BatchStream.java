package dev.sarissa.internal.scan.batch;

import dev.sarissa.CorruptTableException;
import dev.sarissa.SarissaException;
import dev.sarissa.types.Casts;
import dev.sarissa.types.KnownSchemaReader;
import java.io.IOException;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Presents the batches of a {@link BatchSource} as an Arrow reader. */
final class BatchStream extends KnownSchemaReader {
    private final BatchSource batches;
    private final Function<CorruptTableException, SarissaException> explain;
    private @Nullable Throwable failure;
    private boolean closed;

    BatchStream(BufferAllocator allocator, Schema schema, BatchSource batches) {
        this(allocator, schema, batches, damage -> damage);
    }

    BatchStream(
            BufferAllocator allocator,
            Schema schema,
            BatchSource batches,
            Function<CorruptTableException, SarissaException> explain) {
        super(allocator, schema);
        this.batches = batches;
        this.explain = explain;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (closed || failure != null) {
            // Going on after a failure would silently leave rows out.
            throw new IllegalStateException(
                    closed ? "The reader is closed." : "The reader has failed. Start a new scan.", failure);
        }
        VectorSchemaRoot root = getVectorSchemaRoot();
        root.clear();
        try (Batch batch = batches.next()) {
            if (batch == null) {
                batches.close();
                return false;
            }
            for (int i = 0; i < batch.vectors().size(); i++) {
                Casts.share(batch.vectors().get(i), root.getVector(i));
            }
            root.setRowCount(batch.rows());
            return true;
        } catch (RuntimeException | Error e) {
            failure = e;
            root.clear();
            batches.close();
            if (e instanceof CorruptTableException damage) {
                throw explain.apply(damage);
            }
            throw e;
        }
    }

    @Override
    protected void closeReadSource() {
        closed = true;
        batches.close();
    }
}
