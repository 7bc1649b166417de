package dev.sarissa.internal.data;

import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.model.WrittenFile;
import dev.sarissa.internal.object.ObjectId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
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
    public DataFileWriter createFor(ObjectId id, List<Column> columns) {
        return files.createFor(id, columns);
    }

    @Override
    public ArrowReader read(DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows, int batchRows) {
        return files.read(file, positions, as, rows, batchRows);
    }

    @Override
    public boolean seeksCheaply(DataFile file, List<Integer> positions, List<Field> as) {
        return files.seeksCheaply(file, positions, as);
    }

    @Override
    public Optional<ArrowReader> readJoined(
            List<DataFile> sources, List<Integer> positions, List<Field> as, int batchRows, Executor executor) {
        return files.readJoined(sources, positions, as, batchRows, executor);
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

    @Override
    public void discardWithIndexes(WrittenFile written) {
        files.discardWithIndexes(written);
    }
}
