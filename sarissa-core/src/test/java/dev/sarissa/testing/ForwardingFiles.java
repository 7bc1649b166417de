package dev.sarissa.testing;

import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;

/** Passes every call on, so that a wrapper overrides only what it changes. */
public abstract class ForwardingFiles implements DataFiles {
    private final DataFiles files;

    protected ForwardingFiles(DataFiles files) {
        this.files = files;
    }

    @Override
    public BufferAllocator allocator() {
        return files.allocator();
    }

    @Override
    public DataFileWriter create(ObjectId id, List<Field> fields) {
        return files.create(id, fields);
    }

    @Override
    public List<FieldVector> read(
            DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows, ByteBudget budget) {
        return files.read(file, positions, as, rows, budget);
    }

    @Override
    public long measure(DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows) {
        return files.measure(file, positions, as, rows);
    }

    @Override
    public List<Long> columnBytes(DataFile file) {
        return files.columnBytes(file);
    }

    @Override
    public boolean isDistant(DataFile file) {
        return files.isDistant(file);
    }

    @Override
    public boolean hasChecksumsBeside(DataFile file) {
        return files.hasChecksumsBeside(file);
    }

    @Override
    public void verify(DataFile file) {
        files.verify(file);
    }

    @Override
    public DataFile recordChecksums(DataFile file) {
        return files.recordChecksums(file);
    }

    @Override
    public void discard(DataFile file) {
        files.discard(file);
    }
}
