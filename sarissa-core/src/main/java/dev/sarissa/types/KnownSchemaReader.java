package dev.sarissa.types;

import java.io.IOException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** A reader that is given its schema. */
public abstract class KnownSchemaReader extends ArrowReader {
    private final Schema schema;

    /** Makes a reader whose batches have this schema. */
    protected KnownSchemaReader(BufferAllocator allocator, Schema schema) {
        super(allocator);
        this.schema = schema;
    }

    /** Not counted here: the session counts what the store transfers. */
    @Override
    public final long bytesRead() {
        return 0;
    }

    @Override
    protected final Schema readSchema() {
        return schema;
    }

    @Override
    protected void closeReadSource() throws IOException {}
}
