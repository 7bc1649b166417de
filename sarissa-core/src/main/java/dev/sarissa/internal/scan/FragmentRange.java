package dev.sarissa.internal.scan;

import dev.sarissa.Scan;
import dev.sarissa.internal.context.Handles;
import org.apache.arrow.vector.ipc.ArrowReader;

/** An inclusive range of fragment ids. With a version, it names a share of a scan without naming a file. */
public record FragmentRange(long firstId, long lastId) {
    /** Streams the scan's rows in these fragments, up to its limit. The caller closes the reader. */
    public ArrowReader read(Scan rows) {
        return Handles.unwrap(rows, TableScan.class).read(firstId, lastId);
    }
}
