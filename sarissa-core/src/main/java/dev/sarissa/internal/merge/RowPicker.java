package dev.sarissa.internal.merge;

import dev.sarissa.internal.file.Gather;
import dev.sarissa.internal.file.Runs;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.RowBytes;
import dev.sarissa.types.RowCopier;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Picks single rows out of some batches, and passes them on in new batches of bounded size, each row with a number. */
final class RowPicker {
    private static final int ROWS_MAX = 1 << 16;

    private final List<VectorSchemaRoot> sources;
    private final int firstColumn;
    private final Schema schema;
    private final BufferAllocator allocator;
    private final long bytesMax;
    private final BiConsumer<long[], VectorSchemaRoot> sink;

    /** The size of every row, or 0 if they differ. */
    private final long fixedBytes;

    private final long[] numbers = new long[ROWS_MAX];
    private final @Nullable RowBytes[] sizes;
    private Runs runs = new Runs();
    private long bytes;

    /**
     * @param sources their columns from {@code firstColumn} on are those of {@code schema}. One may get other rows after a {@link #flush}
     * @param sink its batch is valid only during the call
     */
    RowPicker(
            List<VectorSchemaRoot> sources,
            int firstColumn,
            Schema schema,
            BufferAllocator allocator,
            long bytesMax,
            BiConsumer<long[], VectorSchemaRoot> sink) {
        this.sources = sources;
        this.firstColumn = firstColumn;
        this.schema = schema;
        this.allocator = allocator;
        this.bytesMax = bytesMax;
        this.sink = sink;
        sizes = new RowBytes[sources.size()];
        fixedBytes = schema.getFields().stream().anyMatch(ColumnTypes::variesInSize)
                ? 0
                : Long.BYTES
                        + schema.getFields().stream()
                                .mapToLong(ColumnTypes::fixedBytes)
                                .sum();
    }

    void pick(int source, int row, long number) {
        numbers[runs.values()] = number;
        runs.add(source, row, 1);
        bytes += fixedBytes > 0 ? fixedBytes : Long.BYTES + sizes(source).of(row, 1);
        if (runs.values() == ROWS_MAX || bytes >= bytesMax) {
            flush();
        }
    }

    private RowBytes sizes(int source) {
        RowBytes known = sizes[source];
        if (known == null) {
            known = new RowBytes(sources.get(source));
            sizes[source] = known;
        }
        return known;
    }

    /** Passes on the rows that have been picked. */
    void flush() {
        if (runs.values() == 0) {
            return;
        }
        try (VectorSchemaRoot batch = RowCopier.newBatch(schema, allocator)) {
            for (int i = 0; i < schema.getFields().size(); i++) {
                int column = firstColumn + i;
                Gather.copy(
                        sources.stream().map(source -> source.getVector(column)).toList(), runs, batch.getVector(i));
            }
            batch.setRowCount(runs.values());
            sink.accept(Arrays.copyOf(numbers, runs.values()), batch);
        }
        runs = new Runs();
        bytes = 0;
    }
}
