package dev.sarissa.internal.file.lance;

import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.internal.file.BoundsCollector;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.ValueSizes;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.FileErrors;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.types.Batches;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.RowCopier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/** Writes one Lance file under a temporary name, and gives it its real one when it is whole. */
final class LanceWriter implements DataFileWriter {
    /** From this size on, syncing a file and making its checksums take long enough to do them side by side. */
    private static final long OVERLAP_BYTES_MIN = 8 << 20;

    private final Executor executor;
    private final FileDestination destination;
    private final ObjectId id;
    private final List<Field> fields;
    private final List<Field> stored;
    private final boolean flags;
    private final BufferAllocator allocator;
    private final BoundsCollector bounds;
    private final UnfinishedFile staged;
    private int rows;
    private long bytesInMemory;
    private boolean closed;

    LanceWriter(LanceFormat format, ObjectStore store, ObjectId id, List<Field> fields, FileStyle style) {
        this.executor = format.executor;
        this.destination = FileDestination.of(store, format.spool);
        this.id = id;
        this.fields = fields;
        this.flags = !style.isExported();
        this.stored = StoredFields.of(fields, !style.isExported());
        this.allocator = format.allocator();
        this.bounds = new BoundsCollector(fields);
        NativeLibraries.loadLance();
        try {
            this.staged = new UnfinishedFile(() -> destination.stage(id), stored, style, allocator);
        } catch (IOException | IllegalArgumentException e) {
            throw failure(e);
        }
    }

    @Override
    public void write(VectorSchemaRoot batch) {
        checkOpen();
        checkShape(batch);
        if (batch.getRowCount() == 0) {
            return;
        }
        int total = Math.addExact(rows, batch.getRowCount());
        for (int i = 0; i < fields.size(); i++) {
            ValueSizes.check(fields.get(i).getName(), batch.getVector(i));
        }
        bounds.add(batch);
        List<FieldVector> columns = new ArrayList<>(batch.getFieldVectors());
        List<FieldVector> copies = new ArrayList<>();
        try {
            for (int i = 0; i < columns.size(); i++) {
                FieldVector source = columns.get(i);
                bytesInMemory += Batches.bytes(source);
                if (!flags && anyPart(stored.get(i), source, LanceWriter::isNullAroundNullType)) {
                    throw new InvalidInputException(
                            ("Column '%s' has null structs with a field of type null, which Lance cannot hold. Give that"
                                            + " field a type, or drop the column.")
                                    .formatted(fields.get(i).getName()));
                }
                if (anyPart(stored.get(i), source, LanceWriter::hidesValues)) {
                    // Lance will take what these nulls hide for values, and a copy hides nothing.
                    FieldVector copy = fields.get(i).createVector(allocator);
                    copies.add(copy);
                    copy.setInitialCapacity(Byte.SIZE);
                    RowCopier.copy(source, 0, batch.getRowCount(), copy, 0);
                    copy.setValueCount(batch.getRowCount());
                    columns.set(i, copy);
                }
            }
            staged.write(columns, batch.getRowCount());
        } catch (Exception e) {
            close();
            throw failure(e);
        } finally {
            copies.forEach(FieldVector::close);
        }
        rows = total;
    }

    @Override
    public int rows() {
        return rows;
    }

    @Override
    public long bytesInMemory() {
        return bytesInMemory;
    }

    @Override
    public WrittenFile finish() {
        checkOpen();
        try {
            Path path = staged.finish();
            List<Bounds> known = new ArrayList<>(bounds.bounds());
            // An export points at no vectors whose bounds are unknown, so it need not open files to find these.
            staged.misreadColumns().stream().forEach(position -> known.set(position, Bounds.UNKNOWN));
            CompletableFuture<Void> prepared = Files.size(path) < OVERLAP_BYTES_MIN
                    ? CompletableFuture.completedFuture(null)
                    : CompletableFuture.runAsync(() -> destination.prepare(path), executor);
            DataFile file = Seal.apply(path, id, rows);
            Parallel.join(prepared);
            destination.publish(path, file);
            return new WrittenFile(file, List.copyOf(known));
        } catch (Exception e) {
            throw failure(e);
        } finally {
            close();
        }
    }

    @Override
    public void close() {
        closed = true;
        staged.close();
    }

    /** Whether a test holds for a column, or for a vector at any depth within it. */
    private static boolean anyPart(Field stored, FieldVector vector, BiPredicate<Field, FieldVector> test) {
        List<FieldVector> children = vector.getChildrenFromFields();
        return test.test(stored, vector)
                || IntStream.range(0, children.size())
                        .anyMatch(i -> anyPart(stored.getChildren().get(i), children.get(i), test));
    }

    private static boolean isNullAroundNullType(Field stored, FieldVector vector) {
        return StoredFields.hasNullField(stored) && vector.getNullCount() > 0;
    }

    /** Whether a struct that is stored with a flag is null somewhere, and one of its fields is not. */
    private static boolean hidesValues(Field stored, FieldVector vector) {
        if (!StoredFields.needsFlag(stored) || vector.getNullCount() == 0) {
            return false;
        }
        List<FieldVector> fields = vector.getChildrenFromFields();
        return IntStream.range(0, vector.getValueCount())
                .anyMatch(slot -> vector.isNull(slot) && fields.stream().anyMatch(field -> !field.isNull(slot)));
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The writer of " + DataFile.path(id) + " is closed");
        }
    }

    /** Native code would read past the buffers of a batch that is not what it claims. */
    private void checkShape(VectorSchemaRoot batch) {
        List<FieldVector> vectors = batch.getFieldVectors();
        boolean fits = vectors.size() == fields.size();
        for (int i = 0; fits && i < vectors.size(); i++) {
            fits = vectors.get(i).getValueCount() == batch.getRowCount()
                    && ColumnTypes.sameType(vectors.get(i).getField(), fields.get(i));
        }
        if (!fits) {
            throw new IllegalArgumentException(
                    "A batch of %s is not %s rows of %s".formatted(batch.getSchema(), batch.getRowCount(), fields));
        }
    }

    private SarissaException failure(Exception cause) {
        if (cause instanceof SarissaException explained) {
            return explained;
        }
        return FileErrors.cannot("write", destination.store().location() + "/" + DataFile.path(id), cause);
    }
}
