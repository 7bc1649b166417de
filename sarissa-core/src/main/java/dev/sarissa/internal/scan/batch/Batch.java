package dev.sarissa.internal.scan.batch;

import dev.sarissa.types.Batches;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;

/** Vectors of equal length, which it owns until it is closed. */
final class Batch implements AutoCloseable {
    private final BufferAllocator allocator;
    private final int rows;
    private final List<FieldVector> vectors = new ArrayList<>();

    Batch(BufferAllocator allocator, int rows) {
        this.allocator = allocator;
        this.rows = rows;
    }

    /** A batch in which {@code fill} is given the empty vector of each field, and its position. A failure frees them all. */
    static Batch of(BufferAllocator allocator, int rows, List<Field> fields, ObjIntConsumer<FieldVector> fill) {
        Batch batch = new Batch(allocator, rows);
        try {
            fields.forEach(field -> fill.accept(batch.add(field), batch.vectors.size() - 1));
            return batch;
        } catch (RuntimeException | Error e) {
            batch.close();
            throw e;
        }
    }

    /** One column of each of some batches. */
    static List<FieldVector> column(Collection<Batch> batches, int column) {
        return batches.stream().map(batch -> batch.vectors.get(column)).toList();
    }

    int rows() {
        return rows;
    }

    List<FieldVector> vectors() {
        return vectors;
    }

    long bytes() {
        return vectors.stream().mapToLong(Batches::bytes).sum();
    }

    /** Adds an empty vector, for the caller to fill. */
    FieldVector add(Field field) {
        FieldVector vector = field.createVector(allocator);
        vectors.add(vector);
        return vector;
    }

    @Override
    public void close() {
        vectors.forEach(FieldVector::close);
        vectors.clear();
    }
}
