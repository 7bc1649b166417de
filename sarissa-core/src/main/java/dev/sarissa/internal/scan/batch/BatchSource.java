package dev.sarissa.internal.scan.batch;

import org.jspecify.annotations.Nullable;

/** Makes batches, one after another. */
interface BatchSource extends AutoCloseable {
    /** The next batch, which the caller closes, or null at the end. */
    @Nullable
    Batch next();

    @Override
    default void close() {}
}
