package dev.sarissa.server.internal.flight;

import dev.sarissa.server.internal.service.IncomingRows;
import dev.sarissa.types.SchemaMessage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;

/**
 * A batch with types of its own in the metadata of a message: an Arrow IPC schema, then one record batch. A Flight stream
 * has one schema, but a function may return integers for one batch of a task and floats for the next.
 */
final class EnclosedBatch {
    private static final int PREFIX_BYTES = 2 * Integer.BYTES;

    private EnclosedBatch() {}

    static boolean isIn(ByteBuffer metadata) {
        return metadata.remaining() >= PREFIX_BYTES && metadata.getInt(0) == MessageSerializer.IPC_CONTINUATION_TOKEN;
    }

    /** The caller closes the result. */
    static VectorSchemaRoot read(ByteBuffer metadata, BufferAllocator allocator) {
        ByteBuffer rest = metadata.slice().order(ByteOrder.LITTLE_ENDIAN);
        VectorSchemaRoot batch = null;
        try {
            batch = VectorSchemaRoot.create(SchemaMessage.parse(nextMessage(rest)), allocator);
            byte[] header = nextMessage(rest);
            Message message = Message.getRootAsMessage(ByteBuffer.wrap(header).position(PREFIX_BYTES));
            try (ArrowBuf body = allocator.buffer(rest.remaining())) {
                body.setBytes(0, rest);
                try (ArrowRecordBatch buffers = MessageSerializer.deserializeRecordBatch(message, body)) {
                    body.getReferenceManager().retain(); // Arrow has released it, which it does only on success.
                    new VectorLoader(batch).load(buffers);
                }
            }
            return batch;
        } catch (IOException | RuntimeException e) {
            if (batch != null) {
                batch.close();
            }
            throw IncomingRows.invalid(e);
        }
    }

    private static byte[] nextMessage(ByteBuffer rest) {
        int length = rest.getInt(rest.position() + Integer.BYTES);
        if (length < 0 || length > rest.remaining() - PREFIX_BYTES) {
            throw new IllegalArgumentException("an enclosed message is cut short");
        }
        byte[] message = new byte[PREFIX_BYTES + length];
        rest.get(message);
        return message;
    }
}
