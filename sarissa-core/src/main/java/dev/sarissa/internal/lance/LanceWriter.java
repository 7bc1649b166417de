package dev.sarissa.internal.lance;

import dev.sarissa.SarissaException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.data.BoundsCollector;
import dev.sarissa.internal.data.ColumnTypes;
import dev.sarissa.internal.data.DataFileWriter;
import dev.sarissa.internal.data.NullRules;
import dev.sarissa.internal.data.RowCopier;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.model.WrittenFile;
import dev.sarissa.internal.object.ObjectId;
import dev.sarissa.internal.store.FileErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.file.LanceFileWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one Lance file under a temporary name, and gives it its real one when it is whole. */
final class LanceWriter implements DataFileWriter {
    private static final Logger LOG = LoggerFactory.getLogger(LanceWriter.class);
    private static final String FILE_VERSION = "2.1";

    private final Placement placement;
    private final ObjectId id;
    private final List<Field> fields;
    private final Schema stored;
    private final BufferAllocator allocator;
    private final BoundsCollector bounds;
    private final Path staged;
    private final LanceFileWriter lance;
    private int rows;
    private long bytesInMemory;
    private boolean closed;

    LanceWriter(Placement placement, ObjectId id, List<Field> fields, BufferAllocator allocator) {
        this.placement = placement;
        this.id = id;
        this.fields = fields;
        this.stored = new Schema(StoredFields.of(fields));
        this.allocator = allocator;
        this.bounds = new BoundsCollector(fields);
        this.staged = placement.stage(id);
        try {
            this.lance = LanceFileWriter.open(staged.toString(), allocator, null, Optional.of(FILE_VERSION), Map.of());
        } catch (IOException | RuntimeException e) {
            Spool.delete(staged);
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
            NullRules.check(fields.get(i), batch.getVector(i));
        }
        bounds.add(batch);
        List<FieldVector> vectors = new ArrayList<>(fields.size());
        try {
            for (FieldVector source : batch.getFieldVectors()) {
                FieldVector vector = stored.getFields().get(vectors.size()).createVector(allocator);
                vectors.add(vector);
                load(source, vector);
                bytesInMemory += source.getBufferSize();
            }
            // Lance copies whatever it keeps past the call.
            lance.write(new VectorSchemaRoot(stored, vectors, batch.getRowCount()));
        } catch (IOException | RuntimeException e) {
            close();
            throw failure(e);
        } finally {
            vectors.forEach(FieldVector::close);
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
            if (rows == 0) {
                writeSchema();
            }
            lance.close();
            WrittenFile written = new WrittenFile(placement.publish(staged, id, rows), bounds.bounds());
            closed = true;
            return written;
        } catch (SarissaException e) {
            throw e;
        } catch (Exception e) {
            throw failure(e);
        } finally {
            close();
        }
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            lance.close();
        } catch (Exception e) {
            LOG.debug("Abandoned {}", staged, e);
        }
        Spool.delete(staged);
    }

    private void load(FieldVector source, FieldVector target) {
        if (!hasFlaggedNull(source)) {
            SharedBuffers.share(source, target);
            return;
        }
        // Lance will take what these nulls hide for values, and a copy hides nothing.
        try (FieldVector copy = source.getField().createVector(allocator)) {
            copy.setInitialCapacity(Byte.SIZE);
            RowCopier.copy(source, 0, source.getValueCount(), copy, 0);
            copy.setValueCount(source.getValueCount());
            SharedBuffers.share(copy, target);
        }
    }

    private static boolean hasFlaggedNull(FieldVector vector) {
        return (StoredFields.needsFlag(vector.getField()) && vector.getNullCount() > 0)
                || vector.getChildrenFromFields().stream().anyMatch(LanceWriter::hasFlaggedNull);
    }

    /** Lance learns a file's schema from its first batch. */
    private void writeSchema() throws IOException {
        try (VectorSchemaRoot empty = RowCopier.newBatch(stored, allocator)) {
            empty.allocateNew();
            lance.write(empty);
        }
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

    private StorageException failure(Exception cause) {
        return FileErrors.cannot("write", placement.store().location() + "/" + DataFile.path(id), cause);
    }
}
