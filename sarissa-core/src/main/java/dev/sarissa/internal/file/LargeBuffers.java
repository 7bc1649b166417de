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
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * Uses the memory of a scan's batches again. Arrow's allocator returns blocks of this size to the system, and getting and
 * clearing the next one can cost more than the read that fills it.
 *
 * <p>Blocks come straight from the C library. So they are not cleared, the part that is never written takes no memory, and
 * idle ones do not use up the JVM's limit on direct buffers.
 */
public final class LargeBuffers {
    public static final long BYTES_MIN = 1 << 20;
    static final long BYTES_MAX = 16 << 20;

    /** The process's own. It can keep the batches that a scan of an object store has in flight, and their stored bytes. */
    public static final LargeBuffers SHARED =
            new LargeBuffers(320 << 20, CompletableFuture.delayedExecutor(5, TimeUnit.SECONDS, Runnable::run));

    private final BufferAllocator noOwner = new RootAllocator();
    private final long idleBytesMax;
    private final Executor later;

    /** The one that was last in use is first. */
    private final Deque<Memory> idle = new ArrayDeque<>();

    private long idleBytes;

    /** The fewest idle bytes since the last trim. So much was not needed in all that time. */
    private long spareBytes;

    private boolean isTrimDue;

    private record Memory(long address, long bytes) {}

    LargeBuffers(long idleBytesMax, Executor later) {
        this.idleBytesMax = idleBytesMax;
        this.later = later;
    }

    /** A buffer that is used within one call, and so needs no owner. */
    public ArrowBuf allocate(long bytes) {
        return allocate(noOwner, bytes);
    }

    /** As {@code owner.buffer(bytes)}: it counts against the owner until it is closed, and its bytes are undefined. */
    public ArrowBuf allocate(BufferAllocator owner, long bytes) {
        if (bytes < BYTES_MIN || bytes > BYTES_MAX) {
            return owner.buffer(bytes);
        }
        long size = Long.highestOneBit(bytes - 1) << 1;
        Memory kept = take(size);
        Lease lease = new Lease(kept != null ? kept : new Memory(MemoryUtil.allocateMemory(size), size));
        try {
            return owner.wrapForeignAllocation(lease).writerIndex(0);
        } catch (RuntimeException refused) {
            lease.release0();
            throw refused;
        }
    }

    synchronized long idleBytes() {
        return idleBytes;
    }

    private synchronized @Nullable Memory take(long size) {
        for (Iterator<Memory> each = idle.iterator(); each.hasNext(); ) {
            Memory block = each.next();
            if (block.bytes() == size) {
                each.remove();
                idleBytes -= size;
                spareBytes = Math.min(spareBytes, idleBytes);
                return block;
            }
        }
        return null;
    }

    private synchronized void keep(Memory block) {
        idle.addFirst(block);
        idleBytes += block.bytes();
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
            Memory oldest = idle.removeLast();
            idleBytes -= oldest.bytes();
            MemoryUtil.freeMemory(oldest.address());
        }
        spareBytes = Math.min(spareBytes, idleBytes);
    }

    private final class Lease extends ForeignAllocation {
        private final Memory block;

        /** Arrow ends a lease itself after some of its failures, and not after others. */
        private final AtomicBoolean ended = new AtomicBoolean();

        Lease(Memory block) {
            super(block.bytes(), block.address());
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
