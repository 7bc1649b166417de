package dev.sarissa.internal.lance;

import dev.sarissa.StorageException;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.data.Checksums;
import dev.sarissa.internal.data.ColumnTypes;
import dev.sarissa.internal.lance.page.ColumnPages;
import dev.sarissa.internal.lance.page.FileWindow;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.store.FileErrors;
import dev.sarissa.internal.store.ObjectStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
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
    private final BufferAllocator allocator;
    private Source source;
    private LanceFileReader lance;
    private @Nullable RoaringBitmap breaks;
    private @Nullable PhysicalColumns physical;
    private @Nullable RoaringBitmap misread;

    /** By position, for the columns that have been asked for. */
    private final Map<Integer, Optional<ColumnPages>> pages = new HashMap<>();

    private OpenFile(ObjectStore store, DataFile file, Source source, BufferAllocator allocator) {
        this.store = store;
        this.file = file;
        this.source = source;
        this.allocator = allocator;
        try {
            lance = source.open(allocator);
        } catch (IOException | RuntimeException e) {
            source.release();
            throw explain(e);
        }
    }

    static OpenFile open(Placement placement, DataFile file, BufferAllocator allocator) {
        return new OpenFile(placement.store(), file, placement.locate(file), allocator);
    }

    /** Whether the store's credentials have been refreshed since Lance was given them. */
    boolean isStale() {
        return !source.current().equals(source);
    }

    /** Opens the file again if it is stale. No read may be under way. */
    void renew() {
        if (isStale()) {
            close();
            source = source.current();
            try {
                lance = source.open(allocator);
            } catch (IOException | RuntimeException e) {
                throw explain(e);
            }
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

    /** The pages of some columns, or null unless all can be decoded without Lance. Those of imported files cannot. */
    @Nullable
    List<ColumnPages> pages(List<Integer> positions, List<Field> expected) {
        if (file.foreign() != null || !(source instanceof Source.Local)) {
            return null;
        }
        List<ColumnPages> columns = new ArrayList<>(positions.size());
        for (int i = 0; i < positions.size(); i++) {
            int position = pick(positions.get(i), expected.get(i)).index();
            Optional<ColumnPages> column = pages.computeIfAbsent(position, this::openPages);
            if (column.isEmpty()) {
                return null;
            }
            columns.add(column.get());
        }
        return columns;
    }

    private Optional<ColumnPages> openPages(int position) {
        Field field = fields().get(position);
        if (!ColumnPages.isFlat(field)) {
            return Optional.empty();
        }
        physical = physical == null ? new PhysicalColumns(fields(), false) : physical;
        try (FileWindow window = window()) {
            return ColumnPages.open(window, physical.number(position), physical.count(), field, file.rows());
        } catch (IOException | RuntimeException e) {
            throw explain(e);
        }
    }

    /** Opens a file that has {@link #pages}. It is not kept open, so that an idle file costs one descriptor at most. */
    FileWindow window() throws IOException {
        return new FileWindow(((Source.Local) source).path(), file.bytes());
    }

    /** The memory that the indexes of its pages hold. It changes only during a read. */
    long pageBytes() {
        long bytes = 0;
        for (Optional<ColumnPages> column : pages.values()) {
            bytes += column.isPresent() ? column.get().heldBytes() : 0;
        }
        return bytes;
    }

    /** Finds a column, and refuses a file that does not hold what the table's metadata says it does. */
    Pick pick(int position, Field expected) {
        DataFile.Foreign foreign = file.foreign();
        Optional<Pick> pick = foreign != null
                ? pickForeign(foreign.shape(), position, expected)
                : Optional.of(Pick.whole(position))
                        .filter(whole ->
                                position < fields().size() && StoredFields.holds(fields().get(position), expected));
        return pick.orElseThrow(() -> Checksums.corrupt(
                store,
                file,
                "has no %s at position %s, where column '%s' should be"
                        .formatted(ColumnTypes.describe(expected), position, expected.getName())));
    }

    private Optional<Pick> pickForeign(DataFile.Shape shape, int position, Field expected) {
        List<Integer> leaves = shape.leaves().get(position);
        try {
            if (physical == null) {
                physical = checkForeign(new PhysicalColumns(fields(), shape.minorVersion() == 0));
            }
            if (shape.minorVersion() > 0 && StoredFields.lacksFlag(expected)) {
                misread = misread == null ? PageBreaks.misreadColumns(file.bytes(), source.ranges()) : misread;
            }
        } catch (IOException e) {
            throw explain(e);
        }
        if (misread != null && leaves.stream().anyMatch(misread::contains)) {
            throw new UnsupportedFeatureException(
                    ("Column '%s' of the imported file %s/%s has null structs around lists of wide or sparse values,"
                                    + " which Lance 7 reads wrongly. Leave the column out, or load it from Parquet.")
                            .formatted(expected.getName(), store.location(), file.path()));
        }
        return physical.pick(expected, leaves);
    }

    /** With no checksum to tell that this is the file that was imported, its counts have to. */
    private PhysicalColumns checkForeign(PhysicalColumns columns) throws IOException {
        if (lance.numRows() != file.rows()) {
            throw Checksums.corrupt(store, file, "has %s rows instead of %s".formatted(lance.numRows(), file.rows()));
        }
        if (Footer.read(store, file).columns() != columns.count()) {
            throw new UnsupportedFeatureException(
                    "The imported file %s/%s has a packed struct, or another layout that Lance's file reader gets wrong. Write the dataset anew, and import that."
                            .formatted(store.location(), file.path()));
        }
        return columns;
    }

    /** The positions to ask for: these in ascending order, or all if Lance cannot be asked for one by its name. */
    int[] askable(List<Pick> picks) {
        boolean byName = file.foreign() == null
                || picks.stream()
                        .allMatch(pick ->
                                StoredFields.isPlain(fields().get(pick.index()).getName()));
        return (byName ? picks.stream().mapToInt(Pick::index).sorted().distinct() : IntStream.range(0, fields().size()))
                .toArray();
    }

    /** The rows that a batch of these columns must not run across. */
    RoaringBitmap breaks(int[] positions) {
        if (Arrays.stream(positions).allMatch(position -> StoredFields.listDepth(fields().get(position)) == 0)) {
            return new RoaringBitmap();
        }
        if (breaks == null) {
            try {
                breaks = PageBreaks.of(file.bytes(), source.ranges());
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

    @Override
    public void close() {
        try {
            lance.close();
        } catch (Exception e) {
            LOG.debug("Cannot close {}", file.path(), source.redact(e));
        }
        source.release();
    }

    /** Lance's errors do not tell damage from a passing fault, but the checksum does. */
    StorageException explain(Exception failure) {
        Exception cause = source.redact(failure);
        try {
            FileChecks.all(store, file);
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
