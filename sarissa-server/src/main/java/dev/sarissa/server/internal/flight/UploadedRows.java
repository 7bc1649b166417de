package dev.sarissa.server.internal.flight;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.InvalidInputException;
import dev.sarissa.server.internal.service.IncomingRows;
import io.grpc.Context;
import java.nio.ByteBuffer;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.jspecify.annotations.Nullable;

/** The messages of a {@code DoPut}. */
final class UploadedRows extends IncomingRows {
    private static final ByteBuffer END = ByteBuffer.wrap("end".getBytes(UTF_8));

    private final FlightStream stream;
    private final FlightDescriptor descriptor;

    /** Whether the stream is at a message that has not been passed on. */
    private boolean waiting;

    private boolean needsEnd;
    private boolean sawEnd;
    private boolean takesEnclosed;
    private @Nullable VectorSchemaRoot enclosed;

    /** Waits for the first message after the schema. Flight's own calls would wait for ever on a stream with none. */
    UploadedRows(FlightStream stream, BufferAllocator allocator) {
        super(allocator);
        this.stream = stream;
        waiting = advance();
        if (!stream.hasRoot()) {
            throw new InvalidInputException("The stream has no schema. Send one first.");
        }
        descriptor = awaitDescriptor();
    }

    /** If a client has sent none, only the call's end can end the wait. */
    private FlightDescriptor awaitDescriptor() {
        Thread thread = Thread.currentThread();
        boolean[] done = {false};
        Context.CancellationListener wake = context -> {
            synchronized (done) {
                if (!done[0]) {
                    thread.interrupt();
                }
            }
        };
        Context.current().addListener(wake, Runnable::run);
        try {
            return stream.getDescriptor();
        } finally {
            synchronized (done) {
                done[0] = true;
            }
            Context.current().removeListener(wake);
        }
    }

    FlightDescriptor descriptor() {
        return descriptor;
    }

    /**
     * The last message must have the metadata {@code end}. Most Flight clients close a stream in the ordinary way when
     * their own input fails, which would commit half of it.
     */
    @Override
    protected void requireEnd() {
        needsEnd = true;
    }

    /** Such a batch is an {@link EnclosedBatch}, in a message with no rows. */
    @Override
    protected void allowOtherTypes() {
        takesEnclosed = true;
    }

    @Override
    public VectorSchemaRoot getVectorSchemaRoot() {
        return enclosed == null ? stream.getRoot() : enclosed;
    }

    @Override
    public Dictionary lookup(long id) {
        return stream.getDictionaryProvider().lookup(id);
    }

    @Override
    public void close() {
        if (enclosed != null) {
            enclosed.close();
            enclosed = null;
        }
    }

    @Override
    public boolean loadNextBatch() {
        close();
        while (waiting || advance()) {
            waiting = false;
            ArrowBuf metadata = stream.getLatestMetadata();
            ByteBuffer note =
                    metadata == null ? ByteBuffer.allocate(0) : metadata.nioBuffer(0, (int) metadata.writerIndex());
            sawEnd = note.equals(END);
            if (takesEnclosed && stream.getRoot().getRowCount() == 0 && EnclosedBatch.isIn(note)) {
                enclosed = EnclosedBatch.read(note, allocator);
            }
            if (getVectorSchemaRoot().getRowCount() < 0) {
                throw invalid(new IllegalArgumentException("its row count is negative"));
            } else if (getVectorSchemaRoot().getRowCount() > 0) {
                return true;
            }
            close();
        }
        if (needsEnd && !sawEnd) {
            throw unfinished();
        }
        return false;
    }

    /** A client that is still sending would take an early reply for a broken connection. */
    @Override
    protected void skipRest() {
        do {
            waiting = advance();
        } while (waiting);
    }

    private boolean advance() {
        try {
            boolean more = stream.next();
            DeltaDictionaries.checkNone();
            return more;
        } catch (FlightRuntimeException | OutOfMemoryException | InvalidInputException e) {
            throw e;
        } catch (RuntimeException e) {
            throw invalid(e);
        }
    }
}
