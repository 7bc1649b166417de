package dev.sarissa.server.internal.service;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.util.DictionaryUtility;
import org.jspecify.annotations.Nullable;

/** Holds the start of a stream, so that a short one can be read twice. */
final class Rewindable extends RowStream {
    private static final long BYTES_MAX = 1 << 20;
    private static final int BATCHES_MAX = 64;

    private final RowStream source;
    private final List<ArrowRecordBatch> held = new ArrayList<>();
    private boolean whole;
    private int next;

    Rewindable(RowStream source, BufferAllocator allocator) {
        super(allocator);
        this.source = source;
    }

    /** Reads ahead, and tells whether that reached the end of a stream with rows. Only then can it be rewound. */
    boolean holdWhole() {
        // A later message may replace the dictionary of a batch that is held.
        if (getVectorSchemaRoot().getSchema().getFields().stream()
                .anyMatch(DictionaryUtility::needConvertToMessageFormat)) {
            return false;
        }
        for (long bytes = 0; bytes < BYTES_MAX && held.size() < BATCHES_MAX; ) {
            if (!source.loadNextBatch()) {
                whole = true;
                break;
            }
            ArrowRecordBatch batch = new VectorUnloader(source.getVectorSchemaRoot()).getRecordBatch();
            held.add(batch);
            bytes += batch.computeBodyLength();
        }
        return whole && !held.isEmpty();
    }

    void rewind() {
        next = 0;
    }

    @Override
    public VectorSchemaRoot getVectorSchemaRoot() {
        return source.getVectorSchemaRoot();
    }

    @Override
    public @Nullable Dictionary lookup(long id) {
        return source.lookup(id);
    }

    @Override
    public boolean loadNextBatch() {
        if (next < held.size()) {
            new VectorLoader(getVectorSchemaRoot()).load(held.get(next++));
            return true;
        }
        if (whole) {
            return false;
        }
        close();
        return source.loadNextBatch();
    }

    @Override
    public void close() {
        held.forEach(ArrowRecordBatch::close);
        held.clear();
    }
}
