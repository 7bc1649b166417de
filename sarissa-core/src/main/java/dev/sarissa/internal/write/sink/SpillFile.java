package dev.sarissa.internal.write.sink;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.sarissa.StorageException;
import dev.sarissa.internal.storage.FileErrors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A temporary file of batches and blocks of bytes, each known by its offset. It is made on first use, and has no name, so nothing
 * is left of it however the process ends. It is for one thread.
 */
public final class SpillFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SpillFile.class);

    private final String purpose;
    private @Nullable FileChannel file;

    /** An error says that the rows were set aside for {@code purpose}. */
    public SpillFile(String purpose) {
        this.purpose = purpose;
    }

    private FileChannel open() throws IOException {
        if (file == null) {
            file = FileChannel.open(Files.createTempFile("sarissa-spill-", ""), READ, WRITE, DELETE_ON_CLOSE);
        }
        return file;
    }

    public long write(VectorSchemaRoot batch) {
        try (ArrowRecordBatch message = new VectorUnloader(batch).getRecordBatch()) {
            long offset = open().size();
            MessageSerializer.serialize(new WriteChannel(open().position(offset)), message);
            return offset;
        } catch (IOException e) {
            throw failure("write", e);
        }
    }

    public long write(ByteBuffer bytes) {
        try {
            long offset = open().size();
            WriteChannel out = new WriteChannel(open().position(offset));
            out.write(ByteBuffer.allocate(Integer.BYTES).putInt(0, bytes.remaining()));
            out.write(bytes);
            return offset;
        } catch (IOException e) {
            throw failure("write", e);
        }
    }

    /** Replaces the content of a batch with that of one which had the same schema. */
    public void read(long offset, VectorSchemaRoot into) {
        try (ArrowRecordBatch message = MessageSerializer.deserializeRecordBatch(
                new ReadChannel(open().position(offset)), into.getVector(0).getAllocator())) {
            new VectorLoader(into).load(message);
        } catch (IOException e) {
            throw failure("read", e);
        }
    }

    public ByteBuffer read(long offset) {
        try {
            ReadChannel in = new ReadChannel(open().position(offset));
            return read(in, read(in, Integer.BYTES).getInt());
        } catch (IOException e) {
            throw failure("read", e);
        }
    }

    private static ByteBuffer read(ReadChannel in, int length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        if (in.readFully(bytes) != length) {
            throw new IOException("it ends early");
        }
        return bytes.flip();
    }

    @Override
    public void close() {
        if (file != null) {
            try {
                file.close();
            } catch (IOException e) {
                LOG.debug("Cannot close a spill file", e);
            }
            file = null;
        }
    }

    private StorageException failure(String action, IOException cause) {
        return FileErrors.cannot(
                action,
                "the rows set aside for %s in %s".formatted(purpose, System.getProperty("java.io.tmpdir")),
                cause);
    }
}
