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
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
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
 * Batches set aside by cluster value in one temporary file, which is made on first use. Each batch follows the offset of
 * its value's previous one, so memory holds one offset for a value however much is spilled.
 */
final class SpillFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SpillFile.class);
    private static final long NONE = -1;

    private final Map<String, Long> lastOffsets = new LinkedHashMap<>();
    private @Nullable FileChannel file;

    /** The values with spilled rows, in the order first spilled. */
    Set<String> clusters() {
        return lastOffsets.keySet();
    }

    /** Adds a batch. No batch may be added after the first replay. */
    void append(String cluster, VectorSchemaRoot batch) {
        try (ArrowRecordBatch message = new VectorUnloader(batch).getRecordBatch()) {
            if (file == null) {
                file = FileChannel.open(Files.createTempFile("sarissa-spill-", ""), READ, WRITE, DELETE_ON_CLOSE);
            }
            long previous = lastOffsets.getOrDefault(cluster, NONE);
            lastOffsets.put(cluster, file.position());
            WriteChannel out = new WriteChannel(file);
            out.write(ByteBuffer.allocate(Long.BYTES).putLong(0, previous));
            MessageSerializer.serialize(out, message);
        } catch (IOException e) {
            throw failure("write", e);
        }
    }

    /** Passes on a value's batches in the order they were added. */
    void replay(String cluster, Supplier<VectorSchemaRoot> newBatch, Consumer<VectorSchemaRoot> consumer) {
        if (file == null) {
            return;
        }
        try {
            for (long offset : offsets(file, cluster)) {
                ReadChannel in = new ReadChannel(file.position(offset + Long.BYTES));
                try (VectorSchemaRoot batch = newBatch.get();
                        ArrowRecordBatch message = MessageSerializer.deserializeRecordBatch(
                                in, batch.getVector(0).getAllocator())) {
                    new VectorLoader(batch).load(message);
                    consumer.accept(batch);
                }
            }
        } catch (IOException e) {
            throw failure("read", e);
        }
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

    private Deque<Long> offsets(FileChannel channel, String cluster) throws IOException {
        Deque<Long> offsets = new ArrayDeque<>();
        long offset = lastOffsets.getOrDefault(cluster, NONE);
        while (offset != NONE) {
            offsets.addFirst(offset);
            ByteBuffer previous = ByteBuffer.allocate(Long.BYTES);
            if (new ReadChannel(channel.position(offset)).readFully(previous) != Long.BYTES) {
                throw new IOException("it ends early");
            }
            offset = previous.getLong(0);
        }
        return offsets;
    }

    private static StorageException failure(String action, IOException cause) {
        return FileErrors.cannot(
                action, "the rows set aside for clustering in " + System.getProperty("java.io.tmpdir"), cause);
    }
}
