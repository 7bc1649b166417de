package dev.sarissa.internal.write.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.StorageException;
import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.index.NewFiles;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class JoiningWriterTest {
    private static final ObjectId ID = new ObjectId(1, 1);
    private static final List<Field> INTS = List.of(SampleFields.of(SampleFields.INT));

    private final BufferAllocator allocator = new RootAllocator();
    private final RandomBatches random = new RandomBatches(1);
    private final List<List<Object>> given = new ArrayList<>();
    private final List<List<Object>> stored = new ArrayList<>();
    private final List<Integer> writes = new ArrayList<>();
    private boolean diskFull;

    @AfterEach
    void close() {
        allocator.close();
    }

    @Test
    void smallBatchesOfEveryTypeAreJoinedInOrder() {
        List<Field> fields = SampleFields.all();
        try (JoiningWriter writer = writer(fields)) {
            IntStream.of(2, 1, 0, 7, 3, 9).forEach(rows -> write(writer, fields, rows));
            assertThat(writer.rows()).isEqualTo(22);
            writer.finish();
        }
        assertThat(writes).containsExactly(2, 20);
        assertThat(stored).isEqualTo(given);
    }

    @Test
    void largeBatchesPassAndTheJoinedOneIsBounded() {
        try (JoiningWriter writer = writer(INTS)) {
            IntStream.of(1, 5, 5, 1024).forEach(rows -> write(writer, INTS, rows));
            IntStream.range(0, 10).forEach(i -> write(writer, INTS, 1000));
            assertThat(writer.bytesInMemory()).isGreaterThan(4000);
            writer.finish();
        }
        assertThat(writes).containsExactly(1, 10, 1024, 9000, 1000);
        assertThat(stored).isEqualTo(given);
    }

    @Test
    void aWriterThatHasLostRowsCannotBeFinished() {
        try (JoiningWriter writer = writer(INTS)) {
            write(writer, INTS, 1);
            write(writer, INTS, 1);
            diskFull = true;
            assertThatThrownBy(() -> write(writer, INTS, 2000)).isInstanceOf(StorageException.class);
            diskFull = false;
            assertThatThrownBy(writer::finish).isInstanceOf(IllegalStateException.class);
        }
    }

    @Test
    void closingFreesRowsThatWait() {
        try (JoiningWriter writer = writer(INTS)) {
            write(writer, INTS, 1);
            write(writer, INTS, 1);
        }
        assertThat(allocator.getAllocatedMemory()).isZero();
    }

    private JoiningWriter writer(List<Field> fields) {
        return new JoiningWriter(
                new NewFiles(new Files(), null, (id, failure) -> failure),
                ID,
                fields.stream().map(field -> new Column(1, field)).toList());
    }

    private void write(JoiningWriter writer, List<Field> fields, int rows) {
        try (VectorSchemaRoot batch = random.next(fields, rows, allocator)) {
            given.addAll(RandomBatches.rows(batch));
            writer.write(batch, 0, batch.getRowCount());
        }
    }

    private final class Files implements DataFiles {
        @Override
        public BufferAllocator allocator() {
            return allocator;
        }

        @Override
        public DataFileWriter create(ObjectId id, List<Field> fields) {
            return new Recorder();
        }

        @Override
        public long measure(DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows) {
            throw new UnsupportedOperationException();
        }

        @Override
        public List<Long> columnBytes(DataFile file) {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean isDistant(DataFile file) {
            return false;
        }

        @Override
        public List<FieldVector> read(
                DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows, ByteBudget budget) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void verify(DataFile file) {}

        @Override
        public void discard(DataFile file) {}
    }

    private final class Recorder implements DataFileWriter {
        @Override
        public void write(VectorSchemaRoot batch) {
            if (diskFull) {
                throw new StorageException("The disk is full.");
            }
            writes.add(batch.getRowCount());
            stored.addAll(RandomBatches.rows(batch));
        }

        @Override
        public int rows() {
            return stored.size();
        }

        @Override
        public long bytesInMemory() {
            return 0;
        }

        @Override
        public WrittenFile finish() {
            return new WrittenFile(new DataFile(ID, rows(), 0, 0, 0), List.of());
        }

        @Override
        public void close() {}
    }
}
