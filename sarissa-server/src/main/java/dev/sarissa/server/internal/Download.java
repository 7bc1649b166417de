package dev.sarissa.server.internal;

import io.grpc.Status;
import java.io.IOException;
import org.apache.arrow.flight.BackpressureStrategy;
import org.apache.arrow.flight.FlightProducer.ServerStreamListener;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Sends batches no faster than the client takes them. */
final class Download {
    private final ServerStreamListener listener;
    private final BackpressureStrategy pace = new BackpressureStrategy.CallbackBackpressureStrategy();

    /** It must be made on the call's own thread, and used on another: that one delivers the client's signals. */
    Download(ServerStreamListener listener) {
        this.listener = listener;
        pace.register(listener);
    }

    /** Sends and closes a reader, which must never write to the buffers of a batch that it has passed on. */
    void send(ArrowReader reader) throws IOException {
        try (reader) {
            listener.setUseZeroCopy(true);
            listener.start(reader.getVectorSchemaRoot());
            while (reader.loadNextBatch()) {
                awaitClient();
                listener.putNext();
            }
            // A call counts against the limit for as long as it holds much.
            awaitClient();
        }
    }

    private void awaitClient() {
        if (pace.waitForListener(0) != BackpressureStrategy.WaitResult.READY || listener.isCancelled()) {
            throw Status.CANCELLED.asRuntimeException();
        }
    }
}
