package dev.sarissa.server.internal.flight;

import com.google.protobuf.CodedOutputStream;
import io.grpc.Status;
import java.io.IOException;
import org.apache.arrow.flight.BackpressureStrategy;
import org.apache.arrow.flight.FlightProducer.ServerStreamListener;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;

/** Sends batches no faster than the client takes them. */
final class Download {
    /** The tags of a message's header, metadata and body, and the metadata's length. */
    private static final int FRAMING_BYTES = 1 + 1 + 2 + 1;

    private final ServerStreamListener listener;
    private final BufferAllocator allocator;
    private final BackpressureStrategy pace = new BackpressureStrategy.CallbackBackpressureStrategy();

    /** It must be made on the call's own thread, and used on another: that one delivers the client's signals. */
    Download(ServerStreamListener listener, BufferAllocator allocator) {
        this.allocator = allocator;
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
                listener.putNext(padding(reader.getVectorSchemaRoot()));
            }
            // A call counts against the limit for as long as it holds much.
            awaitClient();
        }
    }

    /** Metadata of a length that starts the body at a multiple of 8, so that a client can use it with no copy. */
    private ArrowBuf padding(VectorSchemaRoot root) {
        // Counts of nulls take as many bytes whatever they are, so they are not worked out twice.
        try (ArrowRecordBatch batch = new VectorUnloader(root, false, true).getRecordBatch()) {
            int header = MessageSerializer.serializeMetadata(batch, IpcOption.DEFAULT)
                    .remaining();
            int before = FRAMING_BYTES
                    + CodedOutputStream.computeUInt32SizeNoTag(header)
                    + header
                    + CodedOutputStream.computeUInt64SizeNoTag(batch.computeBodyLength());
            return allocator.buffer(Long.BYTES).setZero(0, Long.BYTES).writerIndex(Long.BYTES - before % Long.BYTES);
        }
    }

    private void awaitClient() {
        if (pace.waitForListener(0) != BackpressureStrategy.WaitResult.READY || listener.isCancelled()) {
            throw Status.CANCELLED.asRuntimeException();
        }
    }
}
