package dev.sarissa;

import java.io.Serializable;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Writes fragments that a later {@link Table#append(Collection)} commits. It reads no table metadata. */
public interface FragmentWriter extends Serializable {
    /** Writes and syncs all of {@code rows}. If it fails, it removes what it wrote. */
    List<NewFragment> write(Session session, ArrowReader rows);
}
