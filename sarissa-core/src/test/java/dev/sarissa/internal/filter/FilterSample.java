package dev.sarissa.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.file.BoundsCollector;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.types.RowCopier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;

/** A batch, and the bounds of many short stretches of it, on which a predicate is checked. */
final class FilterSample {
    private final VectorSchemaRoot batch;
    private final List<Column> columns;
    private final List<Zone> zones = new ArrayList<>();

    private record Zone(int start, int end, List<Bounds> bounds) {}

    FilterSample(VectorSchemaRoot batch, BufferAllocator allocator) {
        this.batch = batch;
        List<Field> fields = batch.getSchema().getFields();
        columns = IntStream.range(0, fields.size())
                .mapToObj(i -> new Column(i + 1, fields.get(i)))
                .toList();
        for (int start = 0; start < batch.getRowCount(); start++) {
            int rows = Math.min(1 + start % 3, batch.getRowCount() - start);
            try (VectorSchemaRoot zone = RowCopier.newBatch(batch.getSchema(), allocator)) {
                RowCopier.copy(batch, start, rows, zone, 0);
                zone.setRowCount(rows);
                BoundsCollector bounds = new BoundsCollector(fields);
                bounds.add(zone);
                zones.add(new Zone(start, start + rows, bounds.bounds()));
            }
        }
    }

    Filter parse(String sql) {
        return Filter.parse(sql, columns);
    }

    RoaringBitmap matches(Filter filter) {
        List<FieldVector> vectors = filter.columns().stream()
                .map(column -> batch.getVector(column.id() - 1))
                .toList();
        return filter.matches(vectors, batch.getRowCount());
    }

    static boolean mayMatch(Filter filter, IntFunction<Bounds> boundsByFieldId) {
        return filter.pruningRule().mayHold(probe -> probe.admits(boundsByFieldId.apply(probe.fieldId())));
    }

    /** Checks that a predicate selects exactly these rows, and that no zone that has one of them is pruned. */
    void check(String sql, RoaringBitmap expected) {
        Filter filter = parse(sql);
        assertThat(matches(filter).toArray()).as("%s", sql).isEqualTo(expected.toArray());
        List<Zone> lost = zones.stream()
                .filter(zone -> expected.intersects(zone.start(), zone.end()))
                .filter(zone -> !mayMatch(filter, id -> zone.bounds().get(id - 1)))
                .toList();
        assertThat(lost).as("zones wrongly pruned by %s", sql).isEmpty();
    }
}
