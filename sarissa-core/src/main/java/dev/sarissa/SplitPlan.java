package dev.sarissa;

import java.io.Serializable;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * A scan shared out for an engine's workers, with small fragments packed together and large ones cut. A split takes
 * some 30 bytes for each fragment, so one machine can hold the plan of millions.
 *
 * @param reader holds what all splits have in common, so send it to each worker once
 * @param splits in scan order
 * @param rows the rows that the splits cover, before the filter
 * @param bytes the size of the files that those are in, other columns included
 */
public record SplitPlan(Reader reader, List<Split> splits, long rows, long bytes) {
    /** Rows that one worker reads. It carries all that the worker needs, so that reads no manifest. */
    public interface Split extends Serializable {}

    /** Reads the splits of one plan. */
    public interface Reader extends Serializable {
        /** Streams a split's rows that match, up to the scan's limit. The caller closes the reader. */
        ArrowReader read(Session session, Split split);
    }
}
