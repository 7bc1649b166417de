package dev.sarissa.internal.computed;

import static java.util.Objects.requireNonNull;

import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.proto.TaggedProtos.FilterFields;
import dev.sarissa.internal.scan.batch.SliceReader;
import dev.sarissa.types.Batches;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The few things about the cells of one version that only their data files can tell. It is thread-safe. */
public final class CellReads implements Examiner {
    private static final Logger LOG = LoggerFactory.getLogger(CellReads.class);

    private final Content content;
    private final SliceReader reader;
    private final Map<FilterFields, Filter> filters = new ConcurrentHashMap<>();

    public CellReads(Content content, SliceReader reader) {
        this.content = content;
        this.reader = reader;
    }

    @Override
    public void examine(ColumnCells column, long fragmentId, Fragment fragment, CellStates states) {
        RoaringBitmap unexamined = states.unexamined();
        states.examined(nulls(column.fieldId(), fragmentId, fragment, unexamined), true);
        states.examined(unexamined, false);
        states.exclude(excluded(column, fragmentId, fragment, states.toCompute()));
    }

    /** Those of some rows in which a column is null. */
    public RoaringBitmap nulls(int fieldId, long fragmentId, Fragment fragment, RoaringBitmap rows) {
        return rows.isEmpty()
                ? new RoaringBitmap()
                : matching(Filter.isNull(requireNonNull(content.schema().find(fieldId))), fragmentId, fragment, rows);
    }

    /**
     * Those of some rows that a column's own filter leaves out. The filter is someone else's, and may need a module that
     * this process lacks, or a column that is gone. The rows then count as untested, so that their states can be read.
     */
    public RoaringBitmap excluded(ColumnCells column, long fragmentId, Fragment fragment, RoaringBitmap rows) {
        FilterFields filter = column.definition().getFilter();
        try {
            return RowFilters.isLasting(filter) ? excluded(filter, fragmentId, fragment, rows) : new RoaringBitmap();
        } catch (InvalidInputException | UnsupportedFeatureException | ConflictException e) {
            LOG.debug("Could not test the filter of field {}.", column.fieldId(), e);
            return new RoaringBitmap();
        }
    }

    /** Those of some rows that a filter leaves out. */
    public RoaringBitmap excluded(FilterFields fields, long fragmentId, Fragment fragment, RoaringBitmap rows) {
        if (rows.isEmpty() || fields.getPredicate().isEmpty()) {
            return new RoaringBitmap();
        }
        Filter filter = filters.computeIfAbsent(fields, any -> RowFilters.bind(fields, content.schema()));
        return RoaringBitmap.andNot(rows, matching(filter, fragmentId, fragment, rows));
    }

    private RoaringBitmap matching(Filter filter, long fragmentId, Fragment fragment, RoaringBitmap rows) {
        ColumnGraph.InFragment states = new ColumnGraph(content).in(fragmentId, fragment, this);
        List<List<Values>> layers = filter.columns().stream()
                .map(column -> states.layers(column.id()))
                .toList();
        return reader.matching(slice(fragmentId, fragment, layers, rows), filter.columns(), filter);
    }

    /** The ids of some rows, in order. */
    public long[] rowIds(long fragmentId, Fragment fragment, RoaringBitmap rows) {
        List<List<Values>> layers = List.of(content.layers(Column.ROW_ID.id(), fragmentId, fragment));
        LongStream.Builder ids = LongStream.builder();
        Batches.drain(
                reader.readAll(
                        List.of(slice(fragmentId, fragment, layers, rows)).iterator(), List.of(Column.ROW_ID)),
                batch -> IntStream.range(0, batch.getRowCount())
                        .forEach(row -> ids.add(((BigIntVector) batch.getVector(0)).get(row))));
        return ids.build().toArray();
    }

    /** Those of some rows in which other layers of a column give exactly the values that it has. */
    public RoaringBitmap unchanged(
            int fieldId, long fragmentId, Fragment fragment, List<Values> others, RoaringBitmap rows) {
        List<Values> own = content.layers(fieldId, fragmentId, fragment);
        if (rows.isEmpty()
                || (others.isEmpty()
                        && own.stream()
                                .noneMatch(layer -> layer.column().bounds().mayHaveNull()))) {
            return RoaringBitmap.andNot(rows, content.storage().written(own));
        }
        Field field = requireNonNull(content.schema().find(fieldId)).field();

        List<Column> both = List.of(new Column(1, field).named("old"), new Column(2, field).named("new"));
        List<List<Values>> layers = List.of(own, others);
        RoaringBitmap same = new RoaringBitmap();
        IntIterator offsets = rows.getIntIterator();
        Batches.drain(
                reader.readAll(
                        List.of(slice(fragmentId, fragment, layers, rows)).iterator(), both),
                batch -> {
                    for (int row = 0; row < batch.getRowCount(); row++) {
                        int offset = offsets.next();
                        if (SameValues.at(batch.getVector(0), row, batch.getVector(1), row)) {
                            same.add(offset);
                        }
                    }
                });
        return same;
    }

    private static FragmentSlice slice(
            long fragmentId, Fragment fragment, List<List<Values>> layers, RoaringBitmap rows) {
        return new FragmentSlice(fragmentId, fragment.rows(), RowSet.EMPTY, layers).showing(rows);
    }
}
