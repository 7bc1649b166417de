package dev.sarissa.internal.file.lance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.StoreWrapper;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

class DictionarySizesTest {
    private static final int ROWS = 600;
    private static final int IMAGE_BYTES = 80_000;

    @ParameterizedTest
    @CsvSource({"200, 50000000", "5, 1000000"})
    void oneOfManyRepeatedImagesIsReadWithoutTheRest(int distinct, long fileBytesMax) {
        AtomicLong fetched = new AtomicLong();
        try (BufferAllocator allocator = new RootAllocator();
                LanceFormat format = new LanceFormat(() -> allocator, 0, Runnable::run);
                VarBinaryVector images = new VarBinaryVector("image", allocator)) {
            for (int row = 0; row < ROWS; row++) {
                images.setSafe(row, image(row % distinct));
            }
            images.setValueCount(ROWS);
            List<Field> fields = List.of(images.getField());
            DataFiles files = format.files(new Counted(new MemoryStore("memory://table"), fetched));
            DataFile file;
            try (DataFileWriter writer = files.create(new ObjectId(1, 1), fields)) {
                writer.write(VectorSchemaRoot.of(images));
                file = writer.finish().file();
            }

            try (FieldVector one = files.read(
                            file, List.of(0), fields, RoaringBitmap.bitmapOf(3), ByteBudget.unlimited())
                    .get(0)) {
                assertThat(one.getObject(0)).isEqualTo(image(3));
            }
            assertThat(fetched.get()).isLessThan(10L * IMAGE_BYTES);
            assertThat(file.bytes()).isLessThan(fileBytesMax);
        }
    }

    private static byte[] image(int seed) {
        byte[] image = new byte[IMAGE_BYTES];
        new Random(seed).nextBytes(image);
        return image;
    }

    private record Counted(ObjectStore delegate, AtomicLong bytes) implements StoreWrapper {
        @Override
        public byte[] read(String path, long offset, int length) {
            bytes.addAndGet(length);
            return delegate.read(path, offset, length);
        }
    }
}
