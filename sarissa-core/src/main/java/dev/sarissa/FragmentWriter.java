package dev.sarissa;

import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** Writes fragments that a later {@link Table#append(Collection)} commits. It reads no table metadata. */
public interface FragmentWriter extends Serializable {
    /** These columns of the table, in this order, as the writer knows them. */
    Schema schema(List<String> columns);

    /** Writes and syncs all of {@code rows}. If it fails, it removes what it wrote. */
    List<NewFragment> write(Session session, ArrowReader rows);

    /** The same for a caller that pushes batches, all of which have this schema. */
    Sink open(Session session, Schema schema);

    /** Removes the files of fragments that were never passed to a commit, and never will be. */
    void discard(Session session, Collection<NewFragment> fragments);

    /** Fragments that are being written, by one thread. */
    interface Sink extends AutoCloseable {
        /** Adds rows, cast exactly to the columns' types. The batch stays the caller's, and can have no dictionary. */
        void write(VectorSchemaRoot batch);

        /** Syncs the files, and describes them. */
        List<NewFragment> finish();

        /** Unless the sink was finished, removes what it wrote. */
        @Override
        void close();
    }
}
