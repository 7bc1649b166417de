package dev.sarissa.server.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.InvalidInputException;
import io.grpc.Context;
import java.nio.ByteBuffer;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The batches that a client sends, each checked before native code can see it. */
final class Upload extends RowStream {
    private static final ByteBuffer END = ByteBuffer.wrap("end".getBytes(UTF_8));

    private final FlightStream stream;
    private final FlightDescriptor descriptor;

    /** Whether the stream is at a message that has not been passed on. */
    private boolean waiting;

    private boolean needsEnd;
    private boolean sawEnd;

    /** Waits for the first message after the schema. Flight's own calls would wait for ever on a stream with none. */
    Upload(FlightStream stream, BufferAllocator allocator) {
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
     * Makes a stream fail unless its last message has the metadata {@code end}. Most Flight clients close a stream in
     * the ordinary way when their own input fails, which would commit half of it.
     */
    void requireEnd() {
        needsEnd = true;
    }

    @Override
    public VectorSchemaRoot getVectorSchemaRoot() {
        return stream.getRoot();
    }

    @Override
    public boolean loadNextBatch() {
        while (waiting || advance()) {
            waiting = false;
            ArrowBuf metadata = stream.getLatestMetadata();
            sawEnd = metadata != null
                    && metadata.nioBuffer(0, (int) metadata.writerIndex()).equals(END);
            if (getVectorSchemaRoot().getRowCount() != 0) {
                validate(getVectorSchemaRoot());
                return true;
            }
        }
        if (needsEnd && !sawEnd) {
            throw new InvalidInputException(
                    "The stream closed before a message with the metadata 'end', so nothing was committed.");
        }
        return false;
    }

    private boolean advance() {
        try {
            return stream.next();
        } catch (FlightRuntimeException | OutOfMemoryException e) {
            throw e;
        } catch (RuntimeException e) {
            throw invalid(e);
        }
    }

    private static void validate(VectorSchemaRoot batch) {
        try {
            BatchCheck.check(batch);
        } catch (OutOfMemoryException e) {
            throw e;
        } catch (RuntimeException e) {
            throw invalid(e);
        }
    }

    private static InvalidInputException invalid(RuntimeException cause) {
        return new InvalidInputException(
                "A batch is not valid Arrow data, so nothing was written: " + cause.getMessage(), cause);
    }
}
