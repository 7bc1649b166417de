package dev.sarissa.internal.write;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.Snapshot;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.scan.TableScan;

/** Gets at the version behind a caller's scan or snapshot, for a change that is based on it. */
public final class CommittedReads {
    private CommittedReads() {}

    /** Refuses a scan of another table, or of a job's view. */
    public static TableScan scan(TableContext table, Scan rows) {
        TableScan scan = Handles.unwrap(rows, TableScan.class);
        table.checkOwns(scan.table().address(), "scan");
        if (!scan.source().isCommitted()) {
            throw new InvalidInputException("A staged view cannot be changed. Use a version of the table.");
        }
        return scan;
    }

    public static RootContent content(TableContext table, Snapshot version) {
        return scan(table, version.scan()).source().content();
    }
}
