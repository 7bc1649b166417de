package dev.sarissa.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.metadata.tree.RowSearch;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.roaringbitmap.RoaringBitmap;

/** Turns the positions of a scan's rows into their addresses. */
sealed interface Positions {
    /** A scan of a whole version needs only the fragment tree's totals. Any other is run, to learn its rows. */
    static Positions of(TableScan scan) {
        if (scan.isWholeVersion()) {
            return new Counted(scan);
        }
        NavigableMap<Long, Entry<RoaringBitmap>> byFirstPosition = new TreeMap<>();
        AtomicLong rows = new AtomicLong();
        scan.select(List.of())
                .forEachMatch(match -> byFirstPosition.put(
                        rows.getAndAdd(match.rows().getCardinality()),
                        new Entry<>(match.slice().fragmentId(), match.rows())));
        return new Matched(byFirstPosition, rows.get());
    }

    long size();

    /** The address at each of some positions, all of which are below {@link #size}. */
    long[] addresses(long[] positions);

    /** The rows of a version. */
    record Counted(TableScan scan) implements Positions {
        @Override
        public long size() {
            return scan.count();
        }

        @Override
        public long[] addresses(long[] positions) {
            long[] sorted = positions.clone();
            Arrays.sort(sorted);
            long[] found = new long[sorted.length];
            RowSearch.locate(
                    scan.source().content().fragments(),
                    sorted,
                    (index, id, fragment, rank) -> found[index] = Fragment.address(id, liveRow(fragment, (int) rank)));
            long[] addresses = new long[positions.length];
            Arrays.setAll(addresses, i -> found[Arrays.binarySearch(sorted, positions[i])]);
            return addresses;
        }

        /** Searches for the first offset up to which there are more than {@code rank} live rows. */
        private int liveRow(Fragment fragment, int rank) {
            if (fragment.deleted().count() == 0) {
                return rank;
            }
            RoaringBitmap deleted = scan.table().storage().load(fragment.deleted());
            int low = rank;
            int high = rank + fragment.deleted().count();
            while (low < high) {
                int middle = (low + high) >>> 1;
                if (middle - deleted.rank(middle) < rank) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            return low;
        }
    }

    /** The offsets of the rows that a scan has matched in each fragment. */
    record Matched(NavigableMap<Long, Entry<RoaringBitmap>> byFirstPosition, long size) implements Positions {
        @Override
        public long[] addresses(long[] positions) {
            return Arrays.stream(positions).map(this::address).toArray();
        }

        private long address(long position) {
            Map.Entry<Long, Entry<RoaringBitmap>> run = requireNonNull(byFirstPosition.floorEntry(position));
            return Fragment.address(
                    run.getValue().key(), run.getValue().value().select((int) (position - run.getKey())));
        }
    }
}
