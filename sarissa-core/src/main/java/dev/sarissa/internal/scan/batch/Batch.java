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
record Batch(int rows, List<FieldVector> vectors) implements AutoCloseable {

    /** A batch in which {@code fill} is given the empty vector of each field, and its position. A failure frees them all. */
    static Batch of(BufferAllocator allocator, int rows, List<Field> fields, ObjIntConsumer<FieldVector> fill) {
        Batch batch = new Batch(rows, new ArrayList<>(fields.size()));
        try {
            for (int i = 0; i < fields.size(); i++) {
                batch.vectors.add(fields.get(i).createVector(allocator));
                fill.accept(batch.vectors.get(i), i);
            }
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

    long bytes() {
        return vectors.stream().mapToLong(Batches::bytes).sum();
    }

    @Override
    public void close() {
        vectors.forEach(FieldVector::close);
        vectors.clear();
    }
}
