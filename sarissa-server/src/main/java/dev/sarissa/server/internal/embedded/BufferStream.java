package dev.sarissa.server.internal.embedded;

import dev.sarissa.types.SchemaMessage;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;

/** Reads an IPC stream of at most one batch that lies in a buffer, which it takes over. The values are not copied. */
final class BufferStream extends ArrowReader {
    private static final int PREFIX_BYTES = 2 * Integer.BYTES;

    private final ArrowBuf stream;
    private long position;

    BufferStream(ArrowBuf stream, BufferAllocator allocator) {
        super(allocator);
        this.stream = stream;
    }

    @Override
    protected Schema readSchema() {
        return SchemaMessage.parse(nextHeader());
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        return loadInto(getVectorSchemaRoot());
    }

    /** Loads the batch into any root of its schema. Its dictionaries stay with this reader. */
    boolean loadInto(VectorSchemaRoot root) throws IOException {
        ensureInitialized();
        for (byte[] header = nextHeader(); header.length > PREFIX_BYTES; header = nextHeader()) {
            Message message = Message.getRootAsMessage(ByteBuffer.wrap(header).position(PREFIX_BYTES));
            ArrowBuf body = stream.slice(position, message.bodyLength());
            position += message.bodyLength();
            body.getReferenceManager().retain(); // Arrow releases it.
            if (message.headerType() == MessageHeader.DictionaryBatch) {
                loadDictionary(MessageSerializer.deserializeDictionaryBatch(message, body));
            } else {
                try (ArrowRecordBatch batch = MessageSerializer.deserializeRecordBatch(message, body)) {
                    new VectorLoader(root).load(batch);
                }
                return true;
            }
        }
        return false;
    }

    private byte[] nextHeader() {
        byte[] header = new byte[PREFIX_BYTES + stream.getInt(position + Integer.BYTES)];
        stream.getBytes(position, header);
        position += header.length;
        return header;
    }

    @Override
    public long bytesRead() {
        return position;
    }

    @Override
    protected void closeReadSource() {
        stream.close();
    }
}
