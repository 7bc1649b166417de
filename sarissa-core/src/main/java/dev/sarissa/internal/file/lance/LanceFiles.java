package dev.sarissa.internal.file.lance;

import dev.sarissa.CorruptTableException;
import dev.sarissa.StorageException;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.lance.decode.RowRuns;
import dev.sarissa.internal.file.lance.decode.Sidecars;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectCache;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.types.ColumnTypes;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A table's own Lance files, and those that it has imported. Java reads them, and Lance's library writes them. */
record LanceFiles(LanceFormat format, ObjectStore store, Function<String, ObjectStore> bases, FileStyle style)
        implements DataFiles {
    private static final Logger LOG = LoggerFactory.getLogger(LanceFiles.class);

    /** The cache's entry for a file. Reads that find it unopened wait for the one that opens it. */
    private static final class Slot {
        private @Nullable OpenFile file;
    }

    @Override
    public BufferAllocator allocator() {
        return format.allocator();
    }

    @Override
    public DataFileWriter create(ObjectId id, List<Field> fields) {
        if (fields.isEmpty()) {
            throw new IllegalArgumentException("A data file needs a column");
        }
        fields.forEach(ColumnTypes::checkStorable);
        BufferAllocator memory = allocator();
        NativeLibraries.loadLance();
        return new LanceWriter(FileDestination.of(store, format.spool()), id, fields, style, memory, format.executor());
    }

    @Override
    public List<FieldVector> read(
            DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows, ByteBudget budget) {
        RowRuns runs = runs(file, positions, as, rows);
        BufferAllocator memory = allocator();
        return use(file, open -> open.read(positions, as, runs, memory, budget));
    }

    @Override
    public long measure(DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows) {
        RowRuns runs = runs(file, positions, as, rows);
        return use(file, open -> open.measure(positions, as, runs, allocator()));
    }

    private static RowRuns runs(DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows) {
        if (positions.size() != as.size()) {
            throw new IllegalArgumentException("Cannot read positions %s as %s".formatted(positions, as));
        }
        if (!rows.isEmpty() && Integer.toUnsignedLong(rows.last()) >= file.rows()) {
            throw new IllegalArgumentException(file.path() + " has no row " + rows.last());
        }
        return RowRuns.of(rows);
    }

    private FileStores stores(DataFile file) {
        DataFile.Foreign foreign = file.foreign();
        return new FileStores(foreign == null ? store : bases.apply(foreign.base()), store);
    }

    private <T> T use(DataFile file, Function<OpenFile, T> use) {
        FileStores stores = stores(file);
        Object key = stores.key(file);
        try {
            return OpenFile.naming(stores.stored(file), () -> use.apply(open(key, stores, file)));
        } catch (CorruptTableException | UnsupportedFeatureException e) {
            // What is cached of it may be damaged, and must not outlast a file that is then restored.
            format.cache().remove(key);
            format.checks().blameRecord(stores, file);
            throw e;
        }
    }

    private OpenFile open(Object key, FileStores stores, DataFile file) {
        ObjectCache cache = format.cache();
        Slot slot = cache.get(key, Slot.class, Slot::new);
        synchronized (slot) {
            if (slot.file == null) {
                DataFile.Foreign foreign = file.foreign();
                slot.file = new OpenFile(
                        format.checks().open(stores, file),
                        file.rows(),
                        foreign == null ? null : foreign.shape(),
                        cache,
                        foreign == null ? Sidecars.NONE : format.checks().sidecars(stores, file));
                cache.put(key, slot, slot.file.heldBytes() + FileChecks.heldBytes(file));
            }
            return slot.file;
        }
    }

    @Override
    public List<Long> columnBytes(DataFile file) {
        return use(file, OpenFile::columnBytes);
    }

    @Override
    public boolean isDistant(DataFile file) {
        return stores(file).data().isDistant();
    }

    @Override
    public void verify(DataFile file) {
        try {
            format.checks().verify(stores(file), file);
        } catch (CorruptTableException e) {
            format.cache().remove(stores(file).key(file));
            throw e;
        }
    }

    @Override
    public DataFile recordChecksums(DataFile file) {
        format.checks().record(stores(file), file);
        return file.withBlocks(DataFile.Blocks.BESIDE);
    }

    @Override
    public boolean hasChecksumsBeside(DataFile file) {
        return format.checks().hasRecord(stores(file), file);
    }

    @Override
    public void discard(DataFile file) {
        if (file.foreign() != null) {
            return;
        }
        format.cache().remove(stores(file).key(file));
        try {
            store.delete(List.of(file.path()));
        } catch (StorageException e) {
            LOG.debug("Left {} for cleanup", file.path(), e);
        }
    }
}
