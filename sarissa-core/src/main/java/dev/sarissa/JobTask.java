package dev.sarissa;

import java.io.Serializable;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Pending rows of one fragment. A task carries all that a worker needs, so it reads no manifest. */
public interface JobTask extends Serializable {
    /** The fragment that holds the rows. */
    long fragmentId();

    /** The number of rows to compute. */
    long rows();

    /**
     * Streams the job's input columns for these rows. The caller closes the reader. If cleanup has removed them, it fails
     * with an {@link ExpiredTaskException}, as {@link #run} does.
     */
    ArrowReader read(Session session);

    /** Writes one output row for each of these rows, in order. Row counts are checked here, and values cast exactly. */
    JobResult write(Session session, ArrowReader values);

    /** Reads the inputs, applies {@code function} and writes what it returns. */
    JobResult run(Session session, BatchFunction function);
}
