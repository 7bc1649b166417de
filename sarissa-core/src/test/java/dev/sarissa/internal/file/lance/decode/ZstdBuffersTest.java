package dev.sarissa.internal.file.lance.decode;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import com.sun.management.ThreadMXBean;
import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.file.lance.range.RangeSource;
import dev.sarissa.internal.file.lance.range.Rounds;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.object.MalformedException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ZstdBuffersTest {
    private final BufferAllocator allocator = new RootAllocator();
    private final byte[] value = value();
    private final byte[] frame = Zstd.compress(value, 1);

    @AfterEach
    void close() {
        allocator.close();
    }

    @Test
    void aLargeValueDoesNotPassThroughTheHeap() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (BufferSink warm = new BufferSink(allocator, ByteBudget.unlimited(), 0);
                BufferSink out = new BufferSink(allocator, ByteBudget.unlimited(), 0)) {
            append(value.length, frame, warm);
            long before = threads.getCurrentThreadAllocatedBytes();
            append(value.length, frame, out);

            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(value.length / 4);
            assertThat(out.finish().nioBuffer(0, (int) out.size()).mismatch(ByteBuffer.wrap(value)))
                    .isEqualTo(-1);
        }
    }

    @Test
    void aLargeValueMustBeWholeAndHaveItsSize() {
        assertMalformed(value.length - 1, frame);
        assertMalformed(value.length + 1, frame);
        assertMalformed(Long.MAX_VALUE, frame);
        assertMalformed(value.length, Arrays.copyOf(frame, frame.length - 1));
        assertMalformed(value.length, new byte[100]);
    }

    @Test
    void aLargeValueIsPaidFor() {
        try (BufferSink out = new BufferSink(allocator, new ByteBudget(value.length / 2), 0)) {
            assertThatThrownBy(() -> append(value.length, frame, out)).isInstanceOf(ByteBudget.ExceededException.class);
        }
    }

    private void assertMalformed(long size, byte[] compressed) {
        try (BufferSink out = new BufferSink(allocator, ByteBudget.unlimited(), 0)) {
            assertThatThrownBy(() -> append(size, compressed, out)).isInstanceOf(MalformedException.class);
        }
    }

    private static byte[] value() {
        byte[] value = new byte[20_000_003];
        Random random = new Random(1);
        for (int i = 0; i < value.length; i += 200) {
            value[i] = (byte) random.nextInt();
        }
        return value;
    }

    private static void append(long size, byte[] compressed, BufferSink out) {
        byte[] stored = ByteBuffer.allocate(Long.BYTES + compressed.length)
                .order(LITTLE_ENDIAN)
                .putLong(size)
                .put(compressed)
                .array();
        StoredFile file = new StoredFile(new MemoryStore("memory://table"), "file", stored.length, "", "");
        Rounds rounds = new Rounds(new RangeSource(file, null, stored, Runnable::run));
        rounds.then(in -> Decompressor.ZSTD.append(in, 0, stored.length, out, Scratch.lasting()));
        rounds.run();
    }
}
