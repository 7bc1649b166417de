package dev.sarissa;

import java.io.Serializable;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;

/** A scan's share of one fragment. A task carries all that a worker needs, so it reads no manifest. */
public interface ScanTask extends Serializable {
    /** The fragment that it reads. */
    long fragmentId();

    /** The rows that it covers, before the filter. It is exact unless the task was split. */
    long rows();

    /** Its share of the size of the files that it reads, their other columns included. */
    long bytes();

    /** Tasks of about equal size that each span at most this many physical rows, and together read the same rows. */
    List<ScanTask> split(long maxRows);

    /** Streams the rows that match, up to the scan's limit. The caller closes the reader. */
    ArrowReader read(Session session);
}
