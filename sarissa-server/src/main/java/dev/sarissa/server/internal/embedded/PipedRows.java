package dev.sarissa.server.internal.embedded;

import dev.sarissa.server.internal.service.IncomingRows;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.jspecify.annotations.Nullable;

/** The rows in a pipe. Its first IPC stream has only the schema, and each further one a batch with its dictionaries. */
final class PipedRows extends IncomingRows {
    private final Pipe pipe;
    private final BufferStream first;
    private final VectorSchemaRoot root;
    private @Nullable BufferStream current;
    private VectorSchemaRoot shown;
    private boolean needsEnd;
    private boolean closed;
    private boolean allowsOtherTypes;

    PipedRows(Pipe pipe, BufferAllocator allocator) {
        super(allocator);
        this.pipe = pipe;
        ArrowBuf schema = pipe.take();
        if (schema == null) {
            throw unfinished();
        }
        first = new BufferStream(schema, allocator);
        try {
            root = first.getVectorSchemaRoot();
        } catch (IOException | RuntimeException e) {
            schema.close();
            throw invalid(e);
        }
        shown = root;
    }

    @Override
    protected void requireEnd() {
        needsEnd = true;
    }

    @Override
    protected void allowOtherTypes() {
        allowsOtherTypes = true;
    }

    /** Python stops sending once the pipe is closed. */
    @Override
    protected void skipRest() {}

    @Override
    public VectorSchemaRoot getVectorSchemaRoot() {
        return shown;
    }

    @Override
    public @Nullable Dictionary lookup(long id) {
        return (current == null ? first : current).lookup(id);
    }

    @Override
    public boolean loadNextBatch() {
        ArrowBuf next = pipe.take();
        if (next == null) {
            if (needsEnd && !pipe.isComplete()) {
                throw unfinished();
            }
            return false;
        }
        BufferStream last = current;
        BufferStream stream = new BufferStream(next, allocator);
        current = stream;
        try (last) {
            shown = allowsOtherTypes ? stream.getVectorSchemaRoot() : root;
            return stream.loadInto(shown);
        } catch (OutOfMemoryException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw invalid(e);
        }
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        BufferStream last = current;
        try (first;
                last) {
            root.clear();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
