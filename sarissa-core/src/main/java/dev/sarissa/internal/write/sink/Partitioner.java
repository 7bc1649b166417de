package dev.sarissa.internal.write.sink;

import static java.util.Objects.requireNonNull;

import dev.sarissa.types.Batches;
import dev.sarissa.types.RowBytes;
import dev.sarissa.types.RowCopier;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Brings the rows of each cluster value together, with one data file and one spill file open.
 *
 * <p>Rows of one value, the current one, go straight to their fragment. The others wait in a buffer. When that is full,
 * a value that fills most of it becomes the current one, and the rest are spilled until the end. So input with one value
 * or long runs is never spilled, and shuffled input makes no more fragments than sorted input does.
 */
final class Partitioner implements AutoCloseable {
    /** Narrow rows cost more in bookkeeping than in values. */
    private static final int BUFFER_ROWS_MAX = 1 << 22;

    private static final long PIECE_BYTES_MAX = 8L << 20;
    private static final int RUN_ROWS_MAX = 4096;

    private final FragmentCutter cutter;
    private final ClusterValue value;
    private final long bufferBytesMax;
    private final ClusterSpill spill = new ClusterSpill();

    /** Each waiting value's rows in the buffer. */
    private final Map<String, RoaringBitmap> waiting = new LinkedHashMap<>();

    private @Nullable VectorSchemaRoot buffer;
    private @Nullable String current;

    Partitioner(FragmentCutter cutter, ClusterValue value, long bufferBytesMax) {
        this.cutter = cutter;
        this.value = value;
        this.bufferBytesMax = bufferBytesMax;
    }

    void write(VectorSchemaRoot batch) {
        if (buffer != null
                && (Batches.bytes(buffer) + Batches.bytes(batch) > bufferBytesMax
                        || buffer.getRowCount() > BUFFER_ROWS_MAX)) {
            flush(buffer);
        }
        int rows = batch.getRowCount();
        int buffered = buffer == null ? 0 : buffer.getRowCount();
        RoaringBitmap direct = new RoaringBitmap();
        for (int row = 0; row < rows; row++) {
            String cluster = value.digest(batch, row);
            if (current == null) {
                current = cluster;
            }
            if (cluster.equals(current)) {
                direct.add(row);
            } else {
                waiting.computeIfAbsent(cluster, key -> new RoaringBitmap()).add(buffered++);
            }
        }
        if (direct.getCardinality() < rows) {
            if (buffer == null) {
                buffer = cutter.newBatch();
            }
            append(batch, RoaringBitmap.flip(direct, 0L, rows).getIntIterator(), Long.MAX_VALUE, buffer);
        }
        if (current != null) {
            emit(current, batch, direct, cutter::write);
        }
    }

    /** Passes every row that is still waiting or spilled to the cutter. */
    void finish() {
        Set<String> clusters = new LinkedHashSet<>(spill.clusters());
        clusters.addAll(waiting.keySet());
        for (String cluster : clusters) {
            spill.replay(cluster, cutter::newBatch, piece -> cutter.write(cluster, piece));
            RoaringBitmap rows = waiting.get(cluster);
            if (rows != null) {
                emit(cluster, requireNonNull(buffer), rows, cutter::write);
            }
        }
        close();
    }

    @Override
    public void close() {
        dropBuffer();
        spill.close();
    }

    private void flush(VectorSchemaRoot full) {
        waiting.forEach((cluster, rows) -> {
            // A value with spilled rows must wait, or its rows would change order.
            if (rows.getCardinality() > full.getRowCount() / 2
                    && !spill.clusters().contains(cluster)) {
                current = cluster;
                emit(cluster, full, rows, cutter::write);
            } else {
                emit(cluster, full, rows, spill::append);
            }
        });
        dropBuffer();
    }

    private void dropBuffer() {
        waiting.clear();
        if (buffer != null) {
            buffer.close();
            buffer = null;
        }
    }

    /** Passes on some rows of a batch, in pieces that are small beside a fragment. */
    private void emit(
            String cluster, VectorSchemaRoot from, RoaringBitmap rows, BiConsumer<String, VectorSchemaRoot> to) {
        long bytes = Batches.bytes(from);
        long pieceBytes = Math.min(PIECE_BYTES_MAX, cutter.bytesPerFragment());
        if (rows.getCardinality() == from.getRowCount() && (from != buffer || bytes <= pieceBytes)) {
            to.accept(cluster, from);
            return;
        }
        for (PeekableIntIterator left = rows.getIntIterator(); left.hasNext(); ) {
            try (VectorSchemaRoot piece = cutter.newBatch()) {
                append(from, left, pieceBytes, piece);
                to.accept(cluster, piece);
            }
        }
    }

    /** Appends the next rows until they reach a size, copying consecutive ones together. */
    private static void append(VectorSchemaRoot from, PeekableIntIterator rows, long bytesMax, VectorSchemaRoot to) {
        RowBytes sizes = new RowBytes(from);
        int copied = 0;
        for (long bytes = 0; bytes < bytesMax && rows.hasNext(); ) {
            int start = rows.peekNext();
            PeekableIntIterator ahead = rows.clone();
            int run = 0;
            while (run < RUN_ROWS_MAX && ahead.hasNext() && ahead.next() == start + run) {
                run++;
            }
            int count = sizes.rowsWithin(start, run, bytesMax - bytes);
            rows.advanceIfNeeded(start + count);
            bytes += sizes.of(start, count);
            RowCopier.copy(from, start, count, to, to.getRowCount() + copied);
            copied += count;
        }
        to.setRowCount(to.getRowCount() + copied);
    }
}
