package dev.sarissa.internal.scan;

import dev.sarissa.Scan;
import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.table.Handles;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;

/** An inclusive range of fragment ids. With a version, it names a share of a scan without naming a file. */
public record FragmentRange(long firstId, long lastId) {
    /** Streams the scan's rows in these fragments, up to its limit. The caller closes the reader. */
    public ArrowReader read(Scan rows) {
        TableScan scan = Handles.unwrap(rows, TableScan.class);
        List<Column> columns = scan.columns();
        return scan.table()
                .reader()
                .read(
                        new ScanPlanner(scan, columns, firstId, lastId).slices(),
                        columns,
                        IntStream.range(0, scan.outputColumns().size()).boxed().toList(),
                        scan.filter(),
                        scan.maxRows());
    }
}
