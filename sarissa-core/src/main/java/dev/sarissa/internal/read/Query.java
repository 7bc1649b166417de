package dev.sarissa.internal.read;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.model.FragmentSlice;
import dev.sarissa.internal.model.Ranks;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** What a read asks of every slice, and the two kinds of step that answer it. Thread-safe. */
final class Query {
    private final CellReader cells;
    private final List<Integer> output;
    private final @Nullable Filter filter;
    private final List<Integer> filterColumns;
    private final List<Integer> otherColumns;
    private final ReadLimits limits;

    /**
     * What a step found.
     *
     * @param batch output for its first matching rows, if it read any
     * @param rest matching rows whose output is still to be read, if there are any
     */
    record Found(@Nullable Batch batch, @Nullable SliceRows rest) {}

    Query(CellReader cells, List<Integer> output, @Nullable Filter filter, ReadLimits limits) {
        this.cells = cells;
        this.output = List.copyOf(output);
        this.filter = filter;
        this.limits = limits;
        List<Integer> ids = cells.columns().stream().map(Column::id).toList();
        this.filterColumns = filter == null
                ? List.of()
                : filter.columns().stream()
                        .map(column -> ids.indexOf(column.id()))
                        .toList();
        if (filterColumns.contains(-1)) {
            throw new IllegalArgumentException("The filter reads a column that is not among " + cells.columns());
        }
        this.otherColumns = output.stream()
                .filter(column -> !filterColumns.contains(column))
                .distinct()
                .toList();
    }

    BufferAllocator allocator() {
        return cells.allocator();
    }

    Schema schema() {
        return new Schema(
                output.stream().map(index -> cells.columns().get(index).field()).toList());
    }

    boolean hasFilter() {
        return filter != null;
    }

    SliceRows visibleRows(FragmentSlice slice) {
        return new SliceRows(slice, cells.visibleRows(slice));
    }

    /** Whether some output column has a file in the slice. */
    boolean outputReadsFiles(FragmentSlice slice) {
        return output.stream().anyMatch(column -> !slice.layers().get(column).isEmpty());
    }

    long outputRowBytes(FragmentSlice slice) {
        return cells.rowBytes(slice, output);
    }

    long filterRowBytes(FragmentSlice slice) {
        return cells.rowBytes(slice, filterColumns);
    }

    /** Reads the output of rows that are known to match. */
    Found read(FragmentSlice slice, RoaringBitmap rows) {
        return new Found(cells.read(slice, output, rows), null);
    }

    /** Those of {@code rows} that match. */
    RoaringBitmap match(FragmentSlice slice, RoaringBitmap rows) {
        try (Batch tested = cells.read(slice, filterColumns, rows)) {
            return Ranks.select(rows, requireNonNull(filter).matches(tested.vectors(), tested.rows()));
        }
    }

    /** Tests {@code rows}, and reads one batch of output while the filter's columns are at hand. */
    Found matchAndRead(FragmentSlice slice, RoaringBitmap rows) {
        try (Batch tested = cells.read(slice, filterColumns, rows)) {
            RoaringBitmap positions = requireNonNull(filter).matches(tested.vectors(), tested.rows());
            if (positions.isEmpty()) {
                return new Found(null, null);
            }
            SliceRows matches = new SliceRows(slice, Ranks.select(rows, positions));
            RoaringBitmap first = matches.take(limits.rowsPerBatch(cells.rowBytes(slice, otherColumns)));
            try (Batch others = cells.read(slice, otherColumns, first)) {
                return new Found(combine(tested, positions, others), matches);
            }
        }
    }

    private Batch combine(Batch tested, RoaringBitmap positions, Batch others) {
        Runs kept = new Runs();
        IntIterator position = positions.getIntIterator();
        for (int i = 0; i < others.rows(); i++) {
            kept.add(0, position.next(), 1);
        }
        Batch batch = new Batch(cells.allocator(), others.rows());
        try {
            for (int column : output) {
                FieldVector target = batch.add(cells.columns().get(column).field());
                int index = filterColumns.indexOf(column);
                if (index < 0) {
                    Gather.share(others.vectors().get(otherColumns.indexOf(column)), target);
                } else if (others.rows() == tested.rows()) {
                    Gather.share(tested.vectors().get(index), target);
                } else {
                    Gather.copy(List.of(tested.vectors().get(index)), kept, target);
                }
            }
            return batch;
        } catch (RuntimeException | Error e) {
            batch.close();
            throw e;
        }
    }
}
