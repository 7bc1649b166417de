package dev.sarissa.internal.scan.batch;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.Gather;
import dev.sarissa.internal.file.Runs;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.types.Casts;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** What a read asks of every slice, and the kinds of step that answer it. Thread-safe. */
final class Query {
    private final CellReader cells;
    private final List<Integer> outputColumns;
    private final @Nullable Filter filter;
    private final List<Integer> filterColumns;
    private final List<Integer> otherColumns;
    private final Batcher output;
    private final Batcher tested;
    private final Batcher others;

    Query(CellReader cells, List<Integer> outputColumns, @Nullable Filter filter, ReadLimits limits) {
        this.cells = cells;
        this.outputColumns = List.copyOf(outputColumns);
        this.filter = filter;
        this.filterColumns = filter == null
                ? List.of()
                : filter.columns().stream().map(cells.columns()::indexOf).toList();
        if (filterColumns.contains(-1)) {
            throw new IllegalArgumentException("The filter reads a column that is not among " + cells.columns());
        }
        this.otherColumns = outputColumns.stream()
                .filter(column -> !filterColumns.contains(column))
                .distinct()
                .toList();
        output = new Batcher(cells, this.outputColumns, limits);
        tested = filter == null ? output : new Batcher(cells, filterColumns, limits);
        others = filter == null ? output : new Batcher(cells, otherColumns, limits);
    }

    Schema schema() {
        return new Schema(outputColumns.stream()
                .map(index -> cells.columns().get(index).field())
                .toList());
    }

    boolean hasFilter() {
        return filter != null;
    }

    SliceRows visibleRows(FragmentSlice slice) {
        return new SliceRows(slice, slice.visible(cells.rowSets()));
    }

    /** Reads the output of rows that are known to match. */
    Batcher output() {
        return output;
    }

    /** Reads what is first needed of a slice: the filter's columns, or with no filter the output. */
    Batcher tested() {
        return tested;
    }

    /** Those of a cut's rows that match. */
    RoaringBitmap match(Batcher.Cut cut) {
        return match(cut, tested.read(cut));
    }

    private RoaringBitmap match(Batcher.Cut cut, Batcher.Found first) {
        RoaringBitmap matches = matches(cut, first);
        for (SliceRows rest = first.rest(); rest != null && !rest.isEmpty(); ) {
            Batcher.Cut next = tested.cut(rest, Long.MAX_VALUE);
            Batcher.Found found = tested.read(next);
            matches.or(matches(next, found));
            if (found.rest() != null) {
                rest.putBack(found.rest());
            }
        }
        return matches;
    }

    private RoaringBitmap matches(Batcher.Cut cut, Batcher.Found found) {
        try (Batch values = requireNonNull(found.batch())) {
            return Ranks.select(cut.rows(), requireNonNull(filter).matches(values.vectors(), values.rows()));
        }
    }

    /** Tests a cut's rows, and reads one batch of output while the filter's columns are at hand. */
    Batcher.Found matchAndRead(Batcher.Cut cut) {
        Batcher.Found first = tested.read(cut);
        if (first.rest() != null) {
            return new Batcher.Found(null, new SliceRows(cut.slice(), match(cut, first)));
        }
        try (Batch values = requireNonNull(first.batch())) {
            RoaringBitmap positions = requireNonNull(filter).matches(values.vectors(), values.rows());
            if (positions.isEmpty()) {
                return new Batcher.Found(null, null);
            }
            SliceRows matches = new SliceRows(cut.slice(), Ranks.select(cut.rows(), positions));
            try (Batch rest = others.next(matches)) {
                return new Batcher.Found(combine(values, positions, rest), matches);
            }
        }
    }

    private Batch combine(Batch values, RoaringBitmap positions, Batch rest) {
        Runs kept = new Runs();
        IntIterator position = positions.getIntIterator();
        for (int i = 0; i < rest.rows(); i++) {
            kept.add(0, position.next(), 1);
        }
        return Batch.of(cells.allocator(), rest.rows(), schema().getFields(), (target, place) -> {
            int column = outputColumns.get(place);
            int index = filterColumns.indexOf(column);
            if (index < 0) {
                Casts.share(rest.vectors().get(otherColumns.indexOf(column)), target);
            } else if (rest.rows() == values.rows()) {
                Casts.share(values.vectors().get(index), target);
            } else {
                Gather.copy(List.of(values.vectors().get(index)), kept, target);
            }
        });
    }
}
