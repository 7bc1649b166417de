package dev.sarissa.internal.write.sink;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Batches set aside by cluster value. Each has a link to its value's previous one, so memory holds one offset for a value however much is spilled. */
final class ClusterSpill implements AutoCloseable {
    private static final long NONE = -1;

    private final SpillFile file = new SpillFile("clustering");
    private final Map<String, Long> lastLinks = new LinkedHashMap<>();

    /** The values with spilled rows, in the order first spilled. */
    Set<String> clusters() {
        return lastLinks.keySet();
    }

    void append(String cluster, VectorSchemaRoot batch) {
        ByteBuffer link = ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(file.write(batch))
                .putLong(lastLinks.getOrDefault(cluster, NONE));
        lastLinks.put(cluster, file.write(link.flip()));
    }

    /** Passes on a value's batches in the order they were added. */
    void replay(String cluster, Supplier<VectorSchemaRoot> newBatch, Consumer<VectorSchemaRoot> consumer) {
        Deque<Long> offsets = new ArrayDeque<>();
        for (long next = lastLinks.getOrDefault(cluster, NONE); next != NONE; ) {
            ByteBuffer link = file.read(next);
            offsets.addFirst(link.getLong());
            next = link.getLong();
        }
        for (long offset : offsets) {
            try (VectorSchemaRoot batch = newBatch.get()) {
                file.read(offset, batch);
                consumer.accept(batch);
            }
        }
    }

    @Override
    public void close() {
        file.close();
    }
}
