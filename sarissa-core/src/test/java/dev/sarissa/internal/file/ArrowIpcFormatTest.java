package dev.sarissa.internal.file;

import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.ArrowIpcFormat;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;

class ArrowIpcFormatTest extends DataFormatContract {
    @Override
    protected DataFormat newFormat(Supplier<BufferAllocator> memory) {
        return new ArrowIpcFormat(memory);
    }

    @Override
    protected ObjectStore newStore() {
        return new MemoryStore("memory://test");
    }
}
