package dev.sarissa.internal.scan;

import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.scan.TableScan.Match;
import dev.sarissa.internal.scan.batch.SliceReader;
import dev.sarissa.internal.storage.runtime.Ahead;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Finds a scan's rows, a fragment at a time. The slices describe {@link TableScan#columns}. */
public final class Matches implements AutoCloseable {
    /** Each fragment that is being matched holds a batch of the filter's columns. */
    private static final int MATCHES_AHEAD = 8;

    private final Ahead<FragmentSlice, Match> found;
    private long rowsLeft;

    public Matches(TableScan scan) {
        List<Column> columns = scan.columns();
        Filter filter = scan.filter();
        SliceReader reader = scan.table().reader();
        ScanPlanner planner = new ScanPlanner(scan, columns);
        rowsLeft = scan.maxRows();
        found = new Ahead<>(
                planner.paced().iterator(),
                slice -> filter != null && slice.visibleRows() > 0,
                slice -> new Match(slice, reader.matching(planner.narrow(slice), columns, filter)),
                scan.table().environment().executor(),
                MATCHES_AHEAD);
    }

    /** The rows of the next fragment that has any, or null at the end. */
    public @Nullable Match next() {
        while (rowsLeft > 0 && found.hasNext()) {
            Match match = found.next();
            if (!match.rows().isEmpty()) {
                RoaringBitmap rows =
                        rowsLeft < match.rows().getCardinality() ? match.rows().limit((int) rowsLeft) : match.rows();
                rowsLeft -= rows.getCardinality();
                return new Match(match.slice(), rows);
            }
        }
        return null;
    }

    @Override
    public void close() {
        found.close();
    }
}
