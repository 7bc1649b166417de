package dev.sarissa.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.storage.runtime.Pull;
import dev.sarissa.types.Batches;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.roaringbitmap.RoaringBitmap;

/** Reads chosen rows of a scan in the order asked. A row that the scan lacks is refused before any is returned. */
record Lookup(TableScan scan) {
    /** A sample is drawn this many rows at a time, so it can be as large as the table. */
    private static final int SAMPLE_STEP_ROWS = 1 << 16;

    ArrowReader atPositions(long[] positions) {
        Positions rows = Positions.of(scan);
        long size = rows.size();
        for (long position : positions) {
            if (position < 0 || position >= size) {
                throw new InvalidInputException(
                        "There is no row at position %d: the scan has %d rows, and the first is at 0."
                                .formatted(position, size));
            }
        }
        return read(List.of(rows.addresses(positions)).iterator());
    }

    ArrowReader sample(long count, long seed) {
        if (count < 0) {
            throw new InvalidInputException("A sample cannot have a negative size, but has " + count + ".");
        }
        Positions rows = Positions.of(scan);
        Permutation order = new Permutation(rows.size(), seed);
        long end = Math.min(count, order.size());
        return read(LongStream.iterate(0, start -> start < end, start -> start + SAMPLE_STEP_ROWS)
                .mapToObj(start -> LongStream.range(start, Math.min(end, start + SAMPLE_STEP_ROWS))
                        .map(order::at)
                        .toArray())
                .map(rows::addresses)
                .iterator());
    }

    ArrowReader atAddresses(long[] addresses) {
        return readChecked(
                addresses.clone(),
                i -> "at offset %s of fragment %d"
                        .formatted(
                                Integer.toUnsignedString(Fragment.offsetOf(addresses[i])),
                                Fragment.idOf(addresses[i])));
    }

    /** A row that has never moved is where its id says. The others are sought among the ids that compaction stored. */
    ArrowReader withIds(long[] rowIds) {
        Map<Long, Long> moved = addressesOf(Arrays.stream(rowIds)
                .filter(id -> scan.source().content().fragment(Fragment.idOf(id)) == null)
                .toArray());
        long[] addresses = new long[rowIds.length];
        for (int i = 0; i < rowIds.length; i++) {
            Fragment home = scan.source().content().fragment(Fragment.idOf(rowIds[i]));
            if (home == null ? !moved.containsKey(rowIds[i]) : home.birthColumn(Column.ROW_ID.id()) != null) {
                throw noRow("with the id " + rowIds[i]);
            }
            addresses[i] = moved.getOrDefault(rowIds[i], rowIds[i]);
        }
        return readChecked(addresses, i -> "with the id " + rowIds[i]);
    }

    private Map<Long, Long> addressesOf(long[] rowIds) {
        Map<Long, Long> addresses = new HashMap<>();
        if (rowIds.length == 0) {
            return addresses;
        }
        TableScan search = TableScan.all(scan.table(), scan.source())
                .where(Filter.anyOf(Column.ROW_ID, rowIds), "")
                .select(List.of(Scan.ROW_ID, Scan.ROW_ADDRESS));
        Batches.drain(search.read(), batch -> {
            for (int row = 0; row < batch.getRowCount(); row++) {
                addresses.put(
                        ((BigIntVector) batch.getVector(0)).get(row), ((BigIntVector) batch.getVector(1)).get(row));
            }
        });
        return addresses;
    }

    /** {@code described} names the row that the caller asked for at an index. */
    private ArrowReader readChecked(long[] addresses, IntFunction<String> described) {
        if (scan.maxRows() != Long.MAX_VALUE) {
            throw new InvalidInputException("Rows cannot be taken by address or id from a scan that has a limit.");
        }
        check(addresses, this::exists, described);
        check(addresses, scan.isWholeVersion() ? this::isLive : matching(addresses), described);
        return read(List.of(addresses).iterator());
    }

    /** Rows are tested in the order of their addresses, so that each metadata leaf is read once. */
    private void check(long[] addresses, LongPredicate test, IntFunction<String> described) {
        long[] sorted = addresses.clone();
        Arrays.sort(sorted);
        for (long address : sorted) {
            if (!test.test(address)) {
                throw noRow(described.apply(IntStream.range(0, addresses.length)
                        .filter(i -> addresses[i] == address)
                        .findFirst()
                        .orElseThrow()));
            }
        }
    }

    private boolean exists(long address) {
        Fragment fragment = scan.source().content().fragment(Fragment.idOf(address));
        return fragment != null && Integer.toUnsignedLong(Fragment.offsetOf(address)) < fragment.rows();
    }

    private boolean isLive(long address) {
        RowSet deleted = fragment(Fragment.idOf(address)).deleted();
        return deleted.count() == 0 || !scan.table().storage().load(deleted).contains(Fragment.offsetOf(address));
    }

    private Fragment fragment(long id) {
        return requireNonNull(scan.source().content().fragment(id));
    }

    private LongPredicate matching(long[] addresses) {
        Map<Long, RoaringBitmap> matches = new HashMap<>();
        scan.select(List.of())
                .atAddresses(addresses)
                .forEachMatch(match -> matches.put(match.slice().fragmentId(), match.rows()));
        return address -> {
            RoaringBitmap rows = matches.get(Fragment.idOf(address));
            return rows != null && rows.contains(Fragment.offsetOf(address));
        };
    }

    private InvalidInputException noRow(String described) {
        return new InvalidInputException(
                "This scan of version %d has no row %s. It was deleted, moved or filtered out, or belongs to another version."
                        .formatted(scan.source().content().root().version(), described));
    }

    private ArrowReader read(Iterator<long[]> steps) {
        return scan.table()
                .reader()
                .take(Pull.iterator(new TakePlanner(scan, steps)::next), scan.schema(), scan.outputColumns());
    }
}
