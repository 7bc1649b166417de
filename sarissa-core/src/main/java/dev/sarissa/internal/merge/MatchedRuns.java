package dev.sarissa.internal.merge;

import dev.sarissa.internal.write.sink.SpillFile;
import dev.sarissa.types.RowCopier;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/** Given values on their way into the order of the table's rows. Each chunk gives a run that is in that order. */
final class MatchedRuns implements AutoCloseable {
    private final Schema schema;
    private final BufferAllocator allocator;
    private final SpillFile file = new SpillFile("a merge");
    private final Map<Integer, Deque<Block>> runs = new TreeMap<>();

    private record Block(long addresses, long values) {}

    MatchedRuns(Schema schema, BufferAllocator allocator) {
        this.schema = schema;
        this.allocator = allocator;
    }

    /** Adds to a run. Merging holds one such batch of each run at once. */
    void add(int run, long[] addresses, VectorSchemaRoot values) {
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * addresses.length);
        bytes.asLongBuffer().put(addresses);
        runs.computeIfAbsent(run, any -> new ArrayDeque<>()).add(new Block(file.write(bytes), file.write(values)));
    }

    /** Passes on the rows of all runs by ascending address, in batches of about so many bytes at most. */
    void merge(long batchBytes, BiConsumer<long[], VectorSchemaRoot> sink) {
        List<VectorSchemaRoot> batches = new ArrayList<>();
        try {
            runs.keySet().forEach(run -> batches.add(RowCopier.newBatch(schema, allocator)));
            RowPicker picker = new RowPicker(batches, 0, schema, allocator, batchBytes, sink);
            List<Cursor> cursors = new ArrayList<>();
            runs.values()
                    .forEach(blocks ->
                            cursors.add(new Cursor(cursors.size(), blocks, batches.get(cursors.size()), picker)));
            AddressOrder.merge(cursors, cursor -> picker.pick(cursor.run, cursor.row, cursor.address()));
            picker.flush();
        } finally {
            batches.forEach(VectorSchemaRoot::close);
        }
    }

    @Override
    public void close() {
        file.close();
    }

    private final class Cursor implements AddressOrder.Cursor {
        private final int run;
        private final Deque<Block> blocks;
        private final VectorSchemaRoot values;
        private final RowPicker picker;
        private LongBuffer addresses = LongBuffer.allocate(0);
        private int row;

        Cursor(int run, Deque<Block> blocks, VectorSchemaRoot values, RowPicker picker) {
            this.run = run;
            this.blocks = blocks;
            this.values = values;
            this.picker = picker;
        }

        @Override
        public boolean advance() {
            if (++row >= addresses.limit() && !blocks.isEmpty()) {
                picker.flush(); // It may have picked rows of the batch that is now replaced.
                Block next = blocks.remove();
                addresses = file.read(next.addresses()).asLongBuffer();
                file.read(next.values(), values);
                row = 0;
            }
            return row < addresses.limit();
        }

        @Override
        public long address() {
            return addresses.get(row);
        }
    }
}
