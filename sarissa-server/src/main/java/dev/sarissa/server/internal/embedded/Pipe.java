package dev.sarissa.server.internal.embedded;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sarissa.StorageException;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Carries Arrow IPC streams from Python to a write that runs on another thread, one at a time. Python writes each straight into
 * a buffer of the engine's. That one copy tells the core's checks how large every buffer really is, which the C data interface
 * does not, and leaves the engine no memory that Python could change or would have to free.
 */
public final class Pipe implements AutoCloseable {
    private final BufferAllocator allocator;
    private @Nullable ArrowBuf filling;
    private @Nullable ArrowBuf waiting;
    private boolean ended;
    private boolean complete;
    private boolean closed;

    Pipe(BufferAllocator allocator) {
        this.allocator = allocator;
    }

    /** The address of a buffer, for Python to fill and then {@link #offer}. */
    public synchronized long allocate(long bytes) {
        filling = allocator.buffer(bytes).writerIndex(bytes);
        return filling.memoryAddress();
    }

    /** Passes the buffer on, unless the last one is still waiting after this time. */
    public synchronized boolean offer(long millis) throws InterruptedException {
        long deadline = System.nanoTime() + MILLISECONDS.toNanos(millis);
        while (waiting != null && deadline - System.nanoTime() > 0) {
            NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        if (waiting != null) {
            return false;
        }
        waiting = filling;
        filling = null;
        if (closed) {
            close();
        }
        notifyAll();
        return true;
    }

    /** Whether the write has ended, and needs no more. */
    public synchronized boolean isClosed() {
        return closed;
    }

    /** Python calls this last, whatever happens, and says whether it has sent all that it meant to. */
    public synchronized void end(boolean sentAll) {
        if (filling != null) {
            filling.close();
            filling = null;
        }
        ended = true;
        complete = sentAll;
        notifyAll();
    }

    synchronized boolean isComplete() {
        return complete;
    }

    /** The next buffer, which the caller closes, or null at the end. */
    synchronized @Nullable ArrowBuf take() {
        try {
            while (waiting == null && !ended) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StorageException("Interrupted while waiting for rows.", e);
        }
        ArrowBuf taken = waiting;
        waiting = null;
        notifyAll();
        return taken;
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (waiting != null) {
            waiting.close();
            waiting = null;
        }
        notifyAll();
    }
}
