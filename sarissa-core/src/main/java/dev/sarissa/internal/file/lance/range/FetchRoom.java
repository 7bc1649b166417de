package dev.sarissa.internal.file.lance.range;

import dev.sarissa.StorageException;
import java.util.concurrent.Semaphore;

/**
 * The memory that fetched bytes may take until they are decoded. All sessions share it, as they do the heap. Scattered
 * rows bring whole chunks with them, so the size of their batches does not bound it.
 */
final class FetchRoom {
    private static final int UNIT_BYTES = 256 << 10;
    private static final int UNITS =
            (int) (Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 4) / UNIT_BYTES);
    private static final Semaphore FREE = new Semaphore(UNITS, true);

    private FetchRoom() {}

    /**
     * Waits for room, and runs a fetch and its use. Less than a unit never waits, and more than there is runs alone.
     * The use must not ask for more room.
     */
    static void hold(long bytes, Runnable use) {
        int units = (int) Math.min(UNITS, bytes / UNIT_BYTES);
        if (units == 0) {
            use.run();
            return;
        }
        try {
            FREE.acquire(units);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StorageException("Interrupted while waiting for other reads.", e);
        }
        try {
            use.run();
        } finally {
            FREE.release(units);
        }
    }
}
