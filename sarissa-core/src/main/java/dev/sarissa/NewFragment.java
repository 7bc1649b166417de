package dev.sarissa;

import java.io.Serializable;

/** A fragment that is written but not yet committed. */
public interface NewFragment extends Serializable {
    /** The rows that it adds. */
    long rows();

    /**
     * The same fragment, said to hold rows that an edit deletes elsewhere and inserts again. Their computed values are then
     * stale, where those of new rows would count as corrections. In a clustered table, an update or a delete that read the
     * edit's deleted rows before it then conflicts, where it would leave them out.
     */
    NewFragment moved();
}
