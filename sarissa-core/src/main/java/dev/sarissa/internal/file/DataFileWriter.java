package dev.sarissa.internal.file;

import dev.sarissa.internal.metadata.model.WrittenFile;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Writes one data file. */
public interface DataFileWriter extends AutoCloseable {
    /**
     * Appends rows, taking the columns by position. The batch stays the caller's, may come from any allocator, and may
     * be reused at once.
     */
    void write(VectorSchemaRoot batch);

    /** The rows written so far. */
    int rows();

    /** The bytes that the rows written so far took as Arrow vectors. */
    long bytesInMemory();

    /** Completes the file and makes it durable. */
    WrittenFile finish();

    /** Removes the file unless it was finished. */
    @Override
    void close();
}
