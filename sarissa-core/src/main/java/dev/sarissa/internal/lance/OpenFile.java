package dev.sarissa.internal.lance;

import dev.sarissa.StorageException;
import dev.sarissa.internal.data.Checksums;
import dev.sarissa.internal.data.ColumnTypes;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.store.FileErrors;
import dev.sarissa.internal.store.ObjectStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.lance.file.LanceFileReader;
import org.lance.util.Range;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A data file that has been checked and opened. It serves one read at a time. */
final class OpenFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OpenFile.class);

    private final ObjectStore store;
    private final DataFile file;
    private final Placement.Source source;
    private final LanceFileReader lance;
    private @Nullable RoaringBitmap breaks;

    private OpenFile(ObjectStore store, DataFile file, Placement.Source source, LanceFileReader lance) {
        this.store = store;
        this.file = file;
        this.source = source;
        this.lance = lance;
    }

    static OpenFile open(Placement placement, DataFile file, BufferAllocator allocator) {
        ObjectStore store = placement.store();
        Placement.Source source = placement.locate(file);
        try {
            return new OpenFile(
                    store, file, source, LanceFileReader.open(source.path().toString(), allocator));
        } catch (IOException | RuntimeException e) {
            source.release();
            throw explain(store, file, e);
        }
    }

    ObjectStore store() {
        return store;
    }

    DataFile file() {
        return file;
    }

    boolean isCopy() {
        return source.isCopy();
    }

    List<Field> fields() {
        return lance.schema().getFields();
    }

    /** Refuses a file that does not hold what the table's metadata says it does. */
    void checkHolds(int position, Field expected) {
        if (position >= fields().size() || !StoredFields.holds(fields().get(position), expected)) {
            throw Checksums.corrupt(
                    store,
                    file,
                    "has no %s at position %s, where column '%s' should be"
                            .formatted(ColumnTypes.describe(expected), position, expected.getName()));
        }
    }

    /** The rows that a batch of these columns must not run across. */
    RoaringBitmap breaks(int[] positions) {
        if (Arrays.stream(positions).allMatch(position -> StoredFields.listDepth(fields().get(position)) == 0)) {
            return new RoaringBitmap();
        }
        if (breaks == null) {
            try {
                breaks = PageBreaks.of(source.path());
            } catch (IOException | RuntimeException e) {
                throw explain(e);
            }
        }
        return breaks;
    }

    /** Starts to read the columns at some ascending positions. */
    ArrowReader read(int[] positions, RoaringBitmap rows, int batchRows) {
        List<String> names = positions.length == fields().size()
                ? null
                : Arrays.stream(positions)
                        .mapToObj(position ->
                                StoredFields.quote(fields().get(position).getName()))
                        .toList();
        try {
            int count = rows.getCardinality();
            return lance.readAll(names, count == file.rows() ? null : ranges(rows), Math.min(batchRows, count));
        } catch (IOException | RuntimeException e) {
            throw explain(e);
        }
    }

    /** The error for a read that Lance failed. */
    StorageException explain(Exception cause) {
        return explain(store, file, cause);
    }

    @Override
    public void close() {
        try {
            lance.close();
        } catch (Exception e) {
            LOG.debug("Cannot close {}", source.path(), e);
        }
        source.release();
    }

    /** Lance's errors do not tell damage from a passing fault, but the checksum does. */
    private static StorageException explain(ObjectStore store, DataFile file, Exception cause) {
        try {
            Checksums.readChecked(store, file, chunk -> {});
        } catch (StorageException found) {
            found.addSuppressed(cause);
            return found;
        }
        return FileErrors.cannot("read", store.location() + "/" + file.path(), cause);
    }

    private static List<Range> ranges(RoaringBitmap rows) {
        List<Range> ranges = new ArrayList<>();
        long start = rows.first();
        while (start >= 0) {
            int end = (int) rows.nextAbsentValue((int) start);
            ranges.add(new Range((int) start, end));
            start = rows.nextValue(end);
        }
        return ranges;
    }
}
