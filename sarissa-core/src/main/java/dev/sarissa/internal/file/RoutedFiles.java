package dev.sarissa.internal.file;

import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;

/** A table's own data files, and those that it has imported, each of which is read from the store of its base. */
public record RoutedFiles(DataFiles own, Function<String, DataFiles> bases) implements DataFiles {
    @Override
    public BufferAllocator allocator() {
        return own.allocator();
    }

    @Override
    public DataFileWriter create(ObjectId id, List<Field> fields) {
        return own.create(id, fields);
    }

    @Override
    public List<FieldVector> read(
            DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows, ByteBudget budget) {
        return home(file).read(file, positions, as, rows, budget);
    }

    @Override
    public long measure(DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows) {
        return home(file).measure(file, positions, as, rows);
    }

    @Override
    public boolean isDistant(DataFile file) {
        return home(file).isDistant(file);
    }

    @Override
    public boolean hasChecksumsBeside(DataFile file) {
        return home(file).hasChecksumsBeside(file);
    }

    @Override
    public void verify(DataFile file) {
        home(file).verify(file);
    }

    @Override
    public DataFile recordChecksums(DataFile file) {
        return home(file).recordChecksums(file);
    }

    @Override
    public void discard(DataFile file) {
        if (file.foreign() == null) {
            own.discard(file);
        }
    }

    private DataFiles home(DataFile file) {
        DataFile.Foreign foreign = file.foreign();
        return foreign == null ? own : bases.apply(foreign.base());
    }
}
