package dev.sarissa.testing;

import dev.sarissa.CorruptTableException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.file.BoundsCollector;
import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.Checksums;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.DataFormat;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.types.Batches;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.RowCopier;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.roaringbitmap.RoaringBitmap;

/**
 * Data files in plain Java, for tests that need many small ones: deterministic, with no native library and no threads.
 * A file is one Arrow IPC record batch for each column, and every call goes through the store.
 */
public final class ArrowIpcFormat implements DataFormat {
    private final Supplier<BufferAllocator> allocator;
    private final int padding;

    /** The allocator stays the caller's. */
    public ArrowIpcFormat(Supplier<BufferAllocator> allocator) {
        this(allocator, 0);
    }

    private ArrowIpcFormat(Supplier<BufferAllocator> allocator, int padding) {
        this.allocator = allocator;
        this.padding = padding;
    }

    /** Its files are longer than their tails, and so lack block checksums. An empty object stands in for those. */
    public static ArrowIpcFormat withUncheckedFiles(Supplier<BufferAllocator> allocator) {
        return new ArrowIpcFormat(allocator, DataFile.FOOTER_BYTES);
    }

    @Override
    public DataFiles files(ObjectStore store, Function<String, ObjectStore> bases) {
        return new IpcFiles(store, allocator, padding);
    }

    @Override
    public void close() {}

    private record IpcFiles(ObjectStore store, Supplier<BufferAllocator> allocators, int padding) implements DataFiles {
        @Override
        public BufferAllocator allocator() {
            return allocators.get();
        }

        @Override
        public DataFileWriter create(ObjectId id, List<Field> fields) {
            fields.forEach(ColumnTypes::checkStorable);
            return new Writer(store, id, RowCopier.newBatch(new Schema(fields), allocator()), padding);
        }

        @Override
        public List<FieldVector> read(
                DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows, ByteBudget budget) {
            if (!rows.isEmpty() && Integer.toUnsignedLong(rows.last()) >= file.rows()) {
                throw new IllegalArgumentException(file.path() + " has no row " + rows.last());
            }
            ByteArrayOutputStream content = new ByteArrayOutputStream();
            Checksums.readChecked(store, file, Runnable::run, content::writeBytes);
            VectorSchemaRoot all = VectorSchemaRoot.create(new Schema(as), allocator());
            ReadChannel in = new ReadChannel(Channels.newChannel(new ByteArrayInputStream(content.toByteArray())));
            int last = positions.stream().max(Comparator.naturalOrder()).orElse(-1);
            for (int position = 0; position <= last; position++) {
                try (ArrowRecordBatch column = MessageSerializer.deserializeRecordBatch(in, allocator())) {
                    for (int i = 0; i < positions.size(); i++) {
                        if (positions.get(i) == position) {
                            new VectorLoader(VectorSchemaRoot.of(all.getVector(i))).load(column);
                        }
                    }
                } catch (IOException e) {
                    all.close();
                    throw new UncheckedIOException(e);
                }
            }
            VectorSchemaRoot batch = RowCopier.newBatch(all.getSchema(), allocator());
            try (all) {
                int count = 0;
                for (int row : rows) {
                    RowCopier.copy(all, row, 1, batch, count++);
                }
                batch.setRowCount(count);
                budget.spend(Batches.bytes(batch));
                return batch.getFieldVectors();
            } catch (RuntimeException e) {
                batch.close();
                throw e;
            }
        }

        /** A file has no index, so its rows are taken to be alike. */
        @Override
        public long measure(DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows) {
            return file.bytes() * rows.getCardinality() / file.rows();
        }

        @Override
        public List<Long> columnBytes(DataFile file) {
            ByteArrayOutputStream content = new ByteArrayOutputStream();
            Checksums.readChecked(store, file, Runnable::run, content::writeBytes);
            ReadChannel in = new ReadChannel(Channels.newChannel(new ByteArrayInputStream(content.toByteArray())));
            List<Long> columns = new ArrayList<>();
            while (in.bytesRead() < content.size() - padding) {
                try {
                    long start = in.bytesRead();
                    MessageSerializer.deserializeRecordBatch(in, allocator()).close();
                    columns.add(in.bytesRead() - start);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
            return columns;
        }

        @Override
        public boolean isDistant(DataFile file) {
            return store.isDistant();
        }

        @Override
        public void verify(DataFile file) {
            Checksums.readChecked(store, file, Runnable::run, chunk -> {});
            if (file.blocks() == DataFile.Blocks.BESIDE && !hasChecksumsBeside(file)) {
                throw new CorruptTableException(file.checksumsPath() + " is missing.");
            }
        }

        @Override
        public DataFile recordChecksums(DataFile file) {
            verify(file);
            store.put(file.checksumsPath(), new byte[0]);
            return file.withBlocks(DataFile.Blocks.BESIDE);
        }

        @Override
        public boolean hasChecksumsBeside(DataFile file) {
            return store.size(file.checksumsPath()).isPresent();
        }

        @Override
        public void discard(DataFile file) {
            try {
                store.delete(List.of(file.path()));
            } catch (StorageException ignored) {
                // Cleanup takes it.
            }
        }
    }

    private static final class Writer implements DataFileWriter {
        private final ObjectStore store;
        private final ObjectId id;
        private final VectorSchemaRoot all;
        private final BoundsCollector bounds;
        private final int padding;
        private int rows;
        private long bytesInMemory;

        Writer(ObjectStore store, ObjectId id, VectorSchemaRoot all, int padding) {
            this.padding = padding;
            this.store = store;
            this.id = id;
            this.all = all;
            this.bounds = new BoundsCollector(all.getSchema().getFields());
        }

        @Override
        public void write(VectorSchemaRoot batch) {
            RowCopier.copy(batch, 0, batch.getRowCount(), all, rows);
            bounds.add(batch);
            rows += batch.getRowCount();
            batch.getFieldVectors().forEach(vector -> bytesInMemory += vector.getBufferSize());
        }

        @Override
        public int rows() {
            return rows;
        }

        @Override
        public long bytesInMemory() {
            return bytesInMemory;
        }

        @Override
        public WrittenFile finish() {
            all.setRowCount(rows);
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            WriteChannel out = new WriteChannel(Channels.newChannel(bytes));
            for (FieldVector vector : all.getFieldVectors()) {
                try (ArrowRecordBatch column = new VectorUnloader(VectorSchemaRoot.of(vector)).getRecordBatch()) {
                    MessageSerializer.serialize(out, column);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
            all.close();
            byte[] content = Arrays.copyOf(bytes.toByteArray(), bytes.size() + padding);
            store.put(DataFile.path(id), content);
            return new WrittenFile(Checksums.describe(id, rows, content), bounds.bounds());
        }

        @Override
        public void close() {
            all.close();
        }
    }
}
