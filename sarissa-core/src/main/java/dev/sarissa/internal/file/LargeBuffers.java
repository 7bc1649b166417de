package dev.sarissa.internal.file;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Uses the memory of a scan's batches again. Arrow's allocator returns blocks of this size to the system, and getting and
 * clearing the next one can cost more than the read that fills it.
 */
public final class LargeBuffers {
    static final long BYTES_MIN = 1 << 20;
    static final long BYTES_MAX = 16 << 20;

    /** The process's own, which keeps what one scan has in flight. */
    public static final LargeBuffers SHARED = new LargeBuffers(new RootAllocator(), 64 << 20);

    private final BufferAllocator blocks;
    private final long idleBytesMax;

    /** The one that was last in use is first. */
    private final Deque<ArrowBuf> idle = new ArrayDeque<>();

    private long idleBytes;

    LargeBuffers(BufferAllocator blocks, long idleBytesMax) {
        this.blocks = blocks;
        this.idleBytesMax = idleBytesMax;
    }

    /** As {@code owner.buffer(bytes)}: it counts against the owner until it is closed, and its bytes are undefined. */
    public ArrowBuf allocate(BufferAllocator owner, long bytes) {
        if (bytes < BYTES_MIN || bytes > BYTES_MAX) {
            return owner.buffer(bytes);
        }
        long size = Long.highestOneBit(bytes - 1) << 1;
        ArrowBuf kept = take(size);
        Loan loan = new Loan(kept != null ? kept : blocks.buffer(size));
        try {
            return owner.wrapForeignAllocation(loan).writerIndex(0);
        } catch (RuntimeException refused) {
            loan.release0();
            throw refused;
        }
    }

    private synchronized @Nullable ArrowBuf take(long size) {
        for (Iterator<ArrowBuf> each = idle.iterator(); each.hasNext(); ) {
            ArrowBuf block = each.next();
            if (block.capacity() == size) {
                each.remove();
                idleBytes -= size;
                return block;
            }
        }
        return null;
    }

    private synchronized void keep(ArrowBuf block) {
        idle.addFirst(block);
        idleBytes += block.capacity();
        while (idleBytes > idleBytesMax) {
            try (ArrowBuf oldest = idle.removeLast()) {
                idleBytes -= oldest.capacity();
            }
        }
    }

    private final class Loan extends ForeignAllocation {
        private final ArrowBuf block;

        /** Arrow ends a loan itself after some of its failures, and not after others. */
        private final AtomicBoolean ended = new AtomicBoolean();

        Loan(ArrowBuf block) {
            super(block.capacity(), block.memoryAddress());
            this.block = block;
        }

        @Override
        protected void release0() {
            if (!ended.getAndSet(true)) {
                keep(block);
            }
        }
    }
}
