package dev.sarissa.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.sarissa.IndexType;
import dev.sarissa.internal.file.index.IndexReader;
import dev.sarissa.internal.filter.ColumnProbe;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.filter.PruningRule;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.roaringbitmap.RoaringBitmap;

/** Excludes rows of a slice by the bounds and indexes of the files that their cells are in. Thread-safe. */
final class SlicePruner {
    private final TableStorage storage;
    private final PruningRule pruningRule;
    private final List<Column> columns;
    private final Map<Integer, Integer> positions = new HashMap<>();
    private volatile boolean fetched;

    /** Slices are given for {@code columns}. */
    SlicePruner(TableStorage storage, Filter filter, List<Column> columns) {
        this.storage = storage;
        this.columns = columns;
        pruningRule = filter.pruningRule();
        List<Integer> ids = columns.stream().map(Column::id).toList();
        filter.columns().forEach(column -> positions.put(column.id(), ids.indexOf(column.id())));
    }

    /** Whether the bounds admit a match. It reads nothing. */
    boolean mayMatch(FragmentSlice slice) {
        return pruningRule.mayHold(probe -> {
            List<Values> layers = slice.layers().get(position(probe));
            for (Values layer : layers) {
                if (probe.admits(layer.column().bounds())) {
                    return true;
                }
            }
            return (layers.isEmpty() || layers.get(0).rows().count() < slice.rows())
                    && probe.admits(Pruner.unwritten(probe.fieldId(), slice.fragmentId()));
        });
    }

    /** Whether narrowing a slice may wait for the store. While the cache has had every index, it probably will not. */
    boolean mayWait(FragmentSlice slice) {
        return canNarrow(slice) && (fetched || slice.listed() instanceof RowSet.Stored || hasPatches(slice));
    }

    /** Whether something may tell a slice's rows apart: an index, or a patch of only some of them. */
    private boolean canNarrow(FragmentSlice slice) {
        return hasPatches(slice)
                || anyLayer(slice, layer -> !layer.column().indexes().isEmpty());
    }

    private boolean hasPatches(FragmentSlice slice) {
        return anyLayer(slice, layer -> layer.rows().count() < slice.rows());
    }

    private boolean anyLayer(FragmentSlice slice, Predicate<Values> test) {
        for (int position : positions.values()) {
            for (Values layer : slice.layers().get(position)) {
                if (test.test(layer)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The slice with the rows hidden that cannot match. */
    FragmentSlice narrow(FragmentSlice slice) {
        if (!canNarrow(slice)) {
            return slice;
        }
        RoaringBitmap visible = slice.visible(storage);
        IndexReader indexes = new IndexReader(storage.objects());
        RoaringBitmap left = pruningRule.narrow(visible, (probe, rows) -> mayPass(slice, probe, rows, indexes));
        if (indexes.hasFetched()) {
            fetched = true;
        }
        return left.getCardinality() == visible.getCardinality() ? slice : slice.showing(left);
    }

    /** Each row is judged by the newest layer that covers it, as that is where its cell is. */
    private RoaringBitmap mayPass(FragmentSlice slice, ColumnProbe probe, RoaringBitmap rows, IndexReader indexes) {
        List<Values> layers = slice.layers().get(position(probe));
        RoaringBitmap passing = new RoaringBitmap();
        RoaringBitmap open = rows;
        for (int i = layers.size() - 1; i >= 0 && !open.isEmpty(); i--) {
            Values layer = layers.get(i);
            RoaringBitmap covered = RoaringBitmap.and(open, storage.load(layer.rows()));
            open = RoaringBitmap.andNot(open, covered);
            if (!covered.isEmpty() && probe.admits(layer.column().bounds())) {
                passing.or(mayPass(layer, probe, covered, indexes));
            }
        }
        if (probe.admits(Pruner.unwritten(probe.fieldId(), slice.fragmentId()))) {
            passing.or(open);
        }
        return passing;
    }

    private RoaringBitmap mayPass(Values layer, ColumnProbe probe, RoaringBitmap covered, IndexReader indexes) {
        Set<IndexType> declared = columns.get(position(probe)).indexes();
        if (!IndexReader.serves(layer.column(), declared, probe)) {
            return covered;
        }
        if (layer.rows().equals(layer.fileRows())) {
            return indexes.narrow(layer.column(), declared, probe, covered);
        }
        RoaringBitmap rows = storage.load(layer.rows());
        RoaringBitmap fileRows = storage.load(layer.fileRows());
        RoaringBitmap passing =
                indexes.narrow(layer.column(), declared, probe, Ranks.translate(covered, rows, fileRows));
        return Ranks.translate(passing, fileRows, rows);
    }

    private int position(ColumnProbe probe) {
        return requireNonNull(positions.get(probe.fieldId()));
    }
}
