package dev.sarissa.simulation;

import dev.sarissa.types.KnownSchemaReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Rows of nullable 64-bit integers, to and from Arrow. Each column holds them in the {@link Shape} of its name. */
public final class LongRows {
    private LongRows() {}

    public static Field field(String name) {
        return Shape.of(name).field(name);
    }

    private static Schema schema(List<String> columns) {
        return new Schema(columns.stream().map(LongRows::field).toList());
    }

    public static VectorSchemaRoot batch(BufferAllocator allocator, List<String> columns, List<Long[]> rows) {
        VectorSchemaRoot batch = VectorSchemaRoot.create(schema(columns), allocator);
        fill(batch, rows);
        return batch;
    }

    private static void fill(VectorSchemaRoot batch, List<Long[]> rows) {
        for (int column = 0; column < batch.getFieldVectors().size(); column++) {
            FieldVector vector = batch.getVector(column);
            Shape shape = Shape.of(vector.getName());
            vector.setInitialCapacity(rows.size());
            vector.allocateNew();
            for (int row = 0; row < rows.size(); row++) {
                shape.write(vector, row, rows.get(row)[column]);
            }
        }
        batch.setRowCount(rows.size());
    }

    /** A reader of one batch. It frees its memory when it is closed. */
    public static Source reader(BufferAllocator allocator, List<String> columns, List<Long[]> rows) {
        return reader(allocator, columns, rows, Integer.MAX_VALUE);
    }

    static Source reader(BufferAllocator allocator, List<String> columns, List<Long[]> rows, int batchRows) {
        return new Source(allocator, schema(columns), rows, batchRows);
    }

    public static List<Long[]> of(VectorSchemaRoot batch) {
        List<FieldVector> vectors = batch.getFieldVectors();
        List<Long[]> rows = new ArrayList<>(batch.getRowCount());
        for (int row = 0; row < batch.getRowCount(); row++) {
            Long[] values = new Long[vectors.size()];
            for (int column = 0; column < values.length; column++) {
                values[column] = Shape.of(vectors.get(column).getName()).read(vectors.get(column), row);
            }
            rows.add(values);
        }
        return rows;
    }

    /** Reads everything, and closes the reader. */
    public static List<Long[]> drain(ArrowReader reader) {
        try (reader) {
            List<Long[]> rows = new ArrayList<>();
            while (reader.loadNextBatch()) {
                rows.addAll(of(reader.getVectorSchemaRoot()));
            }
            return rows;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A reader whose closing throws no checked exception. */
    public static final class Source extends KnownSchemaReader {
        private final int batchRows;
        private List<Long[]> left;
        private boolean loaded;

        private Source(BufferAllocator allocator, Schema schema, List<Long[]> rows, int batchRows) {
            super(allocator, schema);
            this.batchRows = batchRows;
            left = rows;
        }

        @Override
        public boolean loadNextBatch() throws IOException {
            if (loaded && left.isEmpty()) {
                return false;
            }
            loaded = true;
            int count = Math.min(batchRows, left.size());
            fill(getVectorSchemaRoot(), left.subList(0, count));
            left = left.subList(count, left.size());
            return true;
        }

        @Override
        public void close() {
            try {
                super.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
