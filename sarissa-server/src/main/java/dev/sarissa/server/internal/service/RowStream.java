package dev.sarissa.server.internal.service;

import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** A reader that shows batches which it need not own, so that they pass through with no copy. */
public abstract class RowStream extends ArrowReader {
    RowStream(BufferAllocator allocator) {
        super(allocator);
    }

    /** The current batch, or before the first any batch of the same schema. */
    @Override
    public abstract VectorSchemaRoot getVectorSchemaRoot();

    @Override
    public abstract boolean loadNextBatch();

    /** The dictionaries of the client's batches. */
    @Override
    public abstract @Nullable Dictionary lookup(long id);

    @Override
    protected final Schema readSchema() {
        return getVectorSchemaRoot().getSchema();
    }

    @Override
    public final long bytesRead() {
        return 0;
    }

    @Override
    protected final void closeReadSource() {}

    @Override
    public void close() {}
}
