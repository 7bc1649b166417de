package dev.sarissa.internal.data;

import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.object.ObjectId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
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
    public ArrowReader read(DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows, int batchRows) {
        return home(file).read(file, positions, as, rows, batchRows);
    }

    @Override
    public boolean seeksCheaply(DataFile file, List<Integer> positions, List<Field> as) {
        return home(file).seeksCheaply(file, positions, as);
    }

    @Override
    public Optional<ArrowReader> readJoined(
            List<DataFile> files, List<Integer> positions, List<Field> as, int batchRows, Executor executor) {
        return files.stream().allMatch(file -> file.foreign() == null)
                ? own.readJoined(files, positions, as, batchRows, executor)
                : Optional.empty();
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
