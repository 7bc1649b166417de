package dev.sarissa.server.internal.embedded;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Hands a reader's batches to Python by Arrow's C data interface. Their memory is not copied, and lives until Python drops it. */
public final class ExportedRows implements AutoCloseable {
    private final ArrowReader reader;
    private final BufferAllocator allocator;
    private boolean loading;
    private boolean closed;

    ExportedRows(ArrowReader reader, BufferAllocator allocator) {
        this.reader = reader;
        this.allocator = allocator;
    }

    /** As an IPC message. */
    public byte[] schema() throws IOException {
        return reader.getVectorSchemaRoot().getSchema().serializeAsMessage();
    }

    /** Starts loading the next batch. The call gives whether there is one. */
    public Call<Boolean> next(boolean inline) {
        synchronized (this) {
            loading = true;
        }
        return new Call<>(this::load, inline);
    }

    private boolean load() throws IOException {
        try {
            return reader.loadNextBatch();
        } finally {
            synchronized (this) {
                loading = false;
                if (closed) {
                    close();
                }
            }
        }
    }

    /** Describes the loaded batch in the {@code ArrowArray} struct at an address. */
    public void exportTo(long address) throws IOException {
        try (ArrowArray array = ArrowArray.wrap(address)) {
            Data.exportVectorSchemaRoot(allocator, reader.getVectorSchemaRoot(), null, array);
        }
    }

    /** If a batch is being loaded, the reader is closed once that ends. */
    @Override
    public synchronized void close() {
        closed = true;
        try {
            if (!loading) {
                reader.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
