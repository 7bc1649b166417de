package dev.sarissa.internal.lance;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.data.RowCopier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.file.LanceFileReader;
import org.lance.file.LanceFileWriter;
import org.lance.util.Range;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Lance file being written under a temporary name, with each column in a layout that can hold its values. */
final class StagedFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StagedFile.class);
    private static final String FILE_VERSION = "2.1";
    private static final int REWRITE_BATCH_ROWS = 1024;

    private final Supplier<Path> paths;
    private final BufferAllocator allocator;
    private final List<Field> fields;

    /** The watcher of each column that has lists and is still packed in blocks, by position. */
    private final Map<Integer, ListGaps> watched = new HashMap<>();

    private Path path;
    private LanceFileWriter lance;
    private boolean started;

    /** Opens a file of {@linkplain StoredFields stored fields} at the next of the paths. */
    StagedFile(Supplier<Path> paths, List<Field> fields, BufferAllocator allocator) throws IOException {
        this.paths = paths;
        this.allocator = allocator;
        this.fields = new ArrayList<>(fields);
        for (int i = 0; i < fields.size(); i++) {
            if (StoredFields.listDepth(fields.get(i)) > 0) {
                watched.put(i, new ListGaps(fields.get(i)));
            }
        }
        this.path = paths.get();
        this.lance = open(path, allocator);
    }

    /** Appends values that fit the stored fields. Lance copies whatever it keeps past the call. */
    void write(List<FieldVector> columns, int rows) throws Exception {
        List<Integer> sparse = watched.entrySet().stream()
                .filter(column -> column.getValue().overflow(columns.get(column.getKey())))
                .map(Map.Entry::getKey)
                .toList();
        for (int position : sparse) {
            watched.remove(position);
            fields.set(position, StoredFields.unpacked(fields.get(position)));
        }
        if (started && !sparse.isEmpty()) {
            rewrite();
        }
        append(columns, rows);
    }

    /** Completes the file, which is not yet synced, and returns its path. */
    Path finish() throws Exception {
        if (!started) {
            // Lance learns a file's schema from its first batch.
            try (VectorSchemaRoot empty = RowCopier.newBatch(new Schema(fields), allocator)) {
                empty.allocateNew();
                lance.write(empty);
            }
        }
        lance.close();
        if (fields.stream().anyMatch(StoredFields::lacksFlag)) {
            checkReadable();
        }
        return path;
    }

    private void checkReadable() throws IOException {
        RoaringBitmap misread = PageBreaks.misreadColumns(Files.size(path), PageBreaks.ranges(path));
        if (!misread.isEmpty()) {
            Field column = fields.get(new PhysicalColumns(fields, false).position(misread.first()));
            throw new InvalidInputException(
                    ("Column '%s' has null structs around lists of wide or sparse values, which Lance's readers get"
                                    + " wrong. Replace those nulls with structs of nulls, or drop the column.")
                            .formatted(column.getName()));
        }
    }

    /** Deletes whatever is still at the temporary path. */
    @Override
    public void close() {
        try {
            lance.close();
        } catch (Exception e) {
            LOG.debug("Abandoned {}", path, e);
        }
        Spool.delete(path);
    }

    private void append(List<FieldVector> columns, int rows) throws IOException {
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(new Schema(fields), allocator)) {
            for (int i = 0; i < columns.size(); i++) {
                SharedBuffers.share(columns.get(i), batch.getVector(i));
            }
            batch.setRowCount(rows);
            lance.write(batch);
        }
        started = true;
    }

    /** Starts over with the rows so far, since a column's layout is fixed by a file's first batch. */
    private void rewrite() throws Exception {
        Path old = finish();
        try (LanceFileReader reader = LanceFileReader.open(old.toString(), allocator)) {
            path = paths.get();
            lance = open(path, allocator);
            RoaringBitmap ends = PageBreaks.of(old);
            ends.add(Math.toIntExact(reader.numRows()));
            int start = 0;
            for (int end : ends) {
                try (ArrowReader batches = reader.readAll(null, List.of(new Range(start, end)), REWRITE_BATCH_ROWS)) {
                    VectorSchemaRoot batch = batches.getVectorSchemaRoot();
                    while (batches.loadNextBatch()) {
                        append(batch.getFieldVectors(), batch.getRowCount());
                    }
                }
                start = end;
            }
        } finally {
            Spool.delete(old);
        }
    }

    private static LanceFileWriter open(Path path, BufferAllocator allocator) throws IOException {
        try {
            return LanceFileWriter.open(path.toString(), allocator, null, Optional.of(FILE_VERSION), Map.of());
        } catch (IOException | RuntimeException e) {
            Spool.delete(path);
            throw e;
        }
    }
}
