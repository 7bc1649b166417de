package dev.sarissa.internal.file.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.roaringbitmap.RoaringBitmap.bitmapOfRange;

import dev.sarissa.StorageException;
import dev.sarissa.internal.file.DataFormat;
import dev.sarissa.internal.file.DataFormatContract;
import dev.sarissa.internal.storage.CountingStore;
import dev.sarissa.internal.storage.Faults.Fault;
import dev.sarissa.internal.storage.FaultyStore;
import dev.sarissa.internal.storage.IoCounters;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.RandomBatches;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.junit.jupiter.api.Test;

class SpooledLanceFormatTest extends DataFormatContract {
    private final IoCounters counters = new IoCounters();

    @Override
    protected DataFormat newFormat(Supplier<BufferAllocator> memory) {
        return new LanceFormat(memory, 40 << 10, Runnable::run);
    }

    @Override
    protected ObjectStore newStore() {
        return new CountingStore(new MemoryStore("memory://test"), counters);
    }

    @Test
    void aSmallFileIsFetchedOnceWhileItIsCached() {
        Sample sample = write(FIELDS, new RandomBatches(1), 16);
        read(sample, bitmapOfRange(0, 16));
        read(sample, bitmapOfRange(3, 4));
        assertThat(counters.snapshot().reads()).isEqualTo(1);
    }

    @Test
    void filesAreReadWithNoCacheAtAll() {
        Sample sample = write(FIELDS, new RandomBatches(1), 5000);
        try (DataFormat uncached = new LanceFormat(() -> allocator, 0, Runnable::run)) {
            files = uncached.files(store);
            assertThat(read(sample, bitmapOfRange(0, 5000))).isEqualTo(sample.rows());
            assertThat(read(sample, bitmapOfRange(70, 71)))
                    .isEqualTo(sample.rows().subList(70, 71));
        }
    }

    @Test
    void aRefusedPutFailsTheWrite() {
        files = format.files(new FaultyStore(store, (operation, path) -> Fault.FAIL));
        assertThatThrownBy(() -> write(FIELDS, new RandomBatches(1), 16)).isInstanceOf(StorageException.class);
    }

    @Test
    void closingTheSpoolRemovesIt() throws IOException {
        Path file;
        try (Spool spool = new Spool()) {
            file = Files.createFile(spool.next());
        }
        assertThat(file.getParent()).doesNotExist();
    }
}
