package dev.sarissa.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.sarissa.ScanPlan;
import dev.sarissa.internal.computed.CellReads;
import dev.sarissa.internal.computed.ColumnGraph;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.StateTest;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.storage.runtime.Ahead;
import dev.sarissa.internal.storage.runtime.Pull;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Finds the slices that a scan has to read. A planner makes one plan, on one thread. */
final class ScanPlanner {
    /** Index reads are short, and mostly wait for the store. */
    private static final int INDEX_READS_AHEAD = 16;

    private static final int EXCLUDED_PER_PAUSE = 64;

    private final TableScan scan;
    private final RowSource source;
    private final List<Column> columns;
    private final @Nullable Pruner pruner;
    private final @Nullable SlicePruner slicePruner;
    private final @Nullable CellReads stateReads;
    private final long firstId;
    private final long lastId;
    private long entriesRead;

    /** A slice, and the rows that it showed before indexes were asked. */
    private record Narrowed(int rowsBefore, FragmentSlice slice) {}

    /** The slices will describe {@code columns}, among which are the filter's. */
    ScanPlanner(TableScan scan, List<Column> columns) {
        this(scan, columns, 0, Long.MAX_VALUE);
    }

    /** Plans only the fragments of an inclusive range of ids. The scan must not be one of addresses. */
    ScanPlanner(TableScan scan, List<Column> columns, long firstId, long lastId) {
        this.firstId = firstId;
        this.lastId = lastId;
        this.scan = scan;
        this.columns = columns;
        source = scan.source();
        stateReads = columns.stream().anyMatch(ScanPlanner::isStateTest)
                ? new CellReads(source.content(), scan.table().reader())
                : null;
        Filter filter = scan.filter();
        pruner = filter == null ? null : new Pruner(source, filter);
        slicePruner = filter == null ? null : new SlicePruner(scan.table().storage(), filter, columns);
    }

    /** The slices that have rows, and whose bounds admit a match. No index is read. */
    Stream<FragmentSlice> candidates() {
        return paced().filter(slice -> slice.visibleRows() > 0);
    }

    /**
     * The candidates, with an empty slice now and then in a long run of excluded fragments. A consumer who looks ahead
     * thus gets control back, and need not wait for a next candidate that may never come.
     */
    Stream<FragmentSlice> paced() {
        Iterator<Entry<Fragment>> entries = entries().iterator();
        return Pull.stream(() -> {
            for (int excluded = 1; entries.hasNext(); excluded++) {
                Entry<Fragment> entry = entries.next();
                entriesRead++;
                FragmentSlice candidate = candidate(entry);
                if (candidate != null) {
                    return candidate;
                }
                if (excluded == EXCLUDED_PER_PAUSE) {
                    return new FragmentSlice(
                            entry.key(), 0, RowSet.EMPTY, Collections.nCopies(columns.size(), List.of()));
                }
            }
            return null;
        });
    }

    private @Nullable FragmentSlice candidate(Entry<Fragment> entry) {
        if (entry.value().liveRows() == 0 || (pruner != null && !pruner.mayMatch(entry.key(), entry.value()))) {
            return null;
        }
        FragmentSlice slice = slice(entry);
        return slice.visibleRows() > 0 && (slicePruner == null || slicePruner.mayMatch(slice)) ? slice : null;
    }

    private Stream<Entry<Fragment>> entries() {
        Tree<Fragment> fragments = source.content().fragments();
        SortedMap<Long, RoaringBitmap> addressed = scan.addressed();
        return addressed == null
                ? fragments.scan(firstId, lastId, subtree -> pruner == null || pruner.mayMatch(subtree))
                : addressed.keySet().stream().map(id -> new Entry<>(id, requireNonNull(fragments.get(id))));
    }

    private FragmentSlice slice(Entry<Fragment> entry) {
        FragmentSlice slice = withStates(source.slice(entry.key(), entry.value(), columns), entry.value());
        SortedMap<Long, RoaringBitmap> addressed = scan.addressed();
        return addressed == null
                ? slice
                : slice.showing(RoaringBitmap.andNot(
                        requireNonNull(addressed.get(entry.key())),
                        scan.table().storage().load(slice.hidden())));
    }

    /** Works out the columns that {@code is_fresh} and {@code is_stale} read. */
    private FragmentSlice withStates(FragmentSlice slice, Fragment fragment) {
        if (stateReads == null) {
            return slice;
        }
        ColumnGraph.InFragment states = new ColumnGraph(source.content()).in(slice.fragmentId(), fragment, stateReads);
        List<List<Values>> layers = IntStream.range(0, columns.size())
                .mapToObj(i -> isStateTest(columns.get(i))
                        ? states.layers(columns.get(i).id())
                        : slice.layers().get(i))
                .toList();
        return new FragmentSlice(slice.fragmentId(), slice.rows(), slice.listed(), slice.listsVisible(), layers);
    }

    private static boolean isStateTest(Column column) {
        return StateTest.of(column.id()) != null;
    }

    /** A candidate with the rows hidden that indexes exclude. Any thread may call it. */
    FragmentSlice narrow(FragmentSlice candidate) {
        return slicePruner == null ? candidate : slicePruner.narrow(candidate);
    }

    /** The candidates, narrowed. Some may show no rows. */
    Iterator<FragmentSlice> slices() {
        return narrowing(paced(), this::narrow);
    }

    private <R> Iterator<R> narrowing(Stream<FragmentSlice> slices, Function<FragmentSlice, R> work) {
        return new Ahead<>(
                slices.iterator(),
                slice -> slicePruner != null && slicePruner.mayWait(slice),
                work,
                scan.table().environment().executor(),
                INDEX_READS_AHEAD);
    }

    ScanPlan explain() {
        long candidates = 0;
        long candidateRows = 0;
        long scanned = 0;
        long scannedRows = 0;
        Iterator<Narrowed> slices = narrowing(candidates(), slice -> new Narrowed(slice.visibleRows(), narrow(slice)));
        while (slices.hasNext()) {
            Narrowed next = slices.next();
            candidates++;
            candidateRows += next.rowsBefore();
            scanned += next.slice().visibleRows() > 0 ? 1 : 0;
            scannedRows += next.slice().visibleRows();
        }
        long fragments = source.content().fragments().totals().entries();
        return new ScanPlan(
                fragments,
                fragments - entriesRead,
                entriesRead - candidates,
                candidates - scanned,
                scanned,
                TableScan.all(scan.table(), source).count(),
                candidateRows - scannedRows,
                scannedRows);
    }
}
