package dev.sarissa.internal.file;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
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
    public static final long BYTES_MIN = 1 << 20;
    static final long BYTES_MAX = 16 << 20;

    /** The process's own. It can keep the batches that a scan of an object store has in flight, and their stored bytes. */
    public static final LargeBuffers SHARED = new LargeBuffers(
            new RootAllocator(), 320 << 20, CompletableFuture.delayedExecutor(5, TimeUnit.SECONDS, Runnable::run));

    private final BufferAllocator blocks;
    private final long idleBytesMax;
    private final Executor later;

    /** The one that was last in use is first. */
    private final Deque<ArrowBuf> idle = new ArrayDeque<>();

    private long idleBytes;

    /** The fewest idle bytes since the last trim. So much was not needed in all that time. */
    private long spareBytes;

    private boolean isTrimDue;

    LargeBuffers(BufferAllocator blocks, long idleBytesMax, Executor later) {
        this.blocks = blocks;
        this.idleBytesMax = idleBytesMax;
        this.later = later;
    }

    /** A buffer that is used within one call, and so needs no owner. */
    public ArrowBuf allocate(long bytes) {
        return allocate(blocks, bytes);
    }

    /** As {@code owner.buffer(bytes)}: it counts against the owner until it is closed, and its bytes are undefined. */
    public ArrowBuf allocate(BufferAllocator owner, long bytes) {
        if (bytes < BYTES_MIN || bytes > BYTES_MAX) {
            return owner.buffer(bytes);
        }
        long size = Long.highestOneBit(bytes - 1) << 1;
        ArrowBuf kept = take(size);
        Lease lease = new Lease(kept != null ? kept : blocks.buffer(size));
        try {
            return owner.wrapForeignAllocation(lease).writerIndex(0);
        } catch (RuntimeException refused) {
            lease.release0();
            throw refused;
        }
    }

    /** If no block has this size, old ones of other sizes make way, so that keeping them adds little to the peak. */
    private synchronized @Nullable ArrowBuf take(long size) {
        for (Iterator<ArrowBuf> each = idle.iterator(); each.hasNext(); ) {
            ArrowBuf block = each.next();
            if (block.capacity() == size) {
                each.remove();
                idleBytes -= size;
                spareBytes = Math.min(spareBytes, idleBytes);
                return block;
            }
        }
        shrinkTo(Math.max(BYTES_MAX, idleBytes - size));
        return null;
    }

    private synchronized void keep(ArrowBuf block) {
        idle.addFirst(block);
        idleBytes += block.capacity();
        shrinkTo(idleBytesMax);
        trimLater();
    }

    private void trimLater() {
        if (!isTrimDue && idleBytes > 0) {
            isTrimDue = true;
            spareBytes = idleBytes;
            later.execute(this::trim);
        }
    }

    private synchronized void trim() {
        isTrimDue = false;
        shrinkTo(idleBytes - spareBytes);
        trimLater();
    }

    private void shrinkTo(long bytes) {
        while (idleBytes > bytes) {
            try (ArrowBuf oldest = idle.removeLast()) {
                idleBytes -= oldest.capacity();
            }
        }
        spareBytes = Math.min(spareBytes, idleBytes);
    }

    private final class Lease extends ForeignAllocation {
        private final ArrowBuf block;

        /** Arrow ends a lease itself after some of its failures, and not after others. */
        private final AtomicBoolean ended = new AtomicBoolean();

        Lease(ArrowBuf block) {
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
