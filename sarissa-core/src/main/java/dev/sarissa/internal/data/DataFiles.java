package dev.sarissa.internal.data;

import dev.sarissa.CorruptTableException;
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

/** One table's data files. It is thread-safe; the writers and readers that it makes are not. */
public interface DataFiles {
    /** The session's allocator, which is made on first use. */
    BufferAllocator allocator();

    /** Starts a file with these columns, whose types must be {@linkplain ColumnTypes#checkStorable storable}. */
    DataFileWriter create(ObjectId id, List<Field> fields);

    /** Starts a file of a table's columns. A table's files write the columns' indexes too; a bare format's do not. */
    default DataFileWriter createFor(ObjectId id, List<Column> columns) {
        return create(id, columns.stream().map(Column::field).toList());
    }

    /**
     * Reads some rows of some columns. Every batch but the last has exactly {@code batchRows} rows.
     *
     * @param positions the columns' positions in the file, in the order wanted
     * @param as the field that labels each of them
     * @param rows offsets in the file, which are read in ascending order; the bitmap is not modified
     * @throws CorruptTableException if the file is missing or damaged
     */
    ArrowReader read(DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows, int batchRows);

    /** Whether {@link #read} gives scattered rows of these columns sooner than the whole span that they lie in. */
    default boolean seeksCheaply(DataFile file, List<Integer> positions, List<Field> as) {
        return false;
    }

    /**
     * Reads all rows of many small files as if they were one, or returns nothing if they must be read one by one. The
     * files are held in memory together.
     *
     * @param executor overlaps the requests to the store
     * @throws CorruptTableException if a file is missing or damaged
     */
    default Optional<ArrowReader> readJoined(
            List<DataFile> files, List<Integer> positions, List<Field> as, int batchRows, Executor executor) {
        return Optional.empty();
    }

    /**
     * Checks a file's size and the checksum of all its bytes.
     *
     * @throws CorruptTableException naming the file
     */
    void verify(DataFile file);

    /**
     * Reads all of a file that has no block checksums inside it, checks it against its whole checksum if it has one,
     * and durably writes its block checksums to the table's own store, in place of any that are there. The object at
     * {@link DataFile#checksumsPath()} is written last, so where it exists, those of the file's sidecars do too.
     *
     * @return the file with its block checksums {@linkplain DataFile.Blocks#BESIDE beside} it, and otherwise unchanged
     * @throws CorruptTableException if the file is missing or damaged
     */
    default DataFile recordChecksums(DataFile file) {
        throw new UnsupportedOperationException("These data files take no block checksums.");
    }

    /** Tries to remove a file that was never committed. Cleanup takes what this leaves. */
    void discard(DataFile file);

    /** Tries to remove all that a writer made. */
    default void discardWithIndexes(WrittenFile written) {
        discard(written.file());
    }
}
