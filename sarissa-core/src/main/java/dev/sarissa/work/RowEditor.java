package dev.sarissa.work;

import dev.sarissa.FragmentWriter;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import java.io.Serializable;
import org.apache.arrow.vector.FieldVector;

/** Records deletions and new cell values, which a later {@link Table#edit} commits. It reads no table metadata. */
public interface RowEditor extends Serializable {
    /** A writer of the edit's new rows, for the schema of the version that was read. */
    FragmentWriter writer(WriteOptions options);

    /** Starts one worker's share of an edit. */
    Sink open(Session session);

    /**
     * Takes edits by their row addresses in the version that was read. It is for one thread. Once it is finished, or a
     * write has failed, it can only be closed.
     */
    interface Sink extends AutoCloseable {
        /** Deletes one row. */
        void delete(long rowAddress);

        /**
         * Assigns the column that the vector is named after, in one row for each of its values. Ascending addresses make
         * the fewest patches. The vector stays the caller's.
         */
        void assign(long[] rowAddresses, FieldVector values);

        /** Syncs what was written, and describes it. */
        Result finish();

        /** Unless the sink was finished, removes the values that it wrote. */
        @Override
        void close();
    }

    /** One worker's share of an edit. Values and large sets of rows travel by reference. */
    interface Result extends Serializable {}
}
