package dev.sarissa.internal.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LargeBuffersTest {
    private static final long MIB = 1 << 20;

    private final BufferAllocator owner = new RootAllocator(8 * MIB);
    private final Queue<Runnable> later = new ArrayDeque<>();
    private final LargeBuffers buffers = new LargeBuffers(4 * MIB, later::add);

    @AfterEach
    void nothingLeaks() {
        owner.close();
    }

    @Test
    void aBlockIsUsedAgainOnlyAfterItsLastHolderHasLetGo() {
        try (BufferAllocator other = owner.newChildAllocator("other", 0, Long.MAX_VALUE)) {
            ArrowBuf first = buffers.allocate(owner, MIB + 1);
            long address = first.memoryAddress();
            ArrowBuf moved =
                    first.getReferenceManager().transferOwnership(first, other).getTransferredBuffer();
            first.close();
            assertThat(other.getAllocatedMemory()).isEqualTo(2 * MIB);

            try (ArrowBuf second = buffers.allocate(owner, 2 * MIB)) {
                assertThat(second.memoryAddress()).isNotEqualTo(address);
                moved.close();
                try (ArrowBuf third = buffers.allocate(owner, 2 * MIB)) {
                    assertThat(third.memoryAddress()).isEqualTo(address);
                    assertThat(third.writerIndex()).isZero();
                }
            }
        }
    }

    @Test
    void keepsNoMoreThanItsBoundAndDropsTheOldestFirst() {
        List<ArrowBuf> held = Stream.of(4 * MIB, 2 * MIB, MIB)
                .map(bytes -> buffers.allocate(owner, bytes))
                .toList();

        held.forEach(ArrowBuf::close);

        assertThat(buffers.idleBytes()).isEqualTo(3 * MIB);
    }

    @Test
    void aBlockThatIsNotUsedForAWhileIsFreed() {
        buffers.allocate(owner, MIB).close();
        buffers.allocate(owner, 2 * MIB).close();
        buffers.allocate(owner, 2 * MIB).close();

        later.remove().run();
        assertThat(buffers.idleBytes()).isEqualTo(2 * MIB);
        later.remove().run();
        assertThat(buffers.idleBytes()).isZero();
        assertThat(later).isEmpty();
    }

    @Test
    void theOwnersLimitHoldsAndARefusedBlockIsNotLost() {
        try (BufferAllocator small = owner.newChildAllocator("small", 0, MIB)) {
            assertThatThrownBy(() -> buffers.allocate(small, 2 * MIB)).isInstanceOf(OutOfMemoryException.class);
        }

        assertThat(buffers.idleBytes()).isEqualTo(2 * MIB);
    }

    @Test
    void aSmallBufferIsTheOwnersOwn() {
        buffers.allocate(owner, LargeBuffers.BYTES_MIN - 1).close();

        assertThat(buffers.idleBytes()).isZero();
    }
}
