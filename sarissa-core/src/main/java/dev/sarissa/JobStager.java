package dev.sarissa;

import java.io.Serializable;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Stages a job's values by row address, for an engine that reads the inputs itself. It can be sent to other machines,
 * where it only writes.
 */
public interface JobStager extends Serializable {
    /** These outputs of the job, in this order. */
    Schema schema(List<String> columns);

    /** Starts one worker's share. */
    Sink open(Session session);

    /** Takes values for one thread, and stages each file as soon as it is full. Ascending addresses make the fewest patches. */
    interface Sink extends AutoCloseable {
        /** Writes one row of outputs for each address. The batch stays the caller's. */
        void write(long[] rowAddresses, VectorSchemaRoot values);

        /** Stages all that was written, unless it is so little and so recent that it should share a file with the next. */
        void endFragment();

        /** Stages all that was written. More may be written afterwards. */
        void flush();

        /** Gives up what has not been staged. */
        @Override
        void close();
    }
}
