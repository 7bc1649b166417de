package dev.sarissa.internal.file;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.types.ColumnTypes;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;

/** One table's data files. It is thread-safe; the writers and readers that it makes are not. */
public interface DataFiles {
    /** The session's allocator, which is made on first use. */
    BufferAllocator allocator();

    /** Starts a file with these columns, whose types must be {@linkplain ColumnTypes#checkStorable storable}. */
    DataFileWriter create(ObjectId id, List<Field> fields);

    /**
     * Reads some rows of some columns as one batch. Every byte is checked before it is decoded, if the file has
     * checksums.
     *
     * @param positions the columns' positions in the file, in the order wanted
     * @param as the field that labels each of them
     * @param rows offsets in the file, which are read in ascending order; the bitmap is not modified
     * @return a vector for each column, which the caller closes
     * @throws CorruptTableException if the file is missing or damaged
     * @throws ByteBudget.ExceededException if the values take more than the budget has left
     */
    List<FieldVector> read(
            DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows, ByteBudget budget);

    /** What {@link #read} would give, in bytes, as far as the file's indexes tell. It fetches no values. */
    long measure(DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows);

    /** The stored size of each top-level column of one of the table's own files. It reads the file's metadata. */
    List<Long> columnBytes(DataFile file);

    /** Whether a file is in a {@linkplain ObjectStore#isDistant distant} store. */
    boolean isDistant(DataFile file);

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

    /** Whether the objects that {@link #recordChecksums} writes are there, and pass a check of their own. */
    default boolean hasChecksumsBeside(DataFile file) {
        return false;
    }

    /** Tries to remove a file that was never committed, unless it is imported. Cleanup takes what this leaves. */
    void discard(DataFile file);
}
