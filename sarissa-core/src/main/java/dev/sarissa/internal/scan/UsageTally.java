package dev.sarissa.internal.scan;

import dev.sarissa.ColumnUsage;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSets;
import dev.sarissa.internal.metadata.model.Values;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Adds up what one column holds, a slice at a time. */
final class UsageTally {
    private final Column column;
    private final RowSets rowSets;
    private long writtenRows;
    private long fileBytes;
    private long unindexedRows;

    UsageTally(Column column, RowSets rowSets) {
        this.column = column;
        this.rowSets = rowSets;
    }

    void add(FragmentSlice slice, List<Values> layers) {
        boolean whole = false;
        for (Values layer : layers) {
            whole |= layer.rows().count() == slice.rows();
            fileBytes += layer.bytes();
            if (!column.indexes().isEmpty() && column.indexes().stream().anyMatch(layer.column()::lacks)) {
                unindexedRows += layer.rows().count();
            }
        }
        if (whole) {
            writtenRows += slice.visibleRows();
        } else if (!layers.isEmpty()) {
            writtenRows += RoaringBitmap.andNotCardinality(rowSets.written(layers), rowSets.load(slice.hidden()));
        }
    }

    ColumnUsage toUsage() {
        return new ColumnUsage(column.name(), writtenRows, fileBytes, unindexedRows);
    }
}
