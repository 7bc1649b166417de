package dev.sarissa.internal.lance;

import dev.sarissa.CorruptTableException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.data.Checksums;
import dev.sarissa.internal.data.ColumnTypes;
import dev.sarissa.internal.data.DataFileWriter;
import dev.sarissa.internal.data.DataFiles;
import dev.sarissa.internal.data.DataFormat;
import dev.sarissa.internal.lance.page.ColumnPages;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.object.ObjectId;
import dev.sarissa.internal.runtime.Parallel;
import dev.sarissa.internal.store.MemoryStore;
import dev.sarissa.internal.store.ObjectStore;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads and writes Lance 2.1 files on any store. Neither Lance's native library nor Arrow's allocator is loaded until a
 * file is read or written.
 */
public final class LanceFormat implements DataFormat {
    private static final Logger LOG = LoggerFactory.getLogger(LanceFormat.class);
    private static final int FILES_PER_THREAD = 16;

    private final Supplier<BufferAllocator> allocator;
    private final ReaderPool readers;
    private final Spool spool = new Spool();

    /**
     * Makes a format that holds nothing yet.
     *
     * @param allocator returns the same allocator each time; it stays the caller's, to close after the format
     * @param cacheBytes about the most memory that files may hold while they are open and not being read
     */
    public LanceFormat(Supplier<BufferAllocator> allocator, long cacheBytes) {
        this.allocator = allocator;
        this.readers = new ReaderPool(cacheBytes);
    }

    @Override
    public DataFiles files(ObjectStore store) {
        return new TableFiles(store, true);
    }

    @Override
    public DataFiles exportedFiles(ObjectStore store) {
        return new TableFiles(store, false);
    }

    @Override
    public void close() {
        readers.close();
        spool.close();
    }

    private final class TableFiles implements DataFiles {
        private final ObjectStore store;

        /** Whether new files have {@linkplain StoredFields#needsFlag flags}. */
        private final boolean flags;

        TableFiles(ObjectStore store, boolean flags) {
            this.store = store;
            this.flags = flags;
        }

        @Override
        public BufferAllocator allocator() {
            NativeLibraries.checkArrow();
            return allocator.get();
        }

        @Override
        public DataFileWriter create(ObjectId id, List<Field> fields) {
            if (fields.isEmpty()) {
                throw new IllegalArgumentException("A data file needs a column");
            }
            fields.forEach(ColumnTypes::checkStorable);
            BufferAllocator memory = allocator();
            NativeLibraries.loadLance();
            return new LanceWriter(Placement.of(store, spool), id, fields, flags, memory);
        }

        @Override
        public ArrowReader read(
                DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows, int batchRows) {
            if (positions.size() != as.size() || batchRows < 1) {
                throw new IllegalArgumentException(
                        "Cannot read positions %s as %s in batches of %s".formatted(positions, as, batchRows));
            }
            if (!rows.isEmpty() && Integer.toUnsignedLong(rows.last()) >= file.rows()) {
                throw new IllegalArgumentException(file.path() + " has no row " + rows.last());
            }
            BufferAllocator memory = allocator();
            if (rows.isEmpty() || positions.isEmpty()) {
                return new LanceReader(memory, as, rows.getCardinality(), batchRows);
            }
            return read(open(file), readers, positions, as, rows, batchRows);
        }

        /** The reader gives the file to the pool when it is done. */
        private ArrowReader read(
                OpenFile open,
                ReaderPool pool,
                List<Integer> positions,
                List<Field> as,
                RoaringBitmap rows,
                int batchRows) {
            BufferAllocator memory = allocator();
            List<ColumnPages> pages = pages(open, positions, as);
            if (pages != null) {
                return new PageReader(memory, as, pages, open, pool, rows, batchRows);
            }
            LanceReader reader = new LanceReader(memory, as, rows.getCardinality(), batchRows);
            reader.start(open, pool, positions, rows);
            return reader;
        }

        @Override
        public boolean seeksCheaply(DataFile file, List<Integer> positions, List<Field> as) {
            OpenFile open = open(file);
            boolean hasPages = pages(open, positions, as) != null;
            readers.giveBack(open);
            return hasPages;
        }

        private OpenFile open(DataFile file) {
            OpenFile idle = readers.take(store, file);
            if (idle != null) {
                return idle;
            }
            BufferAllocator memory = allocator();
            NativeLibraries.loadLance();
            return OpenFile.open(Placement.of(store, spool), file, memory);
        }

        private static @Nullable List<ColumnPages> pages(OpenFile open, List<Integer> positions, List<Field> as) {
            try {
                return open.pages(positions, as);
            } catch (RuntimeException e) {
                open.close();
                throw e;
            }
        }

        /** Nested columns are left out, as Lance misreads some batches that span their pages. */
        @Override
        public Optional<ArrowReader> readJoined(
                List<DataFile> files, List<Integer> positions, List<Field> as, int batchRows, Executor executor) {
            if (as.isEmpty()
                    || as.stream().anyMatch(field -> !field.getChildren().isEmpty())) {
                return Optional.empty();
            }
            List<List<DataFile>> shares = IntStream.iterate(
                            0, start -> start < files.size(), start -> start + FILES_PER_THREAD)
                    .mapToObj(start -> files.subList(start, Math.min(files.size(), start + FILES_PER_THREAD)))
                    .toList();
            List<byte[]> contents =
                    Parallel.map(
                                    executor,
                                    shares,
                                    share -> share.stream().map(this::content).toList())
                            .stream()
                            .flatMap(List::stream)
                            .toList();
            int rows = files.stream().mapToInt(DataFile::rows).sum();
            return JoinedFile.of(contents).map(joined -> {
                ObjectStore scratch = new MemoryStore(store.location());
                DataFile file = Checksums.describe(files.get(0).id(), rows, joined);
                scratch.put(file.path(), joined);
                BufferAllocator memory = allocator();
                NativeLibraries.loadLance();

                // A pool with no room closes the file, and so deletes it, once it has been read.
                return read(
                        OpenFile.open(Placement.of(scratch, spool), file, memory),
                        new ReaderPool(0),
                        positions,
                        as,
                        RoaringBitmap.bitmapOfRange(0, rows),
                        batchRows);
            });
        }

        private byte[] content(DataFile file) {
            ByteArrayOutputStream content = new ByteArrayOutputStream();
            Checksums.readChecked(store, file, content::writeBytes);
            return content.toByteArray();
        }

        @Override
        public void verify(DataFile file) {
            try {
                FileChecks.all(store, file);
            } catch (CorruptTableException e) {
                // What its readers hold of it may be damaged, and must not outlast a file that is then restored.
                readers.evict(store, file);
                throw e;
            }
        }

        @Override
        public void discard(DataFile file) {
            readers.evict(store, file);
            try {
                store.delete(List.of(file.path()));
            } catch (StorageException e) {
                LOG.debug("Left {} for cleanup", file.path(), e);
            }
        }
    }
}
