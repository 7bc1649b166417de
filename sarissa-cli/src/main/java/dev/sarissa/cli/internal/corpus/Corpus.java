package dev.sarissa.cli.internal.corpus;

import dev.sarissa.types.Batches;
import dev.sarissa.types.KnownSchemaReader;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Rows like a training table's. Every value follows from the row's number, so any read can be checked. */
public record Corpus(Passages passages) implements Serializable {
    private static final int BATCH_ROWS_MAX = 8192;
    private static final long BATCH_BYTES = 8L << 20;
    private static final int ROWS_PER_STEP = 32;

    private static final int IMAGE_BYTES_MIN = 6_000;
    private static final int IMAGE_BYTES_MAX = 5_000_000;

    /** The exponent of the Pareto distribution of sizes. The median is 11 KB, the mean 35 KB, and 1% exceed 390 KB. */
    private static final double IMAGE_TAIL = 1.1;

    /** Streams the first rows, in batches of about 8 MiB. */
    public ArrowReader read(BufferAllocator allocator, List<CorpusColumn> columns, long rows) {
        return new KnownSchemaReader(allocator, CorpusColumn.schema(columns)) {
            private long next;

            @Override
            public boolean loadNextBatch() throws IOException {
                if (next == rows) {
                    return false;
                }
                next += fill(getVectorSchemaRoot(), columns, next, (int) Math.min(BATCH_ROWS_MAX, rows - next));
                return true;
            }
        };
    }

    private int fill(VectorSchemaRoot batch, List<CorpusColumn> columns, long first, int rowsMax) {
        batch.allocateNew();
        int rows = 0;
        while (rows < rowsMax && Batches.bytes(batch) < BATCH_BYTES) {
            for (int end = Math.min(rowsMax, rows + ROWS_PER_STEP); rows < end; rows++) {
                for (int i = 0; i < columns.size(); i++) {
                    CorpusValues.set(batch.getVector(i), rows, value(columns.get(i), first + rows));
                }
            }
            batch.setRowCount(rows);
        }
        return rows;
    }

    /** Computes a column from a batch that holds its input, as a job's function does. */
    public static VectorSchemaRoot compute(CorpusColumn column, VectorSchemaRoot inputs, BufferAllocator allocator) {
        FieldVector input = inputs.getVector(column.input().orElseThrow().columnName());
        VectorSchemaRoot output = VectorSchemaRoot.create(CorpusColumn.schema(List.of(column)), allocator);
        try {
            output.getVector(0).setInitialCapacity(inputs.getRowCount());
            output.allocateNew();
            for (int row = 0; row < inputs.getRowCount(); row++) {
                CorpusValues.set(output.getVector(0), row, Features.compute(column, CorpusValues.get(input, row)));
            }
            output.setRowCount(inputs.getRowCount());
            return output;
        } catch (RuntimeException e) {
            output.close();
            throw e;
        }
    }

    /**
     * Throws unless a vector holds a column's values.
     *
     * @param ids gives the number of the row at each position
     */
    public void check(CorpusColumn column, FieldVector vector, IntToLongFunction ids) {
        for (int row = 0; row < vector.getValueCount(); row++) {
            long id = ids.applyAsLong(row);
            if (!Objects.deepEquals(CorpusValues.get(vector, row), value(column, id))) {
                throw new IllegalStateException("Column '%s' is wrong in row %d.".formatted(vector.getName(), id));
            }
        }
    }

    private @Nullable Object value(CorpusColumn column, long id) {
        if (column == CorpusColumn.ID) {
            return id;
        }
        if (column == CorpusColumn.TEXT) {
            return passages.get(id);
        }
        if (column == CorpusColumn.IMAGE) {
            return image(id);
        }
        return Features.compute(column, value(column.input().orElseThrow(), id));
    }

    /** One row in every 2,000 has the largest size for certain, so that a small table has the whole tail too. */
    private static byte @Nullable [] image(long id) {
        SplittableRandom random = new SplittableRandom(id);
        if (id % 50 == 49) {
            return null;
        }
        double bytes = IMAGE_BYTES_MIN / StrictMath.pow(1 - random.nextDouble(), 1 / IMAGE_TAIL);
        byte[] image = new byte[id % 2000 == 77 ? IMAGE_BYTES_MAX : (int) Math.min(IMAGE_BYTES_MAX, bytes)];
        random.nextBytes(image);
        return image;
    }
}
