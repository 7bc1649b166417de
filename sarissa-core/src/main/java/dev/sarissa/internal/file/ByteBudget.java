package dev.sarissa.internal.file;

import java.util.concurrent.atomic.AtomicLong;

/** The memory that the values of one batch may take. The reads that fill the batch share it, on any threads. */
public final class ByteBudget {
    private static final long FETCH_BYTES_MAX = 96 << 20;

    private final long bytesMax;
    private final AtomicLong foreseen = new AtomicLong();
    private final AtomicLong spent = new AtomicLong();

    /** A batch would be too large. Whoever set the budget reads fewer rows instead. */
    public static final class ExceededException extends RuntimeException {
        private static final long serialVersionUID = 1;

        private ExceededException() {
            super(null, null, false, false);
        }
    }

    public ByteBudget(long bytesMax) {
        this.bytesMax = bytesMax;
    }

    public static ByteBudget unlimited() {
        return new ByteBudget(Long.MAX_VALUE);
    }

    /** Counts what a file's indexes say of values that are yet to be fetched. */
    public void foresee(long bytes) {
        add(foreseen, bytes);
    }

    /** Counts values as they are decoded. No index tells how far a compressed one expands. */
    public void spend(long bytes) {
        add(spent, bytes);
    }

    /** Checks what one file's requests would bring at once. A scattered value brings its whole chunk with it. */
    public void checkFetch(long bytes) {
        if (bytes > Math.max(bytesMax, FETCH_BYTES_MAX)) {
            throw new ExceededException();
        }
    }

    private void add(AtomicLong total, long bytes) {
        if (bytesMax < Long.MAX_VALUE && total.addAndGet(Math.min(bytes, bytesMax + 1)) > bytesMax) {
            throw new ExceededException();
        }
    }
}
