package dev.sarissa.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.scan.batch.RowsToTake;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Gives row addresses their metadata, a run at a time, so that a bounded amount of it is held however many there are. */
final class TakePlanner {
    private static final int FRAGMENTS_MAX = 4096;

    /** The limit on a run's fragments times the columns that are read. */
    private static final int COLUMNS_MAX = 8 * FRAGMENTS_MAX;

    private final RowSource source;
    private final List<Column> columns;
    private final Iterator<long[]> steps;
    private final int fragmentsMax;
    private long[] addresses = {};
    private int next;

    /** The steps hold addresses of rows that the scan has. */
    TakePlanner(TableScan scan, Iterator<long[]> steps) {
        this.steps = steps;
        source = scan.source();
        columns = scan.outputColumns();
        fragmentsMax = Math.max(1, Math.min(FRAGMENTS_MAX, COLUMNS_MAX / Math.max(1, columns.size())));
    }

    /** The next run, or null at the end. Its fragments are looked up in id order, which reads each leaf once. */
    @Nullable
    RowsToTake next() {
        while (next == addresses.length) {
            if (!steps.hasNext()) {
                return null;
            }
            addresses = steps.next();
            next = 0;
        }
        int start = next;
        SortedSet<Long> ids = new TreeSet<>();
        for (; next < addresses.length; next++) {
            long id = Fragment.idOf(addresses[next]);
            if (ids.size() == fragmentsMax && !ids.contains(id)) {
                break;
            }
            ids.add(id);
        }
        Map<Long, FragmentSlice> slices = new HashMap<>();
        for (long id : ids) {
            slices.put(id, source.slice(id, requireNonNull(source.content().fragment(id)), columns));
        }
        return new RowsToTake(Arrays.copyOfRange(addresses, start, next), slices);
    }
}
