package dev.sarissa.internal.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.roaringbitmap.RoaringBitmap.bitmapOfRange;

import dev.sarissa.StorageException;
import dev.sarissa.internal.data.DataFormat;
import dev.sarissa.internal.data.DataFormatContract;
import dev.sarissa.internal.store.CountingStore;
import dev.sarissa.internal.store.Faults.Fault;
import dev.sarissa.internal.store.FaultyStore;
import dev.sarissa.internal.store.IoCounters;
import dev.sarissa.internal.store.MemoryStore;
import dev.sarissa.internal.store.ObjectStore;
import dev.sarissa.testing.RandomBatches;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;

class SpooledLanceFormatTest extends DataFormatContract {
    private final IoCounters counters = new IoCounters();

    @Override
    protected DataFormat newFormat(Supplier<BufferAllocator> memory) {
        return new LanceFormat(memory, 100 << 10);
    }

    @Override
    protected ObjectStore newStore() {
        return new CountingStore(new MemoryStore("memory://test"), counters);
    }

    @Test
    void aFileIsFetchedOnceWhileItStaysOpen() {
        Sample sample = write(FIELDS, new RandomBatches(1), 16);
        read(sample, bitmapOfRange(0, 16));
        read(sample, bitmapOfRange(3, 4));
        assertThat(counters.snapshot().reads()).isEqualTo(1);

        for (int i = 0; i < 10; i++) {
            read(write(FIELDS, new RandomBatches(i), 16), bitmapOfRange(0, 16));
        }
        assertThat(read(sample, bitmapOfRange(0, 16))).isEqualTo(sample.rows());
        assertThat(counters.snapshot().reads()).isEqualTo(12);
    }

    @Test
    void evictionSparesAFileInUse() throws IOException {
        Sample sample = write(FIELDS, new RandomBatches(1), 16);
        read(sample, bitmapOfRange(0, 16));
        ArrowReader reader = files.read(sample.file(), List.of(0, 1, 2), FIELDS, bitmapOfRange(0, 16), 4);
        reader.loadNextBatch();
        for (int i = 0; i < 10; i++) {
            read(write(FIELDS, new RandomBatches(i), 16), bitmapOfRange(0, 16));
        }
        assertThat(RandomBatches.rows(reader)).isEqualTo(sample.rows().subList(4, 16));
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
