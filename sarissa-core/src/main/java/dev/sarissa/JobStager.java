package dev.sarissa;

import java.io.Serializable;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Stages a job's values by row address, for an engine that reads the inputs itself. It can be sent to other machines,
 * where it only writes.
 */
public interface JobStager extends Serializable {
    /** Starts one worker's share. */
    Sink open(Session session);

    /** Stages a run of ascending addresses in one fragment as soon as the next run starts. It is for one thread. */
    interface Sink extends AutoCloseable {
        /** Writes one row of outputs for each address. The batch stays the caller's. */
        void write(long[] rowAddresses, VectorSchemaRoot values);

        /** Stages all that was written. More may be written afterwards. */
        void flush();

        /** Gives up what has not been staged. */
        @Override
        void close();
    }
}
