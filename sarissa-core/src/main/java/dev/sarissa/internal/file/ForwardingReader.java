package dev.sarissa.internal.file;

import java.io.IOException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** Shows the batches of another reader, and closes it. */
public abstract class ForwardingReader extends ArrowReader {
    private final ArrowReader batches;

    protected ForwardingReader(BufferAllocator allocator, ArrowReader batches) {
        super(allocator);
        this.batches = batches;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        return batches.loadNextBatch();
    }

    @Override
    public final VectorSchemaRoot getVectorSchemaRoot() throws IOException {
        return batches.getVectorSchemaRoot();
    }

    @Override
    public final Dictionary lookup(long id) {
        return batches.lookup(id);
    }

    @Override
    public final long bytesRead() {
        return batches.bytesRead();
    }

    @Override
    protected final Schema readSchema() throws IOException {
        return getVectorSchemaRoot().getSchema();
    }

    @Override
    protected final void closeReadSource() throws IOException {
        batches.close();
    }
}
