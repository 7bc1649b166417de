package dev.sarissa.internal.file.lance;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.file.lance.decode.FileField;
import dev.sarissa.internal.file.lance.decode.FileFooter;
import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.file.lance.decode.Sidecars;
import dev.sarissa.internal.file.lance.range.RangeSource;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.object.ObjectCache;
import dev.sarissa.types.RowCopier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.file.LanceFileWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Lance file being written under a temporary name, with each column in a layout that can hold its values. */
final class UnfinishedFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(UnfinishedFile.class);
    private static final int REWRITE_BATCH_ROWS = 64 << 10;
    private static final long REWRITE_BATCH_BYTES = 32 << 20;

    private final Supplier<Path> paths;
    private final FileStyle style;
    private final BufferAllocator allocator;
    private final List<Field> fields;

    /** The watcher of each column that has lists and is still packed in blocks, by position. */
    private final Map<Integer, ListGaps> watched = new HashMap<>();

    private Path path;
    private LanceFileWriter lance;
    private int rowsWritten;

    /** Opens a file of {@linkplain StoredFields stored fields} at the next of the paths. */
    UnfinishedFile(Supplier<Path> paths, List<Field> fields, FileStyle style, BufferAllocator allocator)
            throws IOException {
        this.paths = paths;
        this.style = style;
        this.allocator = allocator;
        this.fields = new ArrayList<>(fields);
        for (int i = 0; i < fields.size(); i++) {
            if (style.hasLevels() && StoredFields.listDepth(fields.get(i)) > 0) {
                watched.put(i, new ListGaps(fields.get(i)));
            }
        }
        this.path = paths.get();
        this.lance = open(path, style, allocator);
    }

    /** Appends values that fit the stored fields. Lance copies whatever it keeps past the call. */
    void write(List<FieldVector> columns, int rows) throws Exception {
        for (int i = 0; rowsWritten == 0 && i < fields.size(); i++) {
            fields.set(i, EncodingHints.apply(fields.get(i), columns.get(i)));
        }
        List<Integer> sparse = new ArrayList<>();
        for (Map.Entry<Integer, ListGaps> column : watched.entrySet()) {
            try (FieldVector stored = fields.get(column.getKey()).createVector(allocator)) {
                SharedBuffers.share(columns.get(column.getKey()), stored);
                if (column.getValue().overflow(stored)) {
                    sparse.add(column.getKey());
                }
            }
        }
        for (int position : sparse) {
            watched.remove(position);
            fields.set(position, StoredFields.unpacked(fields.get(position)));
        }
        if (rowsWritten > 0 && !sparse.isEmpty()) {
            rewrite();
        }
        append(columns, rows);
    }

    /** Completes the file, which is not yet synced, and returns its path. */
    Path finish() throws Exception {
        if (rowsWritten == 0) {
            // Lance learns a file's schema from its first batch.
            try (VectorSchemaRoot empty = RowCopier.newBatch(new Schema(fields), allocator)) {
                empty.allocateNew();
                lance.write(empty);
            }
        }
        lance.close();
        return path;
    }

    /**
     * The positions of the finished file's columns that Lance's own readers would get wrong.
     *
     * @throws InvalidInputException if there is one, and the file is for an export
     */
    BitSet misreadColumns() throws IOException {
        BitSet misread = new BitSet();
        if (!style.hasLevels()
                || fields.stream()
                        .noneMatch(field -> StoredFields.lacksFlag(field) || StoredFields.hasVectors(field))) {
            return misread;
        }
        FileMetadata file = FileMetadata.read(source(path));
        for (int i = 0; i < fields.size(); i++) {
            FileField column = file.fields().get(i);
            if (StoredFields.lacksFlag(fields.get(i)) && StockReaders.misreadStructs(file, column)) {
                throw new InvalidInputException(
                        ("Column '%s' has null structs around lists of wide or sparse values, which Lance's readers get"
                                        + " wrong. Replace those nulls with structs of nulls, or drop the column.")
                                .formatted(column.name()));
            }
            misread.set(i, StoredFields.hasVectors(fields.get(i)) && StockReaders.misreadVectors(file, column));
            if (misread.get(i) && style.isExported()) {
                throw new InvalidInputException(
                        ("Column '%s' has a stretch of fixed-size lists whose items are all null, which Lance's readers get"
                                        + " wrong. Make those lists themselves null, or drop the column.")
                                .formatted(column.name()));
            }
        }
        return misread;
    }

    /** A file that was written a moment ago, and has no checksums yet. */
    private static RangeSource source(Path path) throws IOException {
        String advice = "Write the rows again.";
        StoredFile file = new StoredFile(
                new LocalStore(requireNonNull(path.getParent())),
                String.valueOf(path.getFileName()),
                Files.size(path),
                advice,
                advice);
        return new RangeSource(file, null, new byte[0], Runnable::run, path).holding(file.bytes() - FileFooter.BYTES);
    }

    /** Deletes whatever is still at the temporary path. */
    @Override
    public void close() {
        try {
            lance.close();
        } catch (Exception e) {
            LOG.debug("Abandoned {}", path, e);
        }
        LocalStore.discard(path);
    }

    private void append(List<FieldVector> columns, int rows) throws IOException {
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(new Schema(fields), allocator)) {
            for (int i = 0; i < columns.size(); i++) {
                SharedBuffers.share(columns.get(i), batch.getVector(i));
            }
            batch.setRowCount(rows);
            lance.write(batch);
        }
        rowsWritten += rows;
    }

    /** Starts over with the rows so far, since a column's layout is fixed by a file's first batch. */
    private void rewrite() throws Exception {
        Path old = finish();
        try {
            int rows = rowsWritten;
            OpenFile file = new OpenFile(source(old), rows, null, new ObjectCache(REWRITE_BATCH_BYTES), Sidecars.NONE);
            List<Integer> all = IntStream.range(0, fields.size()).boxed().toList();
            path = paths.get();
            lance = open(path, style, allocator);
            rowsWritten = 0;
            while (rowsWritten < rows) {
                int count = Math.min(rows - rowsWritten, REWRITE_BATCH_ROWS);
                while (count > 1
                        && file.measure(all, fields, Ranges.range(rowsWritten, rowsWritten + count), allocator)
                                > REWRITE_BATCH_BYTES) {
                    count /= 2;
                }
                List<FieldVector> columns = file.read(
                        all, fields, Ranges.range(rowsWritten, rowsWritten + count), allocator, ByteBudget.unlimited());
                try {
                    append(columns, count);
                } finally {
                    columns.forEach(FieldVector::close);
                }
            }
        } finally {
            LocalStore.discard(old);
        }
    }

    private static LanceFileWriter open(Path path, FileStyle style, BufferAllocator allocator) throws IOException {
        try {
            return LanceFileWriter.open(
                    path.toString(), allocator, null, Optional.of("2." + style.minorVersion()), Map.of());
        } catch (IOException | RuntimeException e) {
            LocalStore.discard(path);
            throw e;
        }
    }
}
