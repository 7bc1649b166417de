package dev.sarissa.internal.file.lance;

import dev.sarissa.CorruptTableException;
import dev.sarissa.StorageException;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.metadata.model.DataFile;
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
        return new LanceWriter(format, store, id, fields, style);
    }

    @Override
    public List<FieldVector> read(
            DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows, ByteBudget budget) {
        Ranges runs = runs(file, positions, as, rows);
        BufferAllocator memory = allocator();
        return use(file, open -> open.read(positions, as, runs, memory, budget));
    }

    @Override
    public long measure(DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows) {
        Ranges runs = runs(file, positions, as, rows);
        return use(file, open -> open.measure(positions, as, runs, allocator()));
    }

    private static Ranges runs(DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows) {
        if (positions.size() != as.size()) {
            throw new IllegalArgumentException("Cannot read positions %s as %s".formatted(positions, as));
        }
        if (!rows.isEmpty() && Integer.toUnsignedLong(rows.last()) >= file.rows()) {
            throw new IllegalArgumentException(file.path() + " has no row " + rows.last());
        }
        return Ranges.of(rows);
    }

    private CheckedFile checked(DataFile file) {
        return new CheckedFile(format, store, StoredFile.of(storeOf(file), file), file);
    }

    private ObjectStore storeOf(DataFile file) {
        return file.foreign() == null ? store : bases.apply(file.foreign().base());
    }

    private <T> T use(DataFile file, Function<OpenFile, T> use) {
        CheckedFile checked = checked(file);
        try {
            return OpenFile.naming(checked.stored(), () -> use.apply(open(checked)));
        } catch (CorruptTableException | UnsupportedFeatureException e) {
            // What is cached of it may be damaged, and must not outlast a file that is then restored.
            format.cache().remove(checked.key());
            checked.blameRecord();
            throw e;
        }
    }

    private OpenFile open(CheckedFile checked) {
        Object key = checked.key();
        Slot slot = format.cache().get(key, Slot.class, Slot::new);
        synchronized (slot) {
            if (slot.file == null) {
                slot.file = checked.open();
                format.cache().put(key, slot, slot.file.heldBytes() + checked.heldBytes());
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
        return storeOf(file).isDistant();
    }

    @Override
    public void verify(DataFile file) {
        try {
            checked(file).verify();
        } catch (CorruptTableException e) {
            format.cache().remove(checked(file).key());
            throw e;
        }
    }

    @Override
    public DataFile recordChecksums(DataFile file) {
        checked(file).record();
        return file.withBlocks(DataFile.Blocks.BESIDE);
    }

    @Override
    public boolean hasChecksumsBeside(DataFile file) {
        return checked(file).hasRecord();
    }

    @Override
    public void discard(DataFile file) {
        if (file.foreign() != null) {
            return;
        }
        format.cache().remove(checked(file).key());
        try {
            store.delete(List.of(file.path()));
        } catch (StorageException e) {
            LOG.debug("Left {} for cleanup", file.path(), e);
        }
    }
}
